#!/usr/bin/env bats
# However a program ends, the trace has each completed access once, and the status is its own.

load helpers

setup_file() {
    compile gcc -g -O1 -pthread processes/endings.c -o "$BATS_FILE_TMPDIR/endings"
}

ENDINGS=$BATS_FILE_TMPDIR/endings
COUNT=100000 # more than one segment of the ring

# check_ending HOW STATUS: in the first thread, and in another.
check_ending() {
    local format thread
    for format in "${FORMATS[@]}"; do
        for thread in '' in-thread; do
            run_in "$format" "$2" "$ENDINGS" $COUNT "$1" $thread
            assert_whole trace
            steps_of trace | assert_lines 0+$COUNT
        done
    done
}

@test "exit" {
    check_ending exit 3
}

@test "_exit" {
    check_ending _exit 4
}

@test "abort" {
    check_ending abort 134
}

@test "a fault" {
    check_ending fault 139
}

@test "an AVX-512 instruction" {
    check_ending avx512 132
    assert_messages 1 '-march=x86-64-v3'
}

@test "SIGKILL from the program itself" {
    check_ending kill 137
}

@test "Ctrl-C, while the program computes or is blocked" {
    local format how
    for format in "${FORMATS[@]}"; do
        for how in spin block; do
            start_in "$format" "$ENDINGS" $COUNT $how
            kill -INT -- -"$STARTED"
            await 130
            assert_whole trace
            steps_of trace | assert_lines 0+$COUNT
        done
    done
}

@test "SIGKILL to the process group, while the program is blocked" {
    local format
    for format in "${FORMATS[@]}"; do
        start_in "$format" "$ENDINGS" $COUNT block
        kill -KILL -- -"$STARTED"
        finish 137
        steps_of trace | assert_lines 0+$COUNT
    done
}

@test "SIGKILL in the middle of the steps" {
    local format
    for format in "${FORMATS[@]}"; do
        start_in "$format" "$ENDINGS" $COUNT run
        kill -KILL "$STARTED"
        finish 137
        assert_cut_short trace $COUNT
    done
}

@test "gleipnir record returns only once a killed program's trace is written" {
    start "$GLEIPNIR" record -o trace -- "$ENDINGS" $COUNT block
    eventually test -s stdout
    local recorder
    recorder=$(recorder_of trace)
    kill -STOP "$recorder"
    own_processes | grep -vx "$recorder" | xargs kill -KILL
    (sleep 0.3 && kill -CONT "$recorder") 3>&- &
    await 137
    cp trace copy
    steps_of copy | assert_lines 0+$COUNT
}

@test "code that never runs may lead off the end of its mapping" {
    compile gcc -O1 processes/edge_of_code.c -o edge
    local filler
    for filler in 0 2 30; do
        run_in binary 7 ./edge $filler
        assert_whole trace
    done
}
