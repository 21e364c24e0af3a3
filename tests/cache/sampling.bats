#!/usr/bin/env bats
# gleipnir phases and sim --sample. The expected counts are derived in programs/cache/phased.c, or
# come from the full simulation.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile gcc -g -O1 cache/phased.c
    gleipnir record -o long -- ./program
    gleipnir record -o short --trace-for=20M -- ./program
    gleipnir sim --cpi --by=variable --format=json long >exact
}

LONG=$BATS_FILE_TMPDIR/long
SHORT=$BATS_FILE_TMPDIR/short

cells() {
    support csv_rows stdout "$@"
}

# COMMAND | is_near COUNT: within a thousandth.
is_near() {
    local actual
    read -r actual
    ((actual * 1000 > $1 * 999 && actual * 1000 < $1 * 1001)) || fail "expected $1, got '$actual'"
}

# agrees ARGUMENT...: checks sampled results in ./stdout against the exact ones.
agrees() {
    support check_sampled "$BATS_FILE_TMPDIR/exact" stdout "$@"
}

@test "phases are the program's loops, in their order" {
    expect_status 0 phases --format=csv "$LONG"
    cells functions | grep -E '^[a-z]+ (9[0-9]|100)%' | cut -d' ' -f1 | assert_lines sweep spin roam
    assert_count 1 burst stdout
    mv stdout first
    gleipnir phases --format=csv - <"$LONG" | cmp - first
    expect_status 0 phases --max-phases=1 --format=csv "$LONG"
    cells phase,weight | assert_lines '0 1.0'
}

@test "SimPoint's files agree with each other and with the trace" {
    expect_status 0 phases --simpoint=out --show=intervals --format=csv "$LONG"
    assert_count "$(wc -l <out.bb)" '^T(:[1-9][0-9]*:[1-9][0-9]* )+$' out.bb
    awk -F'[: ]' '{ sum = 0; for (i = 3; i <= NF; i += 3) sum += $i; print sum }' out.bb |
        diff - <(cells instructions)
    local interval phase
    while read -r interval phase; do
        cells phase "interval=$interval" | assert_lines "$phase"
    done <out.simpoints
    cells phase,instructions | awk '{ of[$1] += $2; all += $2 }
        END { for (i = 0; i in of; i++) printf "%.9f %d\n", of[i] / all, i }' | diff - out.weights
    cells instructions | awk '{ sum += $1 } END { printf "%d\n", sum }' >total
    cp "$BATS_FILE_TMPDIR/exact" stdout
    fact "['instructions']" | diff - total
    expect_status 1 phases --simpoint=missing/out "$LONG"
    assert_match 'missing/out\.bb' log
}

@test "sampled misses and cycles are close, and their intervals hold the truth" {
    local seed
    for seed in 1 2 3; do
        gleipnir sim --sample --cpi --by=variable --format=json --seed=$seed "$LONG"
    done >stdout
    agrees D1 swept hidden 'phased_c_*'
    assert_equal "$(sort -u stdout | wc -l)" 3 "distinct results"
    gleipnir sim --sample --cpi --by=variable --format=json --seed=3 "$LONG" | cmp - <(tail -n 1 stdout)
}

@test "code that falls between the samples is found" {
    expect_status 0 sim --sample --by=function --format=csv "$LONG"
    cells misses level=D1 name=sweep | is_near 28672000
    cells misses level=D1 name=burst | is_near 1228800
}

@test "one burst speaks for the others, and long samples for the intervals between them" {
    compile gcc -g -O1 cache/bursts.c
    gleipnir record -o trace -- ./program
    expect_status 0 sim --sample --cpi --by=variable --format=csv trace
    cells misses level=D1 name=swept | is_near 393216
    expect_status 0 sim --sample-length=9M --sample-error=100 --by=variable --format=csv trace
    cells reads level=D1 name=polled | is_near 1236000
}

@test "a level that the samples cannot warm gets bounds only, until they are longer" {
    expect_status 0 sim --sample --L2=4M,16,64 "$LONG"
    assert_match '^L2 +[0-9,]+ +- +[0-9,]+ +[0-9,]+ +-$' stdout
    assert_match '^The samples cannot warm .*L2' stdout
    expect_status 0 sim --sample --by=total --format=csv "$LONG"
    cells misses,read_misses level=L2 | assert_lines ' '
    expect_status 0 sim --sample-length=3M --by=variable --format=json "$LONG"
    agrees L2
}

@test "several configurations, and one without a cache for code" {
    expect_status 0 sim --sample --D1=32K,8,64 --D1=512K,8,64 --by=function --format=csv "$LONG"
    cells misses_low,misses_high level=D1 name=sweep >bounds
    awk 'NR == 1 && $1 <= 28672000 && $2 >= 28672000 || NR == 2 && $1 <= 4096 && $2 >= 4096 &&
         $2 < 4000000' bounds | diff - bounds
    expect_status 0 sim --sample --I1=none --by=function --format=csv "$LONG"
    cells misses level=D1 name=sweep | is_near 28672000
}

# is_simulated_whole TRACE WHY
is_simulated_whole() {
    expect_status 0 sim --sample --by=total --format=csv "$1"
    assert_match "$2.*simulated whole" log
    gleipnir sim --by=total --format=csv "$1" | cmp - stdout
}

@test "what cannot be sampled is simulated whole, and has no phases" {
    is_simulated_whole "$SHORT" 'too short'
    printf '0 1000\n1 2000\n' >text
    is_simulated_whole text 'no binary trace'
    gzip <"$SHORT" >packed
    is_simulated_whole packed 'compressed'
    expect_status 0 sim --sample - <"$SHORT"
    assert_match 'no file.*simulated whole' log
    compile gcc -pthread -x c - <<<'#include <pthread.h>
        static void *run(void *unused) { return unused; }
        int main(void) { pthread_t t; return pthread_create(&t, 0, run, 0) || pthread_join(t, 0); }'
    gleipnir record -o threads -- ./program
    is_simulated_whole threads 'several threads'

    expect_status 1 phases --simpoint=out "$SHORT"
    assert_match 'too short to have phases' log
    [[ ! -s stdout && ! -e out.bb ]]
    expect_status 1 phases text
    assert_match 'no binary trace' log
}

@test "exact counts do not go under the headings of estimates" {
    expect_status 1 sim --each --sample --by=total --format=csv "$LONG" "$SHORT"
    assert_match 'short is left out' log
    assert_equal "$(awk -F, '{ print NF }' stdout | sort -u | wc -l)" 1 "the widths of the rows"
}

@test "a trace that was cut short is not sampled" {
    head -c "$(($(wc -c <"$SHORT") - 100))" "$SHORT" >part
    expect_status 1 phases part
    assert_match 'need a whole trace' log
    expect_status 1 sim --sample part
    assert_match 'cannot be sampled' log
}

@test "bad usage" {
    local option
    for option in --causes --line-use --show=sets --sort=conflict --callgrind=out --sample-length=5 \
        --sample-error={-1,nan,2x,,101}; do
        expect_status 2 sim --sample "$option" "$LONG"
    done
    for option in --max-phases={0,37} --show=all; do
        expect_status 2 phases "$option" "$LONG"
    done
    expect_status 2 phases --simpoint=out "$LONG" "$SHORT"
}
