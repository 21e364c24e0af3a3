#!/usr/bin/env bats
# An access to a block gets the right indexes and fields, under any root.

load helpers

# check_fortran FLAG...
check_fortran() {
    local address offset path
    compile gfortran -g "$@" heap/allocate.f90
    trace ./program
    assert_count 1 '^X 1 MALLOC [0-9a-f]+ 192 allocate_f90_10 0$' trace
    assert_count 1 '^X 1 FREE [0-9a-f]+ allocate_f90_11 0$' trace
    assert_count 2 . stdout
    while read -r address offset path; do
        path=${path/(/\\(}
        assert_match "^S 0*${address,,} .* H-0 allocate_f90_1[01]\.$offset [a-z]+${path/)/\\)}$" trace
    done <stdout
}

@test "C, gcc -O0" {
    check_heap paths.c gcc -O0
}

@test "C, gcc -O2" {
    check_heap paths.c gcc -O2
}

@test "C, clang -O0" {
    check_heap paths.c clang -O0
}

@test "C, clang -O2" {
    check_heap paths.c clang -O2
}

@test "C++, g++ -O0" {
    check_heap operators.cpp g++ -O0 -std=c++17 -fsized-deallocation
}

@test "C++, g++ -O2" {
    check_heap operators.cpp g++ -O2 -std=c++17 -fsized-deallocation
}

@test "C++, clang++ -O0" {
    check_heap operators.cpp clang++ -O0 -std=c++17 -fsized-deallocation
}

@test "C++, clang++ -O2" {
    check_heap operators.cpp clang++ -O2 -std=c++17 -fsized-deallocation
}

@test "C++, static, with jemalloc's own operators" {
    check_heap operators.cpp g++ -O0 -std=c++17 -static -ljemalloc
}

@test "Fortran, -O0" {
    check_fortran -O0
}

@test "Fortran, -O2" {
    check_fortran -O2
}

@test "a name does not depend on what the same instruction touched before" {
    compile gcc -g -pthread heap/same_instruction.c
    trace_with_status 0 ./program
    awk '$3 == 4 && $6 ~ /^(get|length_of)$/ { print $5, $NF }' trace >actual
    printf '%s\n' 'H any->length' 'H message->header.length' 'S local' 'H *counter' 'S local' \
        'S numbers[1]' | diff - actual
    assert_count 1 '^X MMAP [0-9a-f]+ 4096$' trace.[0-9]*
    assert_count 1 ' M get M-0 ' trace.[0-9]*
}
