#!/usr/bin/env bats
# The trace is what the processor does when it runs the same program one instruction at a time.

load helpers

setup_file() {
    compile gcc -O1 single_step.c -lZydis -o "$BATS_FILE_TMPDIR/single_step"
}

# compare_with_processor COMPILER ARGUMENT...
compare_with_processor() {
    local result=0
    compile_bare "$@" -ffreestanding -fno-pie -fno-stack-protector
    "$BATS_FILE_TMPDIR/single_step" ./program >processor || result=$?
    ((result != 77)) || skip "ptrace is not permitted here"
    assert_equal "$result" 0 "exit status of single_step"

    trace --trace-instructions=yes ./program
    grep '^[ILSM] ' trace | cut -d ' ' -f 1-3 >traced
    diff -U1 processor traced >difference || fail "$(head -n 60 difference)"
}

@test "the memory forms of integer, x87, MMX, SSE and AVX instructions" {
    require_cpu avx2 fma bmi2 movbe aes pclmulqdq
    compare_with_processor gcc operand_forms.S
}

@test "code from gcc -O0" {
    compare_with_processor gcc -O0 workload.c
}

@test "code from gcc -Os" {
    compare_with_processor gcc -Os workload.c
}

@test "code from clang -O2" {
    compare_with_processor clang -O2 workload.c
}

@test "vectorised code from gcc -O3" {
    require_cpu avx2 fma bmi2
    compare_with_processor gcc -O3 -march=x86-64-v3 workload.c
}
