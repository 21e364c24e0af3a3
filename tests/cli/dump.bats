#!/usr/bin/env bats
# A binary trace's dump is the text tracer's trace, and a filter picks what awk picks from that.
# shellcheck disable=SC2016 # awk expands them

load helpers

# assert_dumps_alike STATUS: of ./program, without and with instructions.
assert_dumps_alike() {
    local choice
    for choice in no yes; do
        record_both "$1" --trace-instructions=$choice
        expect_status 0 dump --trace-instructions=$choice binary
        assert_trace text <stdout
    done
}

# assert_picks AWK-CONDITION OPTION...: from both ./binary and ./text.
assert_picks() {
    awk "$1" text >expected
    assert_match '^[LSMI] ' expected
    gleipnir dump "${@:2}" binary | assert_trace expected
    gleipnir dump "${@:2}" text | assert_trace expected
}

# lines_between FROM TO: the records of those instructions, from ./text.
lines_between() {
    awk -v from="$1" -v to="$2" '/^I / { n++ } n > to { exit } /^[LSMI] / && n > from' text
}

@test "locals, globals and marks" {
    compile gcc -g ledger.c
    assert_dumps_alike 0
    compile clang -g -O1 markers/marks.c
    assert_dumps_alike 0
}

@test "optimised code, string instructions and masked lanes" {
    require_cpu avx2
    compile_bare gcc -g -O2 -ffreestanding -fno-pie -fno-stack-protector workload.c
    assert_dumps_alike 0
    compile_bare gcc -g accesses/strings.S
    assert_dumps_alike 0
    compile_bare gcc -g accesses/masks.S
    assert_dumps_alike 0
}

@test "faults, fatal and caught" {
    local source
    for source in load loop string; do
        compile_bare gcc -g faults/$source.S
        assert_dumps_alike 139
        compile_bare gcc -g -DCAUGHT=11 faults/$source.S
        assert_dumps_alike 0
    done
    compile_bare gcc -g faults/retry.S
    assert_dumps_alike 0
}

# How threads take turns differs from run to run, and with it their stacks and waiting.
@test "threads" {
    compile gcc -g -pthread names/threads.c names/report.c
    record_both 0
    gleipnir dump binary >dumped
    validate dumped
    check_names dumped
    grep -E 'THREAD_CREATE| slots\[' text >expected
    grep -E 'THREAD_CREATE| slots\[' dumped | assert_trace expected
    gleipnir dump --thread=2,4 --variable=slots --kind=S binary | cut -d ' ' -f 4,8 |
        assert_lines '2 slots[2]' '4 slots[4]'
}

@test "a forked child" {
    compile gcc -g names/fork.c names/report.c
    record_both 0
    gleipnir dump binary | assert_trace text
    gleipnir dump binary.* | assert_trace text.*
}

@test "names outlive the program" {
    compile gcc -g ledger.c
    record_both 0
    rm program
    gleipnir dump binary | assert_trace text
}

@test "either format, compressed or not, from a file or a pipe" {
    compile gcc -g ledger.c
    record_both 0
    local trace packer
    for trace in text binary; do
        for packer in cat gzip xz zstd; do
            $packer <$trace >packed
            gleipnir dump packed | assert_trace text
            $packer <$trace | gleipnir dump - | assert_trace text
        done
    done
}

@test "a text trace keeps its own instructions, unless told otherwise" {
    compile gcc -g ledger.c
    trace --trace-instructions=yes ./program
    gleipnir dump trace | cmp - trace
    gleipnir dump - < <(cat trace) | cmp - trace
    gleipnir dump --trace-instructions=no trace | cmp - <(grep -v '^I ' trace)
}

@test "filters" {
    compile gcc -g ledger.c
    record_both 0
    assert_picks '/^S /' --kind=S
    assert_picks '!/^L /' --kind=S,M --kind=event
    assert_picks '!/^[LSM] / || $8 ~ /^(bank|rate)/' --variable=bank,rate
    assert_picks '!/^[LSM] / || $8 ~ /^r/' --variable='r*'
    assert_picks '!/^[LSM] / || $6 == "settle"' --function='s?ttle'
    assert_picks '/^L / && $6 == "main" && $8 == "day"' --function=main --variable=day --kind=L
    expect_status 0 dump --kind=L,S,M --variable='bank[3]' binary
    assert_match 'no variable matches' log
    [[ ! -s stdout ]]
}

@test "a range holds just its instructions, with or without seeking" {
    compile gcc -g -O1 long_run.c
    record_both 0 --trace-instructions=yes
    local total from options
    total=$(sed -n '$s/.* at //p' text)
    for from in 0 1 $((total / 2)) $((total - 7)) $((total + 5)); do
        lines_between "$from" $((from + 100)) >expected
        options=("--kind=L,S,M,I" --from="$from" --to=$((from + 100)))
        gleipnir dump "${options[@]}" binary | cmp - expected
        gleipnir dump "${options[@]}" - < <(cat binary) | cmp - expected
    done
    gleipnir dump --kind=S --from=1K --to=2K binary | cmp - <(lines_between 1000 2000 | grep ^S)
    gleipnir dump --from=1K --to=2K text | cmp - <(lines_between 1000 2000)
}

@test "a truncated trace gives its start, a message and 1" {
    compile gcc -g ledger.c
    record_both 0
    local trace
    for trace in text binary; do
        gleipnir dump $trace >whole
        head -c -3 $trace >short
        expect_status 1 dump short
        assert_match '^gleipnir: short: ' log
        head -c "$(wc -c <stdout)" whole | cmp - stdout
    done
}

@test "a bad line is reported by number, and the rest follows" {
    compile gcc -g ledger.c
    trace ./program
    sed '5i nonsense' trace >damaged
    expect_status 1 dump damaged
    assert_match '^gleipnir: damaged: line 5: ' log
    cmp stdout trace
}

@test "a gzip file whose checksum is wrong is reported" {
    printf '0 1000\n1 2000\n' | gzip | head -c -8 >damaged.gz
    printf '\1\2\3\4\16\0\0\0' >>damaged.gz
    run "$GLEIPNIR_BUILD/bin/gleipnir" dump damaged.gz
    assert_equal "$status" 1 "exit status"
    [[ $output == *"damaged.gz"*"compressed data is damaged"* ]]
}
