#!/usr/bin/env bats
# The records are the accesses of the processor manual, whatever Valgrind makes of the code.

load helpers

@test "a load is recorded though its result is unused" {
    check_accesses 0 accesses/dead_loads.S
}

@test "a constant operand hides no access" {
    check_accesses 0 accesses/constants.S
}

@test "a bit test touches the word that holds the bit, or nothing" {
    check_accesses 0 accesses/bit_tests.S
}

@test "a locked or plain read-modify-write is one M" {
    check_accesses 0 accesses/modifies.S
}

@test "every addressing mode; lea, nop and prefetch touch nothing" {
    check_accesses 0 accesses/addresses.S
}

@test "push, pop, call, ret, enter and leave" {
    check_accesses 0 accesses/stack.S
}

@test "a string instruction is one instruction with a record for each round" {
    check_accesses 0 accesses/strings.S
}

@test "instructions are counted exactly through short circuits and unrolled loops" {
    check_accesses 0 accesses/branches.S
}

@test "a vector operand is one access of its real size" {
    require_cpu avx2 fma
    check_accesses 0 accesses/vectors.S
}

@test "masked moves and gathers give a record for each active lane" {
    require_cpu avx2
    check_accesses 0 accesses/masks.S
}

@test "x87 operands and environments" {
    check_accesses 0 accesses/x87.S
}

@test "a state save or restore is one record" {
    require_cpu avx xsave
    check_accesses 0 accesses/state_saves.S
}
