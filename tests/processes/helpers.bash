# What the tests of processes share. The programs number their stores; see programs/processes/steps.h.

load ../cli/helpers

# shellcheck disable=SC2034 # the tests read it
FORMATS=(text binary)

# steps_of TRACE...: each run of consecutive steps as FIRST+COUNT, on one line for each trace.
steps_of() {
    local trace
    for trace; do
        { gleipnir dump "$trace" 2>/dev/null || true; } | awk '
            function end_run() { if (count) runs = runs (runs ? " " : "") first "+" count }
            $1 == "S" && $8 ~ /^steps\[/ {
                slot = substr($8, 7) + 0
                if (!count || slot != (first + count) % 251) { end_run(); first = slot; count = 0 }
                count++
            }
            END { end_run(); print runs ? runs : "none" }'
    done
}

# assert_whole TRACE...
assert_whole() {
    local trace
    for trace; do
        gleipnir info "$trace" >facts
        assert_match '^whole +yes$' facts
    done
}

# assert_cut_short TRACE LEAST: it has at least so many steps, from the first and without a gap.
assert_cut_short() {
    local steps
    steps=$(steps_of "$1")
    [[ $steps =~ ^0\+([0-9]+)$ && ${BASH_REMATCH[1]} -ge $2 ]] || fail "the steps are $steps"
    gleipnir info "$1" >facts 2>&1 || true
    assert_match '^whole +no' facts
}

# run_in FORMAT STATUS VALGRIND-ARGUMENT...: leaves ./trace, and ./trace.* for later images.
run_in() {
    local actual=0
    rm -f trace trace.*
    run_tool --out-format="$1" --gleipnir-out-file=trace "${@:3}" || actual=$?
    assert_equal "$actual" "$2" "exit status"
}

# eventually COMMAND...
eventually() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        ! "$@" || return 0
        sleep 0.05
    done
    fail "never true: $*"
}

# Valgrind and the recorder both work in the test's folder, which tells them from other tests'.
own_processes() {
    find /proc/[0-9]*/cwd -maxdepth 0 -lname "$PWD" -printf '%h\n' 2>/dev/null | while read -r process; do
        if [[ $(readlink "$process/exe") =~ /gleipnir-[^/]*$ ]]; then
            echo "${process#/proc/}"
        fi
    done
}

no_process_is_left() {
    [[ -z $(own_processes) ]]
}

# recorder_of TRACE
recorder_of() {
    local pid
    for pid in $(own_processes); do
        find "/proc/$pid/fd" -lname "$PWD/$1" -printf "$pid\n"
    done
}

# start COMMAND...: runs it as the process group $STARTED, whose input stays open until `finish`.
start() {
    rm -f trace trace.* input stdout
    mkfifo input
    setsid env --default-signal "$@" <input >stdout 2>log 3>&- &
    STARTED=$!
    exec {INPUT}>input
}

# start_in FORMAT VALGRIND-ARGUMENT...: the same, and waits for the program's first output.
start_in() {
    start "$VALGRIND" --tool=gleipnir --vgdb=no --out-format="$1" --gleipnir-out-file=trace "${@:2}"
    eventually test -s stdout
}

# await STATUS
await() {
    local actual=0
    wait "$STARTED" || actual=$?
    assert_equal "$actual" "$1" "exit status"
}

# finish STATUS
finish() {
    exec {INPUT}>&-
    await "$1"
    eventually no_process_is_left
}

require_namespaces() {
    unshare --map-root-user --mount --pid --fork true || skip "namespaces are not allowed here"
}

teardown() {
    own_processes | xargs -r kill -KILL
    [[ ! -f log ]] || tail -n 20 log
}
