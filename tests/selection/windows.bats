#!/usr/bin/env bats
# Windows and other counts of instructions. A plain model cuts each out of the whole trace, which
# single_step.bats compares with the processor.

bats_require_minimum_version 1.5.0
load ../cli/helpers

# in_windows AFTER FOR EVERY: those records of ./whole. 0 is no limit.
in_windows() {
    awk -v after="$1" -v length_="$2" -v every="$3" '
        /^I / { into = count++ - after; if (every && into >= 0) into %= every }
        /^[ILSM] / && into >= 0 && (!length_ || into < length_) { print $1, $2, $3 }' whole
}

trace_whole() {
    trace --trace-instructions=yes --trace-from-start=yes ./program
    mv trace whole
}

# check_window AFTER FOR EVERY
check_window() {
    local options=(--trace-after="$1")
    (($2 == 0)) || options+=(--trace-for="$2")
    (($3 == 0)) || options+=(--trace-every="$3")
    trace --trace-instructions=yes "${options[@]}" ./program
    in_windows "$@" >expected
    [[ -s expected ]] || fail "the window $* is empty"
    grep '^[ILSM] ' trace | cut -d ' ' -f 1-3 | diff expected - >difference ||
        fail "window $*: $(head difference)"
}

compile_workload() {
    compile_bare gcc -g "$@" workload.c -ffreestanding -fno-pie -fno-stack-protector
}

@test "random windows hold exactly their instructions" {
    compile_workload -Os
    trace_whole
    local total
    total=$(grep -c '^I ' whole)
    RANDOM=5
    for _ in 1 2 3 4; do
        check_window $((RANDOM % total)) $((RANDOM % 300 + 1)) 0
        check_window $((RANDOM % 500)) $((RANDOM % 40 + 1)) $((RANDOM % 200 + 40))
    done
    check_window 0 1 0
    check_window $((total - 1)) 0 0
    check_window 3 7 7
}

@test "rep, atomics and handled faults count as the trace counts them" {
    local source
    for source in accesses/strings.S accesses/modifies.S faults/retry.S; do
        compile_bare gcc "$source"
        trace_whole
        check_window 1 1 2
        check_window $(($(grep -c '^I ' whole) - 4)) 2 0
    done
}

@test "a window counts from the loader's first instruction, and has the same names" {
    compile gcc -g long_run.c
    run_tool --trace-from-start=yes --out-format=binary --gleipnir-out-file=whole ./program
    gleipnir dump --from=20M --to=20003K --kind=L,S,M whole | grep '^[LSM] ' >expected
    trace --trace-after=20M --trace-for=3k ./program
    grep '^[LSM] ' trace | cmp expected -
    assert_match ' cells\[' expected
    assert_match '^X END [0-9]+ at 3000$' trace
}

@test "a window past the end says how long the program is" {
    compile_workload -O1
    trace_whole
    trace --trace-after=1G ./program
    tr -d , <log >plain
    assert_match "The program ran $(grep -c '^I ' whole) instructions" plain
}

@test "--abort-at ends a whole trace after exactly so many traced instructions" {
    compile_workload -O2
    trace_whole
    trace --trace-instructions=yes --trace-after=100 --abort-at=1K ./program
    grep '^[ILSM] ' trace | cut -d ' ' -f 1-3 | diff <(in_windows 100 1000 0) -
    assert_messages 1 'as --abort-at asks'
}

@test "--flush-at writes the counts so far, in text and binary" {
    compile_workload -O1
    record_both 0 --trace-instructions=yes --flush-at=777 --track-pages
    validate text
    awk '/^[ILSM] / { count[$1]++ }
        /^[LSM] / { page = substr($2, 1, length($2) - 3); pages += !seen[page]++ }
        $2 == "COUNTERS" { print $0 == "X COUNTERS " count["L"] + 0 " " count["S"] + 0 " " count["M"] + 0 " at " count["I"] }
        $2 == "PAGES" { print $3 == pages }' text | sort -u | assert_lines 1
    sed -n 's/^X COUNTERS .* at //p' text | head -n 3 | assert_lines 777 1554 2331
    gleipnir dump --trace-instructions=yes binary | assert_trace text
}

@test "bad counts are refused" {
    local option
    for option in --trace-after=-1 --trace-after=1.5M --trace-for=0 --abort-at= --flush-at=1T \
        --trace-after=99999999999999999999 --stack-offset=8 --trace-every=5 '--trace-fn=a,'; do
        run ! run_tool "$option" /bin/true
        assert_match "${option%%=*}" log
    done
}

@test "counters take in masked lanes, accesses across pages and a block that faults" {
    require_cpu avx
    cat >pages.S <<'END'
        .globl _start
_start: lea area(%rip), %rbx
        vmovups mask(%rip), %xmm0           # a load, on the page of the mask
        mov $2, %ecx
1:      mov 0xffc(%rbx), %rax               # pages 0 and 1 of the round's eight
        mov %rax, 0x3000(%rbx)              # 3
        incl 0x3ffc(%rbx)                   # 3 again
        vmaskmovps %xmm1, %xmm0, 0x5ff8(%rbx) # two lanes on 5; those on 6 are off
        add $0x8000, %rbx
        dec %ecx
        jnz 1b
        mov (%rbx), %rax                    # one more page
        mov 0, %rax
        .data
mask:   .long -1, -1, 0, 0
        .bss
        .balign 4096
area:   .skip 0x11000
END
    compile_bare gcc pages.S
    trace_with_status 139 --flush-at=1M --track-pages ./program
    sed -nE 's/^X ((COUNTERS|PAGES) .*) at .*/\1/p' trace | assert_lines 'COUNTERS 4 6 2' 'PAGES 10'
}
