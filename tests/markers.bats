#!/usr/bin/env bats
# The markers of gleipnir.h.

load helpers

STRICT=(-Wall -Wextra -pedantic -Werror)

# check_standards COMPILER LANGUAGE STANDARD...
check_standards() {
    local standard
    for standard in "${@:3}"; do
        compile "$1" -x "$2" -std="$standard" "${STRICT[@]}" -c markers/portable.c -o portable.o
    done
}

# check_portable COMPILER FLAG...
check_portable() {
    compile "$@" -g "${STRICT[@]}" markers/portable.c
    trace ./program
    summary | grep -E '^X MARK| value$' | assert_lines 'S 4 1 G main GV value' 'X MARK literal' \
        'X MARK_'{A..E}' 1'
}

@test "plain and global markers turn tracing on and off" {
    compile gcc -g markers/switches.c
    trace ./program
    summary | grep ' G ' | assert_lines 'S 1 1 G main GS on['{0..6}']'
}

@test "code that runs with tracing on and off in turn is traced only while it is on" {
    compile gcc -g -O2 markers/toggle.c
    trace ./program
    assert_count 3000 ' GV on$' trace
    assert_count 0 ' GV off$' trace
}

@test "marks count from 1, say how many instructions were traced, and add no record" {
    local marks=('X MARK_A 1 at 0' 'X MARK_A 2 at 1' 'X MARK_B 1 at 1' 'X MARK_'{C..E}' 1 at 3'
        'X MARK_A 3 at 3' 'X MARK_'{A,E}' 1 at 4')
    compile gcc -g markers/marks.c
    trace ./program
    tail -n +3 trace | assert_lines "${marks[@]}" "X END $(pid_of trace) at 4"

    trace --trace-instructions=yes ./program
    grep '^X MARK' trace | assert_lines "${marks[@]}"
    summary | grep -v '^X ' | assert_lines 'I 1 1 main'{,,,}
}

@test "a mark's text is escaped and read at the time; GL_UMSG goes to the log" {
    compile gcc -g markers/texts.c
    trace ./program
    summary | sed -E 's/%../\U&/g' | assert_lines 'X THREAD_CREATE 0:1' 'X MARK plain' \
        'X MARK two%20words%09and%0A100%25%01%7F' 'X MARK step'{1,2}
    assert_messages 1 '50%s done$'
}

@test "the header compiles cleanly as C89 to C17" {
    check_standards gcc c c89 c99 c11 c17
    check_standards clang c c89 c99 c11 c17
}

@test "the header compiles cleanly as C++98 to C++20" {
    check_standards g++ c++ c++{98,11,14,17,20}
    check_standards clang++ c++ c++{98,11,14,17,20}
}

@test "markers work in optimised C++" {
    check_portable g++ -O2 -x c++
}

@test "markers work with -masm=intel" {
    check_portable gcc -masm=intel
    check_portable clang -masm=intel
}

@test "markers work when the linker drops unused sections" {
    check_portable gcc -O2 -ffunction-sections -Wl,--gc-sections
    assert_count 0 ' _start' trace
}

@test "outside Valgrind the markers do nothing" {
    compile gcc markers/portable.c
    ./program >output 2>&1
    [[ ! -s output ]]
    printf '%s\n' * | assert_lines output program
}
