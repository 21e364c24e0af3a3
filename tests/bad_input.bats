#!/usr/bin/env bats
# A mistake stops the run before the program starts; damaged debug information costs only names.

load helpers

# assert_refused CAUSE VALGRIND-ARGUMENT...
assert_refused() {
    local result=0
    compile gcc hello.c
    run_tool "${@:2}" ./program || result=$?
    ((result > 0 && result < 124)) || fail "exit status $result"
    assert_count 0 '^hello$' stdout
    assert_match "$1" log
}

# check_damaged COMPILER COMMAND...: the command filters each main DWARF section in turn. Every
# record is still there, and has its right name, that of its ELF symbol, or none.
check_damaged() {
    local section
    compile "$1" -g ledger.c -o program
    trace ./program
    mv program intact
    summary >intact-records
    for section in .debug_{info,abbrev,str,line}; do
        objcopy --dump-section "$section=section" intact
        "${@:2}" <section >damaged
        objcopy --update-section "$section=damaged" intact program
        trace ./program
        summary | cut -d ' ' -f 1-5 | diff -u <(cut -d ' ' -f 1-5 intact-records) -
        summary | paste -d '|' intact-records - | awk -F '|' '
            { split($1, right, " "); split($2, ours, " ") }
            index(right[7], ours[7]) != 1 && ours[7] != "" { print; exit 1 }'
    done
}

@test "an unknown option" {
    assert_refused '--trace-everything' --trace-everything=yes
}

@test "an unknown value" {
    assert_refused '--trace-from-start=maybe' --trace-from-start=maybe
    assert_refused '--trace-instructions=2' --trace-instructions=2
    assert_refused '--read-debug=' --read-debug=
}

@test "an output file that names an unset variable" {
    assert_refused 'NOT_SET' --gleipnir-out-file='%q{NOT_SET}'
    assert_count 0 'gleipnir-recorder' log
}

@test "an output file in a folder that does not exist" {
    assert_refused 'missing/trace.*No such file' --gleipnir-out-file=missing/trace
    assert_refused 'missing/name.*No such file' --out=missing/name
}

@test "an output file that is a folder" {
    mkdir folder
    assert_refused 'folder.*Is a directory' --gleipnir-out-file=folder
}

@test "an unset variable in the output file's name" {
    assert_refused NO_SUCH_VARIABLE --gleipnir-out-file='%q{NO_SUCH_VARIABLE}'
}

@test "a missing recorder" {
    mkdir lib
    cp -RL "$VALGRIND_LIB"/{gleipnir,vgpreload_core}-* lib
    rm lib/gleipnir-recorder
    VALGRIND_LIB=$PWD/lib assert_refused 'gleipnir-recorder'
}

@test "truncated DWARF" {
    check_damaged gcc head -c 40
}

@test "overwritten DWARF" {
    check_damaged clang tr '\000-\377' '\377'
}
