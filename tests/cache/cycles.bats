#!/usr/bin/env bats
# The estimate of cycles: loops whose time follows from arithmetic, and pairs with a known winner.

load helpers

TOP=$BATS_TEST_DIRNAME/../..

# per_round PART LEAST MOST [OPTION...]: the cycles of each of the 20,000 rounds, in hundredths.
per_round() {
    local cycles
    expect_status 0 sim --show=cycles --format=csv --D1=32K,8,64 "${@:4}" trace
    cycles=$(($(support csv_rows stdout estimated_cycles "part=$1") / 200))
    ((cycles >= $2 && cycles <= $3)) || fail "$1: $cycles hundredths, not $2 to $3"
}

record_loop() {
    compile_bare gcc -g "-D$1" cache/timing.S
    gleipnir record -o trace -- ./program 2>log
}

# cycles_of SIZE GCC-ARGUMENT...
cycles_of() {
    compile gcc -g -O2 -pthread "${@:2}"
    expect_status 0 sim --show=cycles --format=csv -- ./program "$1"
    support csv_rows stdout estimated_cycles part=total
}

@test "the width, and chains through registers and memory" {
    record_loop INDEPENDENT # eight instructions
    per_round total 200 203
    per_round total 400 403 --processor=width=2
    record_loop CHAIN # two multiplications of 3 cycles, in four instructions
    per_round total 600 603
    per_round dependences 498 502
    record_loop THROUGH_MEMORY # a load and an addition
    per_round total 500 504
    per_round total 1000 1004 '--processor= L1 = 9'
}

@test "independent misses overlap as far as the buffers and the window allow" {
    record_loop SCATTERED
    per_round total 1560 1575 # 250 / 16
    per_round total 12500 12520 --processor=buffers=2
    # Rounds of six instructions: the window holds 10 or 11, and up to one and a half more.
    per_round total 2000 2500 --processor=window=64
}

@test "dependent misses do not, even through a hit on a line that is on its way" {
    local loop
    for loop in DEPENDENT SAME_LINE; do
        record_loop $loop # an addition, then 250 cycles in place of a hit's 4
        per_round total 25090 25110
        per_round 'LL misses' 24490 24610 # with hits, the scrambling would take 6 in place of those 5
    done
    per_round total 10090 10110 --processor=memory=100
    expect_status 0 sim --cpi --D1=32K,8,64 --format=csv trace
    local stalls
    stalls=$(support csv_rows stdout stall_cycles level=LL | head -n 1)
    ((stalls / 20000 >= 244 && stalls / 20000 <= 246)) || fail "the first row has $stalls"
}

@test "a stream costs bandwidth, unless there is no prefetcher" {
    record_loop STREAM
    per_round total 1550 1600 # 250 / 16
    per_round total 25090 25110 --processor=prefetch=0
}

@test "a pattern of branches is learnt, and a coin is not" {
    record_loop PATTERN
    per_round mispredictions 0 2
    record_loop COIN
    expect_status 0 sim --cpi --format=json trace
    assert_equal "$(fact '["estimate"]["branches"]')" 40000
    local wrong
    wrong=$(fact '["estimate"]["mispredictions"]')
    ((wrong > 9500 && wrong < 10500)) || fail "$wrong of 20,000 tosses"
    per_round mispredictions 4700 5300 --processor=mispredict=100
}

@test "the slower of each pair has more cycles" {
    local pair slow fast size
    for pair in 'columns rows 1' 'list array 8' 'shuffled sorted 2'; do
        read -r slow fast size <<<"$pair"
        slow=$(cycles_of "$size" "-DKERNEL=$slow" "$TOP/bench/programs/pairs.c")
        fast=$(cycles_of "$size" "-DKERNEL=$fast" "$TOP/bench/programs/pairs.c")
        ((slow > fast)) || fail "$pair: $slow and $fast"
    done
    for pair in 'loop 2' 'pad 2' 'realign 20' 'reorder 50' 'separate 50000' 'soa 4' 'split 200000'; do
        slow=$(cycles_of "${pair#* }" "$TOP/examples/advice/${pair% *}.c")
        fast=$(cycles_of "${pair#* }" -DADVISED "$TOP/examples/advice/${pair% *}.c")
        ((slow > fast)) || fail "$pair: $slow and $fast"
    done
}

@test "on several cores, the rows add up to the stack, and the misses stay as they were" {
    compile gcc -g -O2 -pthread "$TOP/examples/advice/separate.c"
    gleipnir record -o trace -- ./program 50000
    expect_status 0 sim --by=variable --format=csv trace
    support csv_rows stdout level,name,reads,writes,read_misses,write_misses | sort >plain
    expect_status 0 sim --cpi --by=variable --format=csv trace
    support csv_rows stdout level,name,reads,writes,read_misses,write_misses | sort | cmp - plain
    support csv_rows stdout name level=L2 | head -n 1 | assert_lines traffic
    local rows
    rows=$(($(support csv_rows stdout stall_cycles level=L2 | paste -sd +)))
    expect_status 0 sim --show=cycles --format=csv trace
    support csv_rows stdout estimated_cycles 'part=L2 misses' | assert_lines "$rows"
    expect_status 0 sim --cpi trace
    assert_match '^An estimate' stdout
    assert_match 'summed over the cores' stdout
}

@test "what it cannot estimate" {
    echo '2 1000' >din
    expect_status 1 sim --cpi din
    assert_match 'lacks the bytes of its instructions' log
    [[ ! -s stdout ]]
    local setting
    for setting in width=0 width height=3 l2=300 window=1e9; do
        expect_status 2 sim --processor=$setting din
    done
}
