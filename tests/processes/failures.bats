#!/usr/bin/env bats
# When the trace cannot be written: a message, status 1, no process left, and a readable beginning.
# shellcheck disable=SC2016 # an inner shell expands them

load helpers

setup_file() {
    compile gcc -g -O1 -pthread processes/endings.c -o "$BATS_FILE_TMPDIR/endings"
    compile gcc -g -O1 processes/family.c -o "$BATS_FILE_TMPDIR/family"
}

ENDINGS=$BATS_FILE_TMPDIR/endings
FAMILY=$BATS_FILE_TMPDIR/family

# assert_binary_start TRACE: checks the first steps only, since there are many millions.
assert_binary_start() {
    gleipnir dump --to=100K "$1" >beginning
    [[ $(steps_of beginning) =~ ^0\+[0-9]{4,}$ ]]
    gleipnir info "$1" >facts 2>&1 || true
    assert_match '^whole +no' facts
}

@test "a limit on the size of a text trace" {
    (ulimit -f 1000 && run_in text 1 "$ENDINGS" 0 run)
    assert_messages 1 'cannot write .*/trace: File too large'
    eventually no_process_is_left
    assert_cut_short trace 10000
}

@test "a limit on the size of a binary trace" {
    run_in binary 3 "$ENDINGS" 4000000 exit
    (ulimit -f $(($(wc -c <trace) / 1024 + 1)) && run_in binary 1 "$ENDINGS" 0 run)
    assert_messages 1 'cannot write .*/trace: File too large'
    eventually no_process_is_left
    assert_binary_start trace
}

@test "a device that is always full" {
    local format
    for format in "${FORMATS[@]}"; do
        run_in "$format" 1 --gleipnir-out-file=/dev/full "$ENDINGS" 10 exit
        assert_messages 1 'cannot write /dev/full: No space left'
    done
}

@test "a disk fills, after a warning that names the binary format" {
    require_namespaces
    mkdir disk
    run unshare --map-root-user --mount sh -c \
        'mount -t tmpfs -o size=40m none disk && { "$@"; echo "status $?"; cp disk/trace .; }' - \
        timeout 60 "$VALGRIND" --tool=gleipnir --log-file=log --gleipnir-out-file=disk/trace \
        "$ENDINGS" 0 run
    assert_equal "${lines[-1]}" 'status 1'
    grep -oE 'out-format=binary|cannot write .*/disk/trace: No space left' log | cut -c-12 |
        assert_lines out-format=b 'cannot write'
    eventually no_process_is_left
    assert_cut_short trace 500000
}

# A step is a line of about 40 bytes, so the trace stays below the limit.
@test "the warning comes while the program runs and there is room, and not for a small trace" {
    ulimit -f 150000
    start_in text "$ENDINGS" 3000000 block
    assert_messages 1 'trace .*/trace .* MB'
    assert_messages 1 'out-format=binary'
    kill "$STARTED"
    finish 143
    assert_whole trace
    run_in text 3 "$ENDINGS" 100000 exit
    assert_messages 0 'out-format=binary'
}

@test "a closed pipe" {
    local format
    for format in "${FORMATS[@]}"; do
        run_in "$format" 1 --gleipnir-out-file=>(head -c 20000 >"$format") "$ENDINGS" 1000 run
        assert_messages 1 'cannot write .*: Broken pipe'
        eventually no_process_is_left
    done
    assert_cut_short text 10
}

two_processes_run() {
    (($(own_processes | wc -l) == 2))
}

@test "Ctrl-C while nobody has opened the FIFO" {
    mkfifo fifo
    start "$VALGRIND" --tool=gleipnir --gleipnir-out-file=fifo "$ENDINGS" 10 exit
    eventually two_processes_run
    sleep 0.3
    kill -INT -- -"$STARTED"
    finish 130
}

@test "the recorder is killed while the program computes or is blocked" {
    local format how
    for format in "${FORMATS[@]}"; do
        for how in run block; do
            start_in "$format" "$ENDINGS" "$([[ $format == text ]] && echo 500000 || echo 4000000)" $how
            eventually test -s trace
            kill -KILL "$(recorder_of trace)"
            finish 1
            assert_messages 1 'gleipnir-recorder has died'
            if [[ $format == text ]]; then
                assert_cut_short trace 1000
            else
                assert_binary_start trace
            fi
        done
    done
}

@test "a child's recorder is killed, and the parent ignores the child's status" {
    local format
    for format in "${FORMATS[@]}"; do
        start_in "$format" "$FAMILY" block
        kill -KILL "$(recorder_of "trace.$(<stdout)")"
        finish 1
        assert_messages 1 'gleipnir-recorder has died'
        assert_messages 1 "trace of process $(head -n 1 stdout) is cut short"
        assert_whole trace
    done
}

@test "the parent's recorder is killed, and the child's trace is whole" {
    start_in binary "$FAMILY" block
    kill -KILL "$(recorder_of trace)"
    finish 1
    assert_whole trace.*
    steps_of trace.* | assert_lines 100+10
}

@test "a size limit stops a forked child, or an image that it runs" {
    ulimit -f 1000
    run_in text 1 "$FAMILY" fork 100000
    assert_messages 1 'cannot write .*/trace\.[0-9]+: File too large'
    assert_lines 'child 1' <stdout
    assert_whole trace
    run_in text 1 --trace-children=yes "$FAMILY" posix_spawn 100000
    assert_messages 1 'cannot write .*/trace\.[0-9]+\.2: File too large'
    assert_whole trace
    eventually no_process_is_left
}
