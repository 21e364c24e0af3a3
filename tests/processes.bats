#!/usr/bin/env bats
# Threads and forked children.

load helpers

# assert_stores TRACE VARIABLE...: the stores to the globals of programs/names/fork.c.
assert_stores() {
    sed -nE 's/^S .* GV (before_fork|in_child|in_parent)$/\1/p' "$1" | assert_lines "${@:2}"
}

# child_of TRACE
child_of() {
    sed -nE 's/^X FORK ([0-9]+) at .*/\1/p' "$1"
}

@test "threads are numbered from 1 in order of creation, and have their own locals" {
    compile gcc -g -pthread names/threads.c names/report.c
    trace ./program
    grep THREAD_CREATE trace | assert_lines 'X THREAD_CREATE '{0:1,1:2,1:3,1:4,4:5}
    awk '$8 ~ /^slots\[/ { print $4, $8 }' trace |
        assert_lines '2 slots[2]' '3 slots[3]' '4 slots[4]' '5 slots[5]' '1 slots[1]'
    check_names
}

@test "a forked child writes NAME.PID, in which the frames it inherited have names" {
    compile gcc -g names/fork.c names/report.c
    trace --trace-instructions=yes ./program
    local child
    child=$(child_of trace)
    printf '%s\n' trace* | assert_lines trace "trace.$child"
    assert_equal "$(pid_of "trace.$child")" "$child" "START PID"
    assert_stores trace before_fork in_parent
    assert_stores "trace.$child" in_child
    assert_count 0 '^X FORK' "trace.$child"
    check_names trace "trace.$child"
}

@test "a forked child expands %p again" {
    compile clang -g names/fork.c names/report.c
    run_tool --gleipnir-out-file=%p.out ./program
    local parent child
    parent=$(grep -l '^X FORK' ./*.out)
    child=./$(child_of "$parent").out
    printf '%s\n' ./*.out* | sort | diff <(printf '%s\n' "$parent" "$child" | sort) -
    assert_stores "$child" in_child
    check_names "$parent" "$child"
}

@test "a child's trace is whole up to its exec" {
    compile gcc -g names/fork.c names/report.c
    trace_with_status 7 ./program /bin/sh -c 'exit 7'
    assert_stores trace before_fork in_parent
    assert_stores "trace.$(child_of trace)" in_child in_child
    check_names trace*
}
