#!/usr/bin/env bats
# What options and markers add to a trace, and where it goes.

bats_require_minimum_version 1.5.0
load ../cli/helpers

@test "--trace-values appends what each access read or left" {
    compile gcc -g -O1 selection/values.c
    trace_values() { run_tool --gleipnir-out-file=trace "$@" ./program; }
    trace_values --trace-values=yes
    sed -nE 's/^([LSM]) .* GS data\.([a-z]+)[^ ]* /\1 \2 /p' trace | assert_lines 'S byte [0xfe]' \
        'S word [0x1234]' 'M word [0x1235]' 'L word [0x1235]' 'S wide [0x1235]' \
        'S vector [0xabc0000000000000007]' 'S pages [0x0]' 'S pages [0x0]'
    expect_status 0 info trace
}

@test "--trace-values changes nothing else in a line" {
    compile_bare gcc -g -O2 workload.c -ffreestanding -fno-pie -fno-stack-protector
    trace --trace-instructions=yes ./program
    run_tool --trace-instructions=yes --trace-values --gleipnir-out-file=values ./program
    assert_count "$(grep -c '^[LSM] ' trace)" ' \[0x[0-9a-f]+\]$' values
    sed -E 's/ \[0x[0-9a-f]+\]$//' values | assert_trace trace
}

@test "--map-phys gives the address that the program finds in its own page map" {
    compile gcc -g -O1 selection/values.c
    [[ $(./program) ]] || skip "the kernel hides frame numbers here"
    run_tool --map-phys --gleipnir-out-file=trace ./program
    assert_count 3 "^[LSM] [0-9a-f]+ $(cat stdout) 4 1 G main GS data.word$" trace
    assert_count "$(grep -c '^[LSM] ' trace)" '^[LSM] [0-9a-f]+ [0-9a-f]{16} ' trace
    expect_status 0 info trace
}

@test "--map-phys stops with the reason when frame numbers are hidden" {
    compile gcc -g -O1 selection/values.c
    local without=()
    [[ ! $(./program) ]] || without=(setpriv --bounding-set=-sys_admin --inh-caps=-sys_admin)
    run -1 "${without[@]}" "$VALGRIND" --tool=gleipnir --map-phys=yes --log-file=log \
        --gleipnir-out-file=trace ./program
    assert_messages 1 'CAP_SYS_ADMIN|cannot open /proc/[0-9]+/pagemap'
    [[ ! -s trace ]]
}

@test "a binary trace refuses values" {
    run ! run_tool --out-format=binary --trace-values /bin/true
    assert_match 'write a text trace' log
}

@test "GL_RENAME_TRACE moves the trace, and a later child follows" {
    compile gcc -g selection/rename.c
    run_tool ./program 'rank 3'
    local parent child
    parent=$(grep -l '^X FORK' rank*)
    child="rank 3.$(sed -nE 's/^X FORK ([0-9]+) .*/\1/p' "$parent")"
    assert_equal "$parent" "rank 3.$(pid_of "$parent")"
    validate "$parent" "$child"
    assert_count 2 ' GV (before|after)$' "$parent"
    assert_count 1 ' GV (before|after)$' "$child"
    run ! ls gleipnir.out.*
}

@test "a rename that fails keeps the trace" {
    compile gcc -g selection/rename.c
    trace ./program missing/name
    assert_messages 1 'cannot rename the trace to missing/name\.[0-9]+: No such file'
}

@test "a binary trace has switches, exits, joins, wake-ups, system calls and signals" {
    compile gcc -g -pthread selection/waits.c
    run_tool --out-format=binary --gleipnir-out-file=binary ./program
    gleipnir dump --all-events binary >all
    sed -nE 's/ at [0-9]+$//p' all | grep -E " (WAKE|WOKEN) $(cat stdout)|EXIT|JOIN|SIGNAL" | uniq |
        assert_lines "X "{'1 WAKE','2 WOKEN'}" $(cat stdout)" 'X 2 EXIT' 'X 1 JOIN 2' 'X 3 EXIT' \
            'X 1 JOIN 3' 'X 1 SIGNAL 10' 'X 1 SIGNAL_RETURN 10' 'X 1 EXIT'
    assert_count 1 '^X 2 SYSCALL 202 ' all # futex
    assert_count 1 '^X 3 SYSCALL 186 ' all # gettid
    # Every access is of the thread that the last switch named, and time goes forward.
    awk '$3 == "SWITCH" { thread = $2; print ($5 > time); time = $5 }
        /^[LSM] / { print $4 == thread }' all | sort -u | assert_lines 1
}
