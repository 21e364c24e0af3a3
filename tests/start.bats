#!/usr/bin/env bats
# Where tracing starts: --trace-from-start, and whether the program holds a start marker.

load helpers

MARKED=(-DSTART=GL_START -DSTOP=GL_STOP)
NEVER_STARTED='--trace-from-start=yes'

compile_region() {
    compile gcc -g "$@" markers/around_region.c markers/region.c
}

# assert_traced VARIABLE...
assert_traced() {
    sed -nE 's/^S .* GV (before|inside|after)$/\1/p' trace | assert_lines "$@"
}

first_function() {
    awk '/^[LSM] / { print $6; exit }' trace
}

@test "auto waits for a start marker in the program" {
    compile_region "${MARKED[@]}"
    trace ./program
    assert_traced inside
    assert_messages 0 "$NEVER_STARTED"
    trace --trace-from-start=auto ./program
    assert_traced inside
}

@test "auto waits for a global start marker, in a static program" {
    compile_region -DSTART=GL_GSTART -static
    trace ./program
    assert_traced inside after
}

@test "auto waits for a start marker that only a linked library holds" {
    compile gcc -g -fPIC -shared "${MARKED[@]}" markers/region.c -o libregion.so
    compile gcc -g markers/around_region.c -L. -lregion -Wl,-rpath,"$PWD"
    trace ./program
    assert_traced inside
}

@test "auto waits for a start marker in a stripped program" {
    compile_region "${MARKED[@]}" -s
    trace ./program
    summary | assert_lines 'X THREAD_CREATE 0:1' 'S 4 1 G ???'
}

@test "auto traces a program without markers from its entry point" {
    compile_region
    trace ./program
    assert_traced before inside after
    assert_equal "$(first_function)" _start "the first function"
    assert_messages 0 "$NEVER_STARTED"
}

@test "auto does not wait for markers that start nothing" {
    compile_region -DSTART=GL_MARK_A -DSTOP=GL_STOP
    trace ./program
    assert_traced before inside
}

@test "yes traces from the dynamic loader on, until a stop marker" {
    compile_region "${MARKED[@]}" -fno-pie -no-pie
    trace --trace-from-start=yes --trace-instructions=yes ./program
    assert_traced before inside

    local entry line
    entry=$(nm program | awk '$3 == "_start" { print substr($1, 8) }')
    line=$(grep -n -m 1 "^I $entry " trace | cut -d : -f 1)
    ((line > 10000)) || fail "the program's entry point is at line '$line'"
}

@test "no waits for a start marker" {
    compile_region "${MARKED[@]}"
    trace --trace-from-start=no ./program
    assert_traced inside
}

@test "no, without a marker, gives an empty trace and the remedy" {
    compile_region
    trace --trace-from-start=no ./program
    assert_count 0 '^[LSM] ' trace
    assert_match '^X END [0-9]+ at 0$' trace
    assert_messages 1 "$NEVER_STARTED"
}

@test "auto, with a marker that never runs, gives an empty trace and the remedy" {
    compile_region '-DSTART=if (inside) GL_START'
    trace ./program
    assert_count 0 '^[LSM] ' trace
    assert_messages 1 "$NEVER_STARTED"
}
