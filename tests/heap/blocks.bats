#!/usr/bin/env bats
# Blocks are the program's own, with their sites, from their allocation to their release.

load helpers

@test "the malloc family, gcc -O0" {
    check_heap family.c gcc -O0
}

@test "the malloc family, gcc -O2" {
    check_heap family.c gcc -O2
}

@test "the malloc family, clang -O0" {
    check_heap family.c clang -O0
}

@test "the malloc family, clang -O2" {
    check_heap family.c clang -O2
}

@test "the malloc family, static" {
    check_heap family.c gcc -O2 -static
}

@test "the malloc family, jemalloc" {
    check_heap family.c gcc -O2 -ljemalloc
}

@test "pauses, threads and a fork, gcc -O0" {
    check_heap lifetimes.c gcc -O0
    assert_equal "$(find . -name 'trace*' | wc -l)" 2 traces
}

@test "pauses, threads and a fork, clang -O2" {
    check_heap lifetimes.c clang -O2
}

@test "the naming macros, gcc -O0" {
    check_heap macros.c gcc -O0
}

@test "the naming macros, clang -O2" {
    check_heap macros.c clang -O2
}

@test "addresses are those that the program gets without the tool" {
    compile_reporting paths.c gcc
    trace ./program
    mv stdout traced
    "$VALGRIND" -q --tool=none ./program >untraced
    assert_match ' block ' traced
    diff <(awk '$2 == "block" { print $3 }' untraced) <(awk '$2 == "block" { print $3 }' traced)
}

@test "--trace-malloc-calls=no leaves out the events and keeps the names" {
    compile_reporting paths.c gcc
    trace --trace-malloc-calls=yes ./program
    assert_match '^X 1 FREE ' trace
    assert_match ' H-0 paths_c_[0-9]+\.16 .*hits$' trace
    grep -vE '^X [0-9]+ (MALLOC|CALLOC|REALLOC|FREE) ' trace >expected
    trace --trace-malloc-calls=no ./program
    assert_trace expected <trace
}

@test "--malloc-sdepth chooses the caller that is the site" {
    local level depth lines
    for level in -O0 -O2; do
        compile gcc -g $level heap/depth.c
        for depth in 1 2 3; do
            trace --malloc-sdepth=$depth ./program
            read -ra lines <stdout
            assert_count 1 "^X 1 MALLOC [0-9a-f]+ 123 depth_c_${lines[depth - 1]} 0$" trace
            assert_count 1 "^S [0-9a-f]+ 1 1 H main H-0 depth_c_${lines[depth - 1]}\.5( |$)" trace
        done
    done
}

@test "an allocator in the second of two segments of code" {
    cat >far.c <<'END'
static _Alignas(16) char pool[4096];
static unsigned long used;
__attribute__((section(".far"))) void *malloc(unsigned long size)
{
    return pool + (used += size) - size;
}
int main(void)
{
    long *cell = malloc(sizeof *cell);
    *cell = 1;
}
END
    compile gcc -g -no-pie far.c -Wl,--section-start=.far=0x800000
    trace ./program
    assert_count 1 '^X 1 MALLOC [0-9a-f]+ 8 far_c_9 0$' trace
}
