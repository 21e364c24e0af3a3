#!/usr/bin/env bats
# gleipnir record, and running a program from a subcommand that reads.
# shellcheck disable=SC2016 # the traced shell expands them

load helpers

# outcome_of PYTHON ARGUMENT...: records, runs the code once the program has written a line, and
# prints how gleipnir ended, which is negative for a signal.
outcome_of() {
    "$PYTHON" -c "import os, signal, subprocess, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
child = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, start_new_session=True)
child.stdout.readline()
$1
print(child.wait(60))" "$GLEIPNIR" record -o trace -- "${@:2}" 2>log 3>&-
}

@test "it writes gleipnir.out.PID, and passes on the program's output and status" {
    compile gcc -g hello.c
    expect_status 3 record -- ./program a --help -o
    assert_lines hello <stdout
    local name=(gleipnir.out.*)
    assert_match "^gleipnir: the trace is ${name[0]}, [0-9,]+ bytes" log
    gleipnir dump "${name[0]}" >text
    assert_equal "gleipnir.out.$(pid_of text)" "${name[0]}"
    assert_count 1 '^S .* main GV greeted$' text
}

@test "the next command works as printed, whatever the file's name" {
    compile gcc -g hello.c
    local name
    for name in "it's 100% \$HOME" -dash 'é.%p'; do
        expect_status 0 record -o "$name" -- ./program
        sh -c "$(tail -n 1 log)" >stdout
        assert_match '^whole +yes$' stdout
    done
}

@test "tool options reach the tool" {
    compile gcc -g hello.c
    expect_status 0 record --read-debug=no -o trace -- ./program
    gleipnir dump --kind=S trace >text
    assert_count 1 '^S ' text
    assert_count 0 greeted text
}

@test "-o - streams the trace, and the program's output goes to standard error" {
    compile gcc -g hello.c
    gleipnir record -o - -- ./program a 2>log | gleipnir dump - >text
    assert_equal "${PIPESTATUS[*]}" '1 0'
    assert_lines hello <log
    validate text
}

@test "a run that leaves no trace fails, and does not point to an older file" {
    compile gcc -g hello.c
    expect_status 1 record -o absent/trace -- ./program
    assert_match 'cannot create .*absent/trace' log
    expect_status 1 record -o /dev/full -- ./program
    assert_match 'No space left' log
    echo old >trace
    expect_status 127 record -o trace -- ./absent
    assert_count 0 Next log
    expect_status 1 info -- ./absent
    assert_match 'no trace of ./absent was recorded' log
}

@test "it dies of the program's signal" {
    compile_bare gcc -g faults/load.S
    assert_equal "$(outcome_of pass ./program)" -11
    expect_status 0 info trace
}

# The shell spins, because its `read` misses a signal that comes just before it blocks.
@test "Ctrl-C and kill go to the program, and the trace is whole" {
    local spin='ulimit -t 60; echo; while :; do :; done'
    assert_equal "$(outcome_of 'os.killpg(child.pid, 2)' sh -c "$spin")" -2
    expect_status 0 info trace
    assert_equal "$(outcome_of 'child.terminate()' sh -c "trap 'exit 5' TERM; $spin")" 5
    expect_status 0 info trace
}

@test "a subcommand runs a program, which keeps its input and leaves no file" {
    echo typed | expect_status 0 dump -- sh -c 'read -r word; echo "$word"; exit 4'
    assert_match '^typed$' log
    assert_match 'sh ended with status 4' log
    validate stdout
    printf '%s\n' * | assert_lines log stdout
}

@test "a program finishes though the range ends before it" {
    expect_status 0 dump --to=10 --read-debug=no -- sh -c 'echo finished'
    assert_lines finished <log
}

@test "a subcommand leaves out children and later images, says so, and writes no file for them" {
    local command children
    for command in sim info; do
        for children in no yes; do
            expect_status 0 $command --trace-children=$children --read-debug=no -- \
                sh -c '(echo forked); /bin/echo spawned; exec /bin/echo replaced'
            grep -E '^[a-z]+$' log | assert_lines forked spawned replaced
            grep -o 'the program [a-z ]*, which' log | assert_lines \
                'the program starts other processes, which' \
                'the program runs another program by exec, which'
            printf '%s\n' * | assert_lines log stdout
        done
    done
}

@test "a subcommand gives what it has of a program that is killed" {
    # shellcheck disable=SC2016 # for the inner shell
    expect_status 1 dump --read-debug=no -- sh -c '/bin/kill -KILL $$; while :; do :; done'
    assert_match 'the trace is cut short: the program was killed' log
    assert_match 'sh ended by a signal: Killed' log
    assert_match '^X FORK ' stdout
}

@test "a running program's trace is the one that it would have recorded" {
    compile gcc -g -O1 cache/repeats.c
    gleipnir record -o trace -- ./program
    gleipnir dump -o expected --from=1000 --to=90000 trace
    gleipnir dump --from=1000 --to=90000 -- ./program | assert_trace expected
}
