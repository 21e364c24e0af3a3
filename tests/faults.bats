#!/usr/bin/env bats
# After a fault the trace has every completed access: not the faulting one, and none after it.

load helpers

# check_fault SIGNAL PROGRAM: first the signal ends the program, then a handler catches it.
check_fault() {
    local number
    number=$(kill -l "$1")
    check_accesses $((128 + number)) "faults/$2"
    check_accesses 0 -DCAUGHT="$number" "faults/$2"
}

@test "a load faults" {
    check_fault SEGV load.S
}

@test "a store faults" {
    check_fault SEGV store.S
}

@test "a modify of read-only memory faults" {
    check_fault SEGV modify.S
}

@test "a load faults though its result is unused" {
    check_fault SEGV dead_load.S
}

@test "a misaligned movaps faults" {
    check_fault SEGV misaligned.S
}

@test "a division by zero" {
    check_fault FPE divide.S
    check_fault FPE lone_divide.S
}

@test "ud2" {
    check_fault ILL illegal.S
}

@test "a fault in a late round of a tight loop" {
    check_fault SEGV loop.S
}

@test "a fault in a late round of a string instruction" {
    check_fault SEGV string.S
}

@test "an access that runs again after its handler is recorded once" {
    check_accesses 0 faults/retry.S
}
