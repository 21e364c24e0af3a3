#!/usr/bin/env bats

# shellcheck source=describe.bash
source "$BATS_TEST_DIRNAME/describe.bash"

address_of() {
    nm "$1" | sed -n "s/^0*\([0-9a-f]*\) . $2\$/\1/p"
}

@test "without DWARF, symbols give names without the compiler's suffixes" {
    for compiler in clang gcc; do
        build $compiler -O2
        strip --strip-debug program
        describe program
        expect_line "^function main $(address_of program main) "
        expect_line "^static inner $(address_of program '.*inner.*') "
        expect_line '^thread per_thread '
        expect_no_line '^(local|field|notice)'
    done
    expect_line "^function shares_slots $(address_of program shares_slots.cold) "
}

@test "DWARF names the statics that have lost their symbols" {
    build gcc -O0 -Wl,--discard-all
    describe program
    expect_line '^function show '
    expect_line '^field inner.real '
}

@test "a function's static may be named like a compiler's suffix" {
    echo 'int main(int n) { static int part, cold[2]; return part += cold[n]++; }' >suffix.c
    for compiler in clang gcc; do
        $compiler -g -w suffix.c -o program
        describe program
        expect_line '^static part '
        expect_line '^static cold '
    done
}

@test "C++ classes, namespaces and lambdas" {
    for compiler in g++ clang++; do
        $compiler -g "$programs/classes.cpp" "$programs/keyed.cpp" -o program
        expect_agreement
        expect_line '^function shapes::Derived::area '
        expect_line '^local shapes::Derived::area.*operator\(\) in_lambda '
        expect_line '^static calls '
        expect_no_line 'vtable|typeinfo|derived\.(shared|instance)'
    done
}

@test "Fortran modules, bounds and common blocks" {
    gfortran -g "$programs/modules.f90" -o program
    expect_agreement
    expect_line '^function mesh::clear '
    expect_line '^function demo '
    expect_line "^static first $(address_of program shared_) 4 "
    expect_no_line '^field mesh::dynamic'
}

@test "lines of code that comes from a header" {
    printf '\n\nint from_header(void) { return 1; }\n' >header.h
    printf '#include "header.h"\nint main(void) { return from_header(); }\n' >main.c
    for compiler in gcc clang; do
        for version in 4 5; do
            $compiler -gdwarf-$version -ffunction-sections main.c -o program
            describe program
            expect_line '^function from_header .*/header.h:3$'
            expect_line '^function main .*/main.c:2$'
        done
    done
}

@test "a member whose class is described nowhere still has its name" {
    cat >opaque.cpp <<'END'
#include <string>
struct { std::string text; std::wstring wide; long after; } holder;
int main() {
    __builtin_printf("field holder.text 0 %zu\n", 8 * sizeof holder.text);
    __builtin_printf("field holder.wide %zu %zu\n", 8 * sizeof holder.text, 8 * sizeof holder.wide);
}
END
    clang++ -g opaque.cpp -o program
    expect_agreement
}

@test "a static that is named like one of gcc's constants" {
    echo 'int main(void) { static volatile int A[3]; return A[1]; }' >matrix.c
    gcc -g matrix.c -o program
    describe program
    expect_line '^field A\[0:3\] 0 32$'
}

@test "libc's functions and variables go by their public names" {
    describe "$(gcc -print-file-name=libc.so.6)"
    for function in malloc free printf puts write; do
        expect_line "^function $function "
    done
    expect_line '^static environ '
    expect_no_line '^notice|^function __GI_|@GLIBC'
}
