#!/usr/bin/env bats
# Locals keep their names whatever happens to frames; see programs/names/report.h.

load helpers

# at_each_level COMPILER SOURCE [FLAG...]
at_each_level() {
    local level
    compile gcc -g -O1 -c names/report.c -o report.o
    for level in -O0 -O2 -O3; do
        echo "at $level"
        compile "$@" -g $level report.o
        trace ./program
        check_names
    done
}

# check_coroutines COMPILER FLAG...
check_coroutines() {
    local starts_inside
    compile "$@" -g names/coroutines.c names/report.c
    for starts_inside in '' -1 0 1 4; do
        echo "with '$starts_inside'"
        trace ./program $starts_inside
        check_names
    done
}

@test "inlining, tail calls, cold parts, realigned frames and variable lengths under gcc" {
    at_each_level gcc names/optimised.c
}

@test "inlining, tail calls, cold parts, realigned frames and variable lengths under clang" {
    at_each_level clang names/optimised.c
}

@test "spilled scalars and pieces of structs" {
    local compiler
    for compiler in gcc clang; do
        compile $compiler -g -O2 names/{spills,report}.c
        trace ./program
        check_names
        assert_match ' read_callers_frame L[VS] [a-ftu]' trace
    done
}

@test "longjmp, also out of a handler, under gcc" {
    at_each_level gcc names/jumps.c
}

@test "longjmp, also out of a handler, under clang" {
    at_each_level clang names/jumps.c
}

@test "coroutines under gcc -O0" {
    check_coroutines gcc -O0
}

@test "coroutines under clang -O2, static" {
    check_coroutines clang -O2 -static
}

@test "a coroutine with a switch of its own" {
    at_each_level gcc names/fibers.c
}

@test "a binary trace of coroutines gives the same names" {
    compile gcc -g -O2 names/coroutines.c names/report.c
    check_binary_names ./program
    check_binary_names ./program 4
}

@test "C++ under g++" {
    at_each_level g++ names/language.cpp
    assert_count 0 '%20' trace
}

@test "C++ under clang++" {
    at_each_level clang++ names/language.cpp
    assert_count 0 '%20' trace
}

@test "Fortran" {
    at_each_level gfortran names/language.f90 -cpp -fstack-arrays -DARRAYS_ON_STACK
    at_each_level gfortran names/language.f90 -cpp
}
