#!/usr/bin/env bats
# Threads, signals, deep recursion and generated code.

load helpers

# check_both_formats COMMAND...: the names are those that the program reported.
check_both_formats() {
    trace "$@"
    check_names
    check_binary_names "$@"
}

@test "threads are numbered from 1 in order of creation, and have their own locals" {
    compile gcc -g -pthread names/threads.c names/report.c
    trace ./program
    grep THREAD_CREATE trace | assert_lines 'X THREAD_CREATE '{0:1,1:2,1:3,1:4,4:5}
    awk '$8 ~ /^slots\[/ { print $4, $8 }' trace |
        assert_lines '2 slots[2]' '3 slots[3]' '4 slots[4]' '5 slots[5]' '1 slots[1]'
    check_names
}

@test "threads name each other's locals, though slots and stacks are used again" {
    compile gcc -g -pthread processes/shared_stacks.c names/report.c
    check_both_formats ./program
    awk '$1 == "L" && $8 == "in_main[2]" { print $4 }' trace | assert_lines 2 3 4 5
    check_both_formats ./program static
}

@test "200 threads each have their own records" {
    compile gcc -g -O1 -pthread processes/many_threads.c
    local format
    for format in "${FORMATS[@]}"; do
        run_in "$format" 0 ./program
        gleipnir dump trace | awk '$1 ~ /[SM]/ && $8 ~ /^tallies/ { print $4, $8 }' | sort -n |
            uniq -c | awk '{ print $1, $2, $3 }' >actual
        seq 2 201 | sed 's/.*/100 & tallies[&]/' | diff - actual
    done
}

@test "a second thread outlives the first, overflows its stack, execs or forks" {
    compile gcc -g -pthread processes/thread_lives.c
    local format ending
    for format in "${FORMATS[@]}"; do
        for ending in outlive:0 overflow:139 exec:8 fork:0; do
            run_in "$format" "${ending#*:}" ./program "${ending%:*}"
            assert_whole trace*
            steps_of trace | assert_lines 0+10
        done
        gleipnir dump trace.* | awk '$8 ~ /^steps/ { print $4 }' | uniq -c | awk '{ print $1, $2 }' |
            assert_lines '10 2' '5 1'
    done
}

@test "nested handlers on the same stack" {
    compile gcc -g processes/signals.c names/report.c
    check_both_formats ./program same
}

@test "nested handlers on an alternate stack, wherever it lies" {
    compile gcc -g processes/signals.c names/report.c
    local place
    for place in static heap local; do
        check_both_formats ./program $place
    done
}

@test "signals that come at any time lose and double nothing" {
    compile gcc -g -O1 processes/timer.c
    local format count ticks
    for format in "${FORMATS[@]}"; do
        run_in "$format" 0 ./program
        read -r count ticks <stdout
        steps_of trace | assert_lines "0+$count"
        assert_equal "$(gleipnir dump trace | grep -c '^[SM] .* tick GV ticks$')" "$ticks"
    done
}

# The reports of deep.c, without the millions of records that would keep check_names busy.
check_deep_names() {
    gleipnir dump trace | LC_ALL=C awk '$6 != "descend" { print >"short" }
        $1 == "S" && $8 == "level" { count++ } END { print count + 0 }' >frames
    check_names short
}

@test "recursion a million frames deep" {
    compile gcc -g processes/deep.c names/report.c
    local format
    for format in "${FORMATS[@]}"; do
        run_in "$format" 0 --main-stacksize=64000000 ./program 1000000 1
        check_deep_names
        assert_lines 1000000 <frames
    done
}

@test "tracing starts a million frames deep" {
    compile gcc -g processes/deep.c names/report.c
    run_in binary 0 --main-stacksize=64000000 ./program 1000000 1 late
    check_deep_names
}

# A checkpoint has three bytes or more for each frame, and a chunk 64 instructions for each byte.
@test "a deep stack is not stored again every 16M instructions" {
    compile gcc -g processes/deep.c names/report.c
    run_in binary 0 --main-stacksize=64000000 ./program 1000000 20
    local sections
    sections=$(LC_ALL=C grep -ao GLsect trace | wc -l)
    ((sections <= 4 + 2 + 20 * 20 / (3 * 64))) || fail "$sections sections"
    gleipnir dump --from=400M trace | grep -oE 'at_bottom LV (in_main|level)$' |
        assert_lines 'at_bottom LV '{in_main,level}
}

@test "generated code that is replaced at the same address" {
    compile gcc -g processes/generated.c
    local how format
    for how in rewrite protect remap; do
        for format in "${FORMATS[@]}"; do
            run_in "$format" 0 ./program $how
            gleipnir dump trace | awk '$8 ~ /^(cells|in_main)/ { print $1, $3, $6, $8 }' |
                assert_lines {'S 4 ??? cells[1]','L 4 ??? cells[2]','M 1 ??? cells[3]'} \
                    {'S 4 ??? in_main[1]','L 4 ??? in_main[2]','M 1 ??? in_main[3]'}
        done
    done
}
