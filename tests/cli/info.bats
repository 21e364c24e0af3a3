#!/usr/bin/env bats
# gleipnir info agrees with what the text trace shows.

load helpers

@test "counts by kind and segment" {
    compile gcc -g hello.c
    record_both 0 --trace-from-start=yes
    local trace
    awk '/^[LSM] / { all[$5]++; kind[$5 $1]++; named[$5] += NF > 6 }
        END { for (s in all) print s, all[s], kind[s "L"] + 0, kind[s "S"] + 0, kind[s "M"] + 0,
            named[s] }' text | sort >expected
    gleipnir dump binary >dumped
    for trace in text dumped binary; do
        gleipnir info $trace >$trace.info
    done
    awk '/^[SGHM] / { gsub(",", ""); NF = 6; print }' text.info | sort | diff expected -
    diff <(grep '^[SGHM] ' dumped.info) <(grep '^[SGHM] ' binary.info)
}

@test "what a binary trace says of itself" {
    compile gcc -g -Wl,--build-id=0x0123456789abcdef hello.c
    expect_status 1 record -o trace -- ./program 'two words'
    gleipnir dump trace >text
    expect_status 0 info --format=json trace
    assert_equal "$(fact '["command"]')" "./program 'two words'"
    assert_equal "$(fact '["whole"]')" True
    assert_equal "$(fact '["pid"]')" "$(pid_of text)"
    assert_equal "$(fact '["bytes"]')" "$(wc -c <trace)"
    assert_equal "$(fact '["accesses"]')" "$(grep -c '^[LSM] ' text)"
    assert_equal "$(fact '["instructions"]')" "$(sed -n '$s/.* at //p' text)"
    [[ $(fact '["objects"]') == *"/program', 'start': '0x"*"'build_id': '0123456789abcdef'"* ]]

    local id
    id=$(fact '["id"]')
    expect_status 0 info --format=json -- ./program
    [[ $(fact '["id"]') != "$id" ]]
}

@test "threads, as CSV" {
    compile gcc -g -pthread names/threads.c names/report.c
    expect_status 0 record -o trace -- ./program
    gleipnir dump trace | awk '/^[LSM] / { n[$4]++ } END { for (t = 1; t <= 5; t++) print n[t] }' >expected
    gleipnir info --format=csv trace | sed -n 's/^threads\..\.accesses,//p' | diff expected -
}

@test "a trace that was cut short is not whole, and din cannot tell" {
    compile gcc -g ledger.c
    record_both 0
    local trace
    for trace in text binary; do
        head -c -3 $trace >short
        expect_status 1 info --format=json short
        assert_equal "$(fact '["whole"]')" False
    done
    echo '0 10' | expect_status 0 info --format=json -
    assert_equal "$(fact '["whole"]')" None
}

@test "the program's accesses to its own globals" {
    cat >own.c <<'END'
#include <stdlib.h>
#include "gleipnir.h"
volatile int counter;
const int steps[2] = {1, 2};
static char digits[] = "123";
int main(void)
{
    counter = atoi(digits);
    GL_START;
    for (int i = 0; i < 7; i++)
        counter = i;
    volatile int number = atoi(digits); /* a load from the GOT, and libc's own loads of the digits */
    number = steps[number % 2];
    GL_STOP;
}
END
    compile gcc -g own.c
    expect_status 0 info --format=json -- ./program
    assert_equal "$(fact '["own_global_accesses"]')" 8
    assert_equal "$(fact '["own_globals_named"]')" 8
    assert_equal "$(fact '["own_literal_accesses"]')" 1
}
