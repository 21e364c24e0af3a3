#!/usr/bin/env bats
# Advice is checked by following it: each example has the advised change under -DADVISED.

load helpers

EXAMPLES=$BATS_TEST_DIRNAME/../../examples/advice

cells() {
    support csv_rows stdout "$@"
}

# check_example KIND SIZE [FOLDER]: the first advice is of that kind, and predicts each level within 10%.
check_example() {
    local level predicted actual source=${3:-$EXAMPLES}/$1.c
    compile gcc -g -O2 -pthread "$source"
    expect_status 0 advise --format=csv -- ./program "$2"
    mv stdout advice
    support csv_rows advice kind,file rank=1 | assert_lines "$1 $source"
    compile gcc -g -O2 -pthread -DADVISED "$source"
    expect_status 0 sim --format=csv --by=total -- ./program "$2"
    for level in D1 L2 LL; do
        predicted=$(support csv_rows advice ${level}_predicted rank=1)
        actual=$(($(cells read_misses,write_misses level=$level | tr ' ' +)))
        ((10 * predicted >= 9 * actual && 10 * predicted <= 11 * actual)) ||
            fail "$level: predicted $predicted, but $actual"
    done
}

@test "reordering a struct" {
    check_example reorder 50
}

@test "splitting a struct" {
    check_example split 1000000
}

@test "a struct of arrays" {
    check_example soa 4
}

@test "padding rows" {
    check_example pad 2
    support csv_rows advice code rank=1 | assert_lines 'double image[512][520];'
}

@test "realigning arrays" {
    check_example realign 20
}

@test "separating fields that threads share falsely" {
    check_example separate 100000
    support csv_rows advice evidence rank=1 >said
    assert_match 'traffic\.sent at separate\.c:[0-9]+' said
    assert_match 'traffic\.received at separate\.c:[0-9]+' said
}

@test "a loop against the layout" {
    check_example loop 2
}

@test "heap objects that shrink move closer, with the allocator's headers" {
    check_example reorder 3 "$PROGRAMS/cache"
}

@test "falsely shared elements, structs and variables" {
    local case
    for case in 'NUMBERS realign:counts=64;pad-rows:counts=56,8' 'STRUCTS align:worker=64' \
        'VARIABLES realign:counted_by_...=64;realign:counted_by_...=64'; do
        compile gcc -g -O1 -pthread "-D${case% *}" cache/counters.c
        expect_status 0 advise --format=csv -- ./program
        cells what_if rank=1 >change
        assert_match "^${case#* }\$" change
    done
}

@test "each printed declaration compiles, has its stated size, and keeps the members' types" {
    local compiler
    for compiler in gcc clang; do
        compile $compiler -g -O1 cache/odd_members.c
        expect_status 0 advise -- ./program
        assert_match '^ +int \(\*compare\)\(const void \*, const struct odd \*const \*\);$' stdout
        assert_match '^ +const char \*volatile names\[2\];$' stdout
        assert_match '^ +double \(\*row\)\[4\];$' stdout
        assert_match '^ +unsigned int other : 9;$' stdout
        sed -n '/Split/,/In detail/ { /^ \{7\}/p }' stdout |
            sed -E 's|^ *struct ([a-z_]+) \{|#undef TYPE\n#define TYPE struct \1\n&|' |
            sed -E 's|/\* ([0-9]+) bytes \*/|_Static_assert(sizeof(TYPE) == \1, "");|' >advised.h
        assert_count 2 _Static_assert advised.h
        compile $compiler -I. '-DADVISED="advised.h"' cache/odd_members.c
    done
}

@test "the command that the advice gives makes its prediction, for a template too" {
    compile g++ -g -O1 cache/shapes.cpp
    gleipnir record -o trace -- ./program
    expect_status 0 advise --format=csv - <trace
    local change predicted
    change=$(cells what_if rank=1) predicted=$(cells D1_predicted rank=1)
    [[ $change == 'split:Shape<double,12>=area' ]] || fail "$change"
    expect_status 0 sim --format=csv --by=total "--what-if=$change" trace
    assert_equal $(($(cells read_misses,write_misses level=D1 | tr ' ' +))) "$predicted"
}

@test "when nothing is worth changing, it says so" {
    compile gcc -g -O2 -DADVISED "$EXAMPLES/soa.c"
    expect_status 0 advise -- ./program 4
    assert_match '^Nothing is worth changing' stdout
    gleipnir dump -o text -- ./program 0
    expect_status 0 advise text
    assert_match '^There is no advice' stdout
}

@test "a change of one's own, and changes that cannot be made" {
    compile gcc -g -O1 cache/walks.c
    gleipnir record -o trace -- ./program
    # 2048 pairs of key and value fill the cache's 512 lines; the return address displaces a few.
    expect_status 0 sim --format=csv --by=variable '--what-if= Split : record = key, value' --what-if=move:ninth=64 trace
    cells name,read_misses level=D1 | grep -E '^(ways|ninth)' | assert_lines 'ways 8' 'ninth 1'
    cells read_misses level=L2 name=records | assert_lines 512
    expect_status 2 sim --what-if=shuffle:record trace
    expect_status 2 sim --what-if=align:record=48 trace
    expect_status 1 sim --what-if=reorder:record=colour trace
    assert_match "no member 'colour' to move; it has key, value, note" log
    expect_status 1 sim --what-if=soa:nothing trace
    assert_match 'applies to no access' log
}

@test "changes that would undo each other are refused" {
    compile gcc -g -O1 -x c - <<<'struct point { int x, y; };
        volatile struct edge { char tag; struct point from; } edges[8][8];
        volatile struct point origin;
        int main(void) { return edges[1][2].from.y + origin.y; }'
    gleipnir record -o trace -- ./program
    local pair
    for pair in 'transpose:edges;pad-rows:edges=64' 'reorder:edge=from;reorder:point=y' \
        'soa:edge;transpose:edges'; do
        expect_status 0 sim "--what-if=${pair%;*}" trace
        expect_status 0 sim "--what-if=${pair#*;}" trace
        expect_status 1 sim "--what-if=$pair" trace
        assert_match "'${pair#*;}': another change rearranges the same data" log
    done
}
