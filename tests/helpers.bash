# What every end-to-end test shares. A test works in its own empty folder, where `compile` leaves
# ./program, and a run leaves ./stdout, ./log (Valgrind's messages) and usually ./trace.

: "${GLEIPNIR_BUILD:?run the tests with make check}"
: "${VALGRIND:=valgrind}"
: "${PYTHON:=python3}"
export VALGRIND_LIB=${VALGRIND_LIB:-$GLEIPNIR_BUILD/libexec/gleipnir}

PROGRAMS=$BATS_TEST_DIRNAME/programs
SUPPORT=$BATS_TEST_DIRNAME/support
INCLUDE=$BATS_TEST_DIRNAME/../include

setup() {
    ulimit -c 0
    cd "$BATS_TEST_TMPDIR" || return
}

# bats shows this only when the test failed.
teardown() {
    if [[ -f log ]]; then
        tail -n 20 log
    fi
}

fail() {
    echo "$*" >&2
    return 1
}

require_cpu() {
    local feature
    for feature; do
        grep -qw "$feature" /proc/cpuinfo || skip "this processor has no $feature"
    done
}

# support SCRIPT ARGUMENT...
support() {
    "$PYTHON" -B -S "$SUPPORT/$1.py" "${@:2}"
}

# compile COMPILER ARGUMENT...: sources are looked up in programs/.
compile() {
    local compiler=$1 argument arguments=()
    for argument in "${@:2}"; do
        if [[ -f $PROGRAMS/$argument ]]; then
            argument=$PROGRAMS/$argument
        fi
        arguments+=("$argument")
    done
    if [[ " $* " != *" -o "* ]]; then
        arguments+=(-o program)
    fi
    "$compiler" -I"$INCLUDE" -I"$PROGRAMS" "${arguments[@]}"
}

# A program without libc, whose every instruction and address is the test's own.
compile_bare() {
    compile "$@" -nostdlib -static -no-pie -Wl,-z,noexecstack
}

# run_tool VALGRIND-ARGUMENT...: gives Valgrind's exit status.
run_tool() {
    timeout -s KILL 60 "$VALGRIND" --tool=gleipnir "$@" >stdout 2>log 3>&-
}

# trace_with_status STATUS VALGRIND-ARGUMENT...: ./trace, and any child's trace, must be whole.
trace_with_status() {
    local actual=0
    rm -f trace trace.*
    run_tool --gleipnir-out-file=trace "${@:2}" || actual=$?
    assert_equal "$actual" "$1" "exit status"
    validate trace*
}

trace() {
    trace_with_status 0 "$@"
}

validate() {
    support tracefile "$@"
}

# summary [TRACE]: the events and records without what changes from run to run, that is addresses,
# process ids and instruction counts.
summary() {
    sed -E -e '/^(START|X END) /d' -e 's/^([LSMI]) [0-9a-f]+/\1/' -e 's/ at [0-9]+$//' "${1:-trace}"
}

# pid_of TRACE
pid_of() {
    sed -n '1s/^START PID //p' "$1"
}

# assert_equal ACTUAL EXPECTED [WHAT]
assert_equal() {
    [[ $1 == "$2" ]] || fail "${3:-value}: expected '$2', got '$1'"
}

# assert_count COUNT PATTERN FILE: so many lines match the extended regular expression.
assert_count() {
    assert_equal "$(grep -acE -e "$2" "$3")" "$1" "lines of $3 that match '$2'"
}

# assert_match PATTERN FILE
assert_match() {
    grep -aqE -e "$1" "$2" || fail "no line of $2 matches '$1'"
}

# assert_messages COUNT PATTERN: the same for messages in Valgrind's log.
assert_messages() {
    assert_count "$1" "^==[0-9]+== .*($2)" log
}

# COMMAND | assert_lines LINE...
assert_lines() {
    diff -u --label expected --label actual <(printf '%s\n' "$@") -
}

# check_accesses STATUS GCC-ARGUMENT...: an assembly program does what its comments say.
check_accesses() {
    compile_bare gcc -g "${@:2}"
    trace_with_status "$1" ./program
    mv trace data-only
    trace_with_status "$1" --trace-instructions=yes ./program
    support check_accesses program trace data-only
}

# check_names [--may-be-unnamed=SEGMENTS] [TRACE...]: the names are those that the program reported.
check_names() {
    support check_names --report=stdout "$@"
}

# check_binary_names COMMAND...: the same for the dump of a binary trace, and a seek to its second
# chunk changes nothing.
check_binary_names() {
    rm -f binary
    run_tool --out-format=binary --gleipnir-out-file=binary "$@"
    "$GLEIPNIR_BUILD/bin/gleipnir" dump binary >trace
    check_names trace
    "$GLEIPNIR_BUILD/bin/gleipnir" dump --from=19M binary | grep '^[LSM] ' >sought
    grep '^[LSM] ' trace | tail -n "$(wc -l <sought)" | cmp - sought
    assert_match ' report_add ' sought
}
