#!/usr/bin/env bats
# The pointers behind memory accesses, and where fresh blocks go.

# shellcheck source=describe.bash
source "$BATS_TEST_DIRNAME/describe.bash"

# expect_comments SOURCE COMPILER FLAGS...: the comments in SOURCE agree with the description.
expect_comments() {
    local source=$1 line kind pattern found
    shift
    echo "building with $*"
    "$@" -g "$programs/$source" -o program
    describe --pointers program
    expect_no_line '^notice'
    grep -nE '; +/\* (access|call) ' "$programs/$source" |
        sed -E 's|:.*/\* (.*) \*/| \1|' >expected
    [ -s expected ]
    while read -r line kind pattern; do
        found=$(grep "^$kind .*/$source:$line " described | cut -d ' ' -f 3-6)
        if ! grep -qxE -- "$pattern" <<<"$found" ||
            grep -vqxE -- "$pattern|- - 0 0" <<<"$found"; then
            echo "line $line: expected $pattern but found: $found"
            return 1
        fi
    done <expected
}

expect_library_blocks() {
    local type
    for type in float '_List_node<short' _Rb_tree_node _Hash_node\<; do
        expect_line "^call /usr/[^ ]* [^_][^ ]* $type"
    done
    expect_line '^call [^ ]*unique_ptr.h:[0-9]+ [^_][^ ]* Particle '
}

@test "C pointers have the types and names of the source" {
    for compiler in gcc clang; do
        expect_comments pointers.c $compiler -O0
        expect_comments pointers.c $compiler -O2
    done
}

@test "pointers are followed at fixed addresses, through the GOT and in split DWARF" {
    expect_comments pointers.c gcc -O2 -fPIC -shared -fno-semantic-interposition
    expect_comments pointers.c clang -O2 -gsplit-dwarf
    expect_comments pointers.c gcc -O2 -gdwarf-4 -fno-pie -no-pie
}

@test "C++ objects and the blocks of containers have types" {
    for compiler in g++ clang++; do
        for level in -O0 -O2; do
            expect_comments pointers.cpp $compiler $level
            expect_library_blocks
        done
    done
}
