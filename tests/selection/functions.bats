#!/usr/bin/env bats
# Choosing by function and by library, on programs/selection/scopes.c.

load ../cli/helpers

# places: where the stores of ./trace say that the program was.
places() {
    sed -nE 's/^S .* GV in_//p' trace | paste -sd ' '
}

# assert_places EXPECTED OPTION...
assert_places() {
    trace_with_status 5 "${@:2}" ./program
    assert_equal "$(places)" "$1" "with ${*:2}"
}

@test "--trace-fn follows calls, recursion, handlers and longjmp, and only its own thread" {
    local build
    for build in 'gcc -O0' 'gcc -O2' 'clang -O2'; do
        # shellcheck disable=SC2086 # a compiler and its flag
        compile $build -g -pthread selection/scopes.c
        assert_places 'kernel kernel helper leaf handler kernel kernel' --trace-fn=kernel
        assert_match '^S .* helper[^ ]* LV answer$' trace
        assert_count 0 '^[LSM] [0-9a-f]+ [0-9]+ (2|1 . main)' trace
        assert_places 'leaf bystander escape' '--trace-fn=le?f,esc*' --trace-fn=bystander
    done
}

@test "--trace-fn has the function from its first instruction to its return" {
    compile gcc -g -O1 -pthread selection/scopes.c
    trace_with_status 5 --trace-instructions=yes --trace-fn=leaf ./program
    grep '^[ILSM] ' trace | cut -d ' ' -f 1 | assert_lines I S I L
    assert_match "^I 0*$(printf %x $((0x108000 + 0x$(nm program | sed -n 's/ t leaf$//p')))) " trace ||
        assert_match "^I 0*$(printf %x $((0x4000000 + 0x$(nm program | sed -n 's/ t leaf$//p')))) " trace
}

@test "--ignore-below-fn leaves out a function and all that it calls" {
    compile gcc -g -O1 -pthread selection/scopes.c
    assert_places 'main bystander main main' --ignore-below-fn=kernel,escape
    assert_match '^S .* main LV after_sorting$' trace
    assert_places 'kernel kernel handler kernel kernel' --trace-fn=kernel --ignore-below-fn=helper
}

@test "--ignore-sonames leaves out a library's code, but names what it calls back" {
    compile gcc -g -pthread -Wl,-z,now selection/scopes.c
    record_both 5 --trace-instructions=yes --ignore-sonames=libc,ld-linux,vgpreload_core,libcr
    assert_messages 1 'matches --ignore-sonames=libcr\.'
    gleipnir dump --trace-instructions=yes binary >trace
    validate text trace
    assert_equal "$(places)" 'main kernel kernel helper leaf handler bystander kernel kernel main escape main'
    local file
    for file in text trace; do
        awk '/^I / && $5 != "???" { print $5 }' $file | sort -u >ran
        nm program | sed -n 's/.* [tT] //p' | sort | comm -23 ran - | grep -v '@plt$' >foreign || true
        assert_count 0 . foreign
        assert_match '^L .* compare LS pair\[1\]$' $file
        assert_match '^S .* compare LV difference$' $file
        assert_match '^S .* main LV after_sorting$' $file
    done
}

@test "--abort-at-fn ends the run before the function's first instruction" {
    compile gcc -g -O1 -pthread selection/scopes.c
    trace --abort-at-fn=leaf ./program
    assert_equal "$(places)" 'main kernel kernel helper'
}

@test "a name that matches nothing is reported" {
    compile gcc -g -pthread selection/scopes.c
    assert_places '' --trace-fn=kernl
    assert_messages 1 'no function that ran matches --trace-fn=kernl'
}

@test "vgdb starts and stops tracing, and writes marks" {
    compile gcc -g selection/steered.c
    mkfifo input output
    "$VALGRIND" --tool=gleipnir --trace-from-start=no --vgdb-prefix=./vgdb --gleipnir-out-file=trace \
        ./program <input >output 2>log 3>&- &
    local pid=$! command
    exec 7>input 8<output
    for command in status start 'mark half way' stop start; do
        echo >&7
        read -r -t 30 -u 8
        timeout 20 "${VALGRIND%valgrind}vgdb" --vgdb-prefix=./vgdb --pid=$pid "$command" >>replies ||
            skip "vgdb cannot reach a waiting process here"
    done
    echo >&7
    exec 7>&-
    wait $pid
    assert_lines 'tracing is '{off,on,off,on} <replies
    validate trace
    sed -nE 's/^(S .* main GS |X MARK )([^ ]*).*/\2/p' trace | assert_lines 'steps[2]' half%20way 'steps[3]' 'steps[5]'
}
