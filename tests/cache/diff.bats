#!/usr/bin/env bats
# clash.c and delay.c derive their counts.

load helpers

EXAMPLES=$BATS_TEST_DIRNAME/../../examples/advice
SMALL=--D1=4K,1,64

# record_as TRACE ARGUMENT GCC-ARGUMENT...
record_as() {
    compile gcc -g -O1 "${@:3}"
    gleipnir record -o "$1" -- ./program "$2" >/dev/null
}

cells() {
    support csv_rows stdout "$@"
}

@test "two placements of one program are no real change, but more work is" {
    record_as apart 0 -DAPART=2048 cache/clash.c
    record_as clashing 0 cache/clash.c
    expect_status 0 diff $SMALL --fail-above=0 --format=csv apart clashing
    cells misses_a,misses_b,verdict name=total | assert_lines '32 3200 noise'
    assert_count 0 'better|worse' stdout
    expect_status 0 diff $SMALL apart clashing
    assert_match '^No real change' stdout
    assert_match 'keep in step' stdout

    # Every access misses a cache of one line.
    record_as longer 0 -DROUNDS=110 cache/clash.c
    expect_status 0 diff --D1=64,1,64 --fail-above=10.5% clashing longer
    expect_status 1 diff --D1=64,1,64 --fail-above=9.5 clashing longer
    assert_match '10.0% more D1 misses' log
    expect_status 0 diff --D1=64,1,64 --fail-above=0 longer clashing
}

@test "a true fix of the layout is a real change, in the rows that it touches" {
    record_as before 1 "$EXAMPLES/pad.c"
    record_as after 1 -DADVISED "$EXAMPLES/pad.c"
    expect_status 0 diff --placements=16 --format=csv before after
    cells name verdict=better | head -n 2 | assert_lines total image
    expect_status 1 diff --placements=16 --fail-above=5 after before

    record_as before 5 "$EXAMPLES/realign.c"
    record_as after 5 -DADVISED "$EXAMPLES/realign.c"
    expect_status 1 diff --fail-above=100 after before
    assert_match '^B is worse' stdout
}

@test "rows match across folders, file names and shifted lines" {
    local by block loop
    mkdir one two
    cp "$PROGRAMS/cache/clash.c" one/old.c
    sed -e '1i\\n' -e 's/^.*GL_START_INSTR;/&\n\n    (void)spacer;/' one/old.c >two/new.c
    record_as a 0 one/old.c
    record_as b 0 two/new.c
    block=$(grep -n 'near = malloc' one/old.c | cut -d: -f1)
    loop=$(grep -n '(void)near' one/old.c | cut -d: -f1)
    for by in variable field; do
        expect_status 0 diff --by=$by --format=csv a b
        cells name_b,accesses_a,accesses_b "name_a=old_c_$block" | assert_lines "new_c_$((block + 2)) 1600 1600"
    done
    expect_status 0 diff --by=line --format=csv a b
    cells name_b "name_a=old.c:$loop" | assert_lines "new.c:$((loop + 4))"
    cells name_b "name_a=old.c:$((loop - 1))" | assert_lines "new.c:$((loop + 3))"
    expect_status 0 diff --by=function --format=csv a b
    cells name_b,accesses_a name_a=main | grep -q '^main 32'
}

@test "alignment finds an inserted delay by calls, by marks, or by what it touches" {
    local way
    for way in CALLS MARKS ELSEWHERE; do
        record_as plain 0 -D$way cache/delay.c
        gleipnir record -o delayed -- ./program 100000
        expect_status 0 diff --placements=8 --format=json plain delayed
        "$PYTHON" - <<'END'
import json
result = json.load(open("stdout"))
[parting] = result["partings"]
step = result["length_b"] / 1024
assert abs(parting["length_b"] - parting["length_a"] - 200000) < 2 * step, parting
assert abs(parting["start_a"] - 0.6 * result["length_a"]) < 3 * step, parting
assert parting["length_a"] < 4 * step, parting
END
    done
}

@test "unrelated programs get a statement and no numbers" {
    record_as a 0 cache/clash.c
    record_as b 0 cache/delay.c
    expect_status 1 diff -o page.html a b
    assert_match 'unrelated programs' log
    assert_count 0 '[0-9]' log
    assert_count 0 . stdout
    [[ ! -e page.html ]]
    expect_status 0 diff --force a b

    head -c -40 a >short
    expect_status 1 diff a short
    assert_count 0 . stdout
    gleipnir dump a >text
    expect_status 1 diff a text
    expect_status 0 diff text text
    assert_match 'can tell a change from placement noise' stdout
    expect_status 2 diff a
    expect_status 2 diff --fail-above=much a a
    expect_status 2 diff -o a a a
}
