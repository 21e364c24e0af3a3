# What the tests of the gleipnir command share.

load ../helpers

# shellcheck disable=SC2034 # ../helpers.bash reads them
PROGRAMS=$BATS_TEST_DIRNAME/../programs SUPPORT=$BATS_TEST_DIRNAME/../support \
    INCLUDE=$BATS_TEST_DIRNAME/../../include
GLEIPNIR=$GLEIPNIR_BUILD/bin/gleipnir

# It must find the tool without VALGRIND_LIB.
gleipnir() {
    env -u VALGRIND_LIB timeout -s KILL 60 "$GLEIPNIR" "$@" 3>&-
}

# expect_status STATUS ARGUMENT...: runs gleipnir, leaving ./stdout and ./log.
expect_status() {
    local actual=0
    gleipnir "${@:2}" >stdout 2>log || actual=$?
    assert_equal "$actual" "$1" "exit status of gleipnir ${*:2}"
}

# record_both STATUS VALGRIND-ARGUMENT...: leaves ./text and ./binary from two runs of ./program.
# Both start alike, since the environment moves the stack.
record_both() {
    local format actual
    for format in text binary; do
        actual=0
        run_tool --out-format=$format --gleipnir-out-file=$format "${@:2}" ./program || actual=$?
        assert_equal "$actual" "$1" "exit status"
    done
}

# without_pids [TRACE]
without_pids() {
    sed -E 's/^(START PID|X FORK|X END) [0-9]+/\1/' "$@"
}

# COMMAND | assert_trace TRACE: equal but for process ids.
assert_trace() {
    without_pids >actual
    without_pids "$1" | diff - actual >difference || fail "$(head -n 20 difference)"
}

# fact PYTHON-SUBSCRIPTS: from the JSON in ./stdout.
fact() {
    "$PYTHON" -c "import json; print(json.load(open('stdout'))$1)"
}
