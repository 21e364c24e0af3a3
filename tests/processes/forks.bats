#!/usr/bin/env bats
# Every process image has a whole trace of its own.

load helpers

setup_file() {
    compile gcc -g -O1 processes/family.c -o "$BATS_FILE_TMPDIR/family"
}

FAMILY=$BATS_FILE_TMPDIR/family

# check_family HOW OUTPUT VALGRIND-OPTION STEPS...: the steps of the later images, sorted.
check_family() {
    local format
    for format in "${FORMATS[@]}"; do
        run_in "$format" 0 "$3" "$FAMILY" "$1"
        eventually no_process_is_left
        assert_lines "$2" <stdout
        assert_whole trace*
        steps_of trace | assert_lines 0+20
        steps_of trace.* | sort | assert_lines "${@:4}"
    done
}

# assert_stores TRACE VARIABLE...: the stores to the globals of programs/names/fork.c.
assert_stores() {
    sed -nE 's/^S .* GV (before_fork|in_child|in_parent)$/\1/p' "$1" | assert_lines "${@:2}"
}

# child_of TRACE
child_of() {
    sed -nE 's/^X FORK ([0-9]+) at .*/\1/p' "$1"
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

@test "fork with records pending, then exec" {
    check_family exec 'child 6' --trace-children=no 100+10
    check_family exec 'child 6' --trace-children=yes 100+10 200+10
}

@test "vfork" {
    check_family vfork 'child 6' --trace-children=no none
    check_family vfork 'child 6' --trace-children=yes 200+10 none
}

@test "posix_spawn" {
    check_family posix_spawn 'child 6' --trace-children=no none
    check_family posix_spawn 'child 6' --trace-children=yes 200+10 none
}

@test "a daemon" {
    check_family daemon 'child 0' -q 100+10 none
}

@test "a fork with no descriptor to spare" {
    ulimit -n 100
    check_family crowded 'child 5' -q 100+10
}

@test "a failed exec leaves the trace open" {
    run_in binary 0 --trace-children=yes "$FAMILY" failed_exec
    assert_whole trace
    steps_of trace* | assert_lines 0+20
}

@test "an exec in the first process overwrites nothing, with or without %p" {
    run_in text 6 --trace-children=yes "$FAMILY" replace
    steps_of trace "trace.$(pid_of trace)" | assert_lines 0+10 200+10
    run_in binary 6 --trace-children=yes --gleipnir-out-file=out.%p "$FAMILY" replace
    steps_of out.* | assert_lines 0+10 200+10
    assert_whole out.*
}

@test "a name keeps its meaning after chdir, unsetenv and exec" {
    mkdir -p '100%p/elsewhere'
    cd '100%p'
    LABEL=a%p run_tool --trace-children=yes --gleipnir-out-file='%q{LABEL}.%%p.%p' "$FAMILY" chdir
    assert_lines 'child 6' <stdout
    steps_of a%p.%p.* | sort | assert_lines 0+20 100+10 200+10
    rmdir elsewhere
}

@test "when the first trace goes to a stream or a device, the others go to the first folder" {
    local option
    ln -s /dev/zero device
    for option in --out=stdout --gleipnir-out-file={/dev/fd/1,device}; do
        mkdir elsewhere
        run_tool --trace-children=yes "$option" "$FAMILY" chdir
        steps_of gleipnir.out.* | assert_lines 100+10 200+10
        rm -d elsewhere gleipnir.out.*
    done
}

@test "a process id that is used again overwrites nothing" {
    require_namespaces
    touch trace.{1..99}
    unshare --map-root-user --pid --fork --mount-proc --kill-child \
        timeout 60 "$VALGRIND" --tool=gleipnir --gleipnir-out-file=trace "$FAMILY" fork 2>log
    cat trace.{1..99} | cmp - /dev/null
    steps_of "trace.$(child_of trace).2" | assert_lines 100+10
}

# check_waiting WRAPPER...: the program sees its one child, and then that there is no other.
check_waiting() {
    timeout -s KILL 60 "$@" "$VALGRIND" --tool=gleipnir --vgdb=no --gleipnir-out-file=trace \
        "$FAMILY" fork >stdout 2>log 3>&-
    assert_lines 'child 5' <stdout
    steps_of trace trace.* | assert_lines 0+20 100+10
    eventually no_process_is_left
}

@test "a program waits for all its children" {
    check_waiting env
}

@test "a subreaper waits for all its children" {
    compile gcc processes/subreaper.c
    check_waiting ./program
}

@test "process 1 waits for all its children" {
    require_namespaces
    check_waiting unshare --map-root-user --pid --fork --mount-proc --kill-child
}

@test "a program closes and redirects every descriptor, and changes directory" {
    compile gcc -g -O1 processes/descriptors.c
    ulimit -n 256
    ./program
    mv kept expected
    local format
    for format in "${FORMATS[@]}"; do
        run_in "$format" 0 ./program
        diff expected kept
        assert_whole trace*
        steps_of trace | assert_lines 0+30
    done
}

@test "later images, translated in haste and sharing debug sections, have the first one's records" {
    cat >long.c <<'END'
#include "gleipnir.h"
struct { int hits; } cells[8];
int main(void)
{
    GL_START;
    for (int i = 0; i < 3000000; i++)
        if (i % 1000 == 0)
            cells[i / 1000 % 8].hits = i;
        else
            __asm__ volatile("" : : : "memory");
    GL_STOP;
}
END
    compile gcc -g -gz -O1 long.c
    trace ./program
    sed -nE '/^[LSM] /p; s/^X END [0-9]+//p' trace >expected
    assert_count 3000 ' GS cells\[[0-7]\]\.hits$' expected

    trace --trace-children=yes sh -c './program; ./program; :'
    printf '%s\n' trace.*.2 >images
    assert_count 2 . images
    for image in trace.*.2; do
        sed -nE '/^[LSM] /p; s/^X END [0-9]+//p' "$image" | cmp - expected
    done
}
