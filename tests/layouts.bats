#!/usr/bin/env bats
# However debug information is linked and stored, a traced program gets the names that it reports.

load helpers

# build COMPILER FLAG...
build() {
    compile "$@" -g -O2 names/{optimised,report}.c
}

check() {
    trace ./program
    check_names "$@"
}

# check_cxx COMPILER FLAG...
check_cxx() {
    compile gcc -g -O1 -c names/report.c -o report.o
    compile "$@" -g -O2 names/language.cpp report.o
    check
}

split_off_debug_file() {
    objcopy --only-keep-debug program program.debug
    objcopy --strip-debug --add-gnu-debuglink=program.debug program
}

@test "DWARF 4, compressed, by gold and mold" {
    build gcc -gdwarf-4 -gz -fuse-ld=gold
    check
    build clang -gdwarf-4 -gz -fuse-ld=mold
    check
}

@test "link-time optimisation" {
    build gcc -flto
    check
    build clang -flto -fuse-ld=lld
    check
    check_cxx g++ -flto
}

@test "split DWARF" {
    build gcc -gsplit-dwarf
    check
    build clang -gsplit-dwarf
    check
    check_cxx clang++ -gsplit-dwarf
}

@test "dwz with a shared file, behind a debuglink" {
    build gcc
    cp program other
    dwz -m shared.debug program other
    split_off_debug_file
    check
}

@test "hardened code, with and without a frame pointer" {
    build gcc -fstack-protector-strong -fstack-clash-protection -fcf-protection
    check
    build clang -fstack-protector-strong -fno-omit-frame-pointer
    check
}

@test "missing .dwo files give one message and no wrong name" {
    build gcc -gsplit-dwarf
    rm ./*.dwo
    check --may-be-unnamed=S
    assert_messages 1 '\.dwo| -g\b'
}

@test "a stale debug file gives one message and no wrong name" {
    build gcc
    split_off_debug_file
    compile gcc -g names/{jumps,report}.c -o other
    objcopy --only-keep-debug other program.debug
    check --may-be-unnamed=S
    assert_messages 1 'another build| -g\b'
}
