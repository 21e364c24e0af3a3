#!/usr/bin/env bats
# The same program gives the same records anywhere.

bats_require_minimum_version 1.5.0
load ../cli/helpers

@test "the folder, the program's name, its arguments and the environment change no record" {
    local elsewhere=a-folder-with-a-rather-long-name/and-another
    mkdir -p $elsewhere
    compile gcc -g -O1 selection/anywhere.c
    cp program $elsewhere/under-another-name
    trace --trace-instructions=yes ./program
    assert_match ' LS local\[' trace
    (cd $elsewhere && PADDING=$(printf %070001d 0) run_tool --trace-instructions=yes \
        --gleipnir-out-file=trace "$PWD/under-another-name" some arguments)
    assert_trace trace <$elsewhere/trace
}

@test "nor do the arguments and the environment of a static program" {
    compile gcc -g -O1 -static selection/anywhere.c
    trace ./program
    PADDING=$(printf %0777d 0) run_tool --gleipnir-out-file=padded ./program some arguments
    assert_trace trace <padded
}

@test "--stack-offset lowers the stack by so much" {
    compile gcc -g selection/anywhere.c
    trace ./program
    local pinned
    pinned=$(cat stdout)
    trace --stack-offset=4112 ./program
    assert_equal "$(cat stdout)" $((pinned - 4112))
    assert_match "^S 0*$(printf %x $((pinned - 4112))) .* LS local\[0\]$" trace
    run ! run_tool --stack-offset=1G ./program
    assert_match 'Raise --main-stacksize' log
}

@test "an environment too large for the pinned place still reaches the program" {
    A=$(printf %0120000d 1) B=$(printf %0120000d 2) C=$(printf %0120000d 3) \
        trace --trace-from-start=no "$(type -P printenv)" C
    printf '%0120000d\n' 3 | cmp - stdout
}
