#!/usr/bin/env bats
# One small program, whose whole trace is written out in programs/ledger.expected.

load helpers

EXPECTED=$PROGRAMS/ledger.expected

@test "with no option, gleipnir.out.PID has exactly the expected records" {
    compile gcc -g ledger.c
    run_tool ./program
    validate gleipnir.out.*
    summary gleipnir.out.* | diff -u "$EXPECTED" -
}

@test "--read-var-info=yes changes nothing" {
    compile gcc -g ledger.c
    trace --read-var-info=yes ./program
    summary | diff -u "$EXPECTED" -
}

@test "with --read-debug=no, each line ends after the function" {
    compile gcc -g ledger.c
    trace --read-debug=no ./program
    summary | diff -u <(cut -d ' ' -f 1-5 "$EXPECTED") -
    assert_messages 0 ' -g\b'
}

@test "--trace-instructions=yes adds I lines in the function of the accesses that follow" {
    compile gcc -g ledger.c
    trace --trace-instructions=yes ./program
    summary | grep -v '^I ' | diff -u "$EXPECTED" -
    awk '$1 == "I" { name = $5 } /^[LSM] / && $6 != name { print; exit 1 }' trace
}
