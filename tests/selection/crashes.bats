#!/usr/bin/env bats
# What is said of a fault that ends the program.

load ../cli/helpers

# crash WAY STATUS OPTION...: the message has the line whose comment names the way.
crash() {
    trace_with_status "$2" "${@:3}" ./program "$1"
    assert_messages 1 "(fault is in|called from) main at [^ ]*crash\.c:$(grep -n "// $1$" \
        "$PROGRAMS/selection/crash.c" | cut -d : -f 1)\."
}

@test "a fault gives its source line and the nearest variable, traced or not" {
    compile gcc -g selection/crash.c
    local start
    for start in --trace-from-start={auto,no}; do
        crash constant 139 "$start"
        assert_messages 1 'is at offset 8 of constants \(16 bytes'
        crash mapping 139 "$start"
        assert_messages 1 'is 24 bytes past the end of the block crash_c_[0-9]+ '
    done
    crash local 139
    assert_messages 1 'bytes past the end of (local|list|pages) '
    crash null 139
    assert_messages 1 'the address 0x8 comes from a null pointer, list'
    crash string 139
    crash division 136
}
