#!/usr/bin/env bats
# Where the trace goes.

load helpers

setup_file() {
    compile gcc -g hello.c -o "$BATS_FILE_TMPDIR/hello"
}

HELLO=$BATS_FILE_TMPDIR/hello

assert_hello_trace() {
    validate "$1"
    summary "$1" | assert_lines 'X THREAD_CREATE 0:1' 'S 4 1 G main GV greeted'
}

# assert_written PREFIX: the only new file is a trace, named by the prefix and the process id.
assert_written() {
    local pid
    pid=$(sed -nE '1s/^==([0-9]+)==.*/\1/p' log)
    assert_hello_trace "$1$pid"
    assert_equal "$(pid_of "$1$pid")" "$pid" "START PID"
    find . -type f ! -name log ! -name stdout | assert_lines "./$1$pid"
}

@test "the default is gleipnir.out.PID" {
    run_tool "$HELLO"
    assert_written gleipnir.out.
}

@test "the program keeps its output and exit status" {
    trace_with_status 2 -q "$HELLO" two arguments
    assert_lines hello <stdout
    [[ ! -s log ]]
}

@test "--gleipnir-out-file expands %p and %q{VAR}" {
    mkdir 'a folder'
    LABEL=first run_tool --gleipnir-out-file='a folder/%q{LABEL}-%p' "$HELLO"
    assert_written 'a folder/first-'
}

@test "--gleipnir-out-file replaces a longer file" {
    seq 10000 >old
    run_tool --gleipnir-out-file=old "$HELLO"
    assert_hello_trace old
}

@test "--gleipnir-out-file may be a FIFO" {
    mkfifo fifo
    timeout 60 cat fifo >received 3>&- &
    run_tool --gleipnir-out-file=fifo "$HELLO"
    wait $!
    assert_hello_trace received
    [[ -p fifo ]]
}

@test "--gleipnir-out-file may be /dev/null" {
    run_tool --gleipnir-out-file=/dev/null "$HELLO"
    assert_lines hello <stdout
    printf '%s\n' * | assert_lines log stdout
}

@test "--out=NAME writes NAME.PID" {
    run_tool --out=result "$HELLO"
    assert_written result.
}

@test "--out=stdout shares standard output with the program" {
    run_tool --out=stdout "$HELLO"
    assert_count 1 '^hello$' stdout
    printf '%s\n' * | assert_lines log stdout
    grep -v '^hello$' stdout >trace
    assert_hello_trace trace
}

@test "a long run loses, doubles and reorders nothing" {
    compile gcc -g -O1 long_run.c
    run_tool --gleipnir-out-file=>(awk '
        /^[LSM] / && $8 != "cells[" count++ % 251 "]" { wrong++ }
        END { print count, wrong + 0, $2 }' >tally) ./program
    wait $!
    assert_lines '3000000 0 END' <tally
}

@test "--help lists the options" {
    run_tool --help
    local option
    for option in gleipnir-out-file out trace-from-start trace-instructions read-debug; do
        assert_match "^ +--$option=" stdout
    done
}
