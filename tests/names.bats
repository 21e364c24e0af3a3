#!/usr/bin/env bats
# Programs report their own addresses and the names these must get; see programs/names/report.h.

load helpers

SOURCES=(names/{main,globals,locals,members,report}.c)

# check_build COMPILER FLAG...: optimised code may lose the name of a local, but nothing else.
check_build() {
    compile "$@" "${SOURCES[@]}" names/library.c
    trace ./program
    if [[ $* == *-O0* ]]; then
        check_names
    else
        check_names --may-be-unnamed=S
    fi
    assert_messages 0 ' -g\b'
}

# check_shared_library COMPILER FLAG...
check_shared_library() {
    compile "$1" -g -fPIC -shared names/library.c -o libnames.so
    compile "$@" -g "${SOURCES[@]}" -L. -lnames -Wl,-rpath,"$PWD"
    trace ./program
    check_names
}

# check_random_types SEED COMPILER FLAG...
check_random_types() {
    support random_types "$1" >types.c
    compile "${@:2}" types.c names/report.c
    trace ./program
    check_names
}

@test "gcc -O0, DWARF 5, PIE" {
    check_build gcc -O0 -gdwarf-5 -fpie -pie
}

@test "gcc -O0, DWARF 4, not PIE" {
    check_build gcc -O0 -gdwarf-4 -fno-pie -no-pie
}

@test "gcc -O0, static" {
    check_build gcc -O0 -g -static
}

@test "gcc -O2, DWARF 5, PIE" {
    check_build gcc -O2 -gdwarf-5 -fpie -pie
}

@test "gcc -O2, DWARF 4, not PIE" {
    check_build gcc -O2 -gdwarf-4 -fno-pie -no-pie
}

@test "clang -O0, DWARF 5, PIE" {
    check_build clang -O0 -gdwarf-5 -fpie -pie
}

@test "clang -O0, DWARF 4, not PIE" {
    check_build clang -O0 -gdwarf-4 -fno-pie -no-pie
}

@test "clang -O0, static" {
    check_build clang -O0 -g -static
}

@test "clang -O2, DWARF 5, PIE" {
    check_build clang -O2 -gdwarf-5 -fpie -pie
}

@test "clang -O2, DWARF 4, not PIE" {
    check_build clang -O2 -gdwarf-4 -fno-pie -no-pie
}

@test "gcc, with a shared library whose variable the program holds a copy of" {
    check_shared_library gcc -fno-pie -no-pie
}

@test "clang, with a shared library" {
    check_shared_library clang -fpie -pie
}

@test "random types under gcc" {
    check_random_types 1 gcc -gdwarf-5
    check_random_types 2 gcc -gdwarf-4
}

@test "random types under clang" {
    check_random_types 3 clang -gdwarf-5
    check_random_types 4 clang -gdwarf-4
}

@test "without -g, ELF symbols give names and one message says how to get more" {
    compile gcc names/symbols.c names/report.c
    trace ./program
    check_names
    assert_messages 1 ' -g\b'
}
