#!/usr/bin/env bats
# The options that describe caches. unit/cache_plan_test.c has the rules one by one.

load helpers

# sim STATUS ARGUMENT...: on ten rounds over three lines, which lie 4 KiB apart.
sim() {
    local round
    for round in {1..10}; do
        printf '0 %x\n' 0x1000 0x2000 $((0x3000 + round))
    done >trace
    expect_status "$1" sim --format=csv --by=total "${@:2}" trace
}

cells() {
    support csv_rows stdout "$@"
}

@test "each option sets its own cache" {
    sim 0
    cells level | assert_lines I1 D1 L2 LL DTLB STLB
    sim 0 --L1=128,full,64 --d2=' 4 KiB, 2, 64, Write Through' --L3=192,3,64 --D4=1K,1,64 \
        --l5=1K,1,64 --D6=1K,1,64 --LL=1K,1,64 --ITLB=1,1,4K --stlb=4,full,16K
    cells level,read_misses | assert_lines 'L1 30' 'D2 30' 'L3 3' 'D4 3' 'L5 3' 'D6 3' 'LL 3' \
        'ITLB 0' 'STLB 1'
}

@test "repeated options give every combination" {
    sim 0 --D1=8K,2,64 --D1=16K,4,64 --LL=4K,1,64 --LL=12K,1,64
    cells read_misses level=D1 | assert_lines 30 30 3 3
    cells read_misses level=LL | assert_lines 30 3 3 3
}

@test "the seed decides random replacement" {
    local seed
    for seed in 1 1 2 3 4 5; do
        sim 0 --D1=128,2,64,random --seed=$seed
        cells read_misses level=D1
    done >misses
    assert_equal "$(head -n 2 misses | uniq | wc -l)" 1
    (($(sort -u misses | wc -l) > 1))
}

@test "the host's caches are those of sysfs" {
    local folder=/sys/devices/system/cpu/cpu0/cache
    [[ -r $folder/index0/ways_of_associativity ]] || skip "this machine describes no caches"
    sim 0 --cache=HOST
    assert_equal "$(cells level | wc -l)" "$(cat $folder/index*/level | wc -l)"
}

@test "impossible, huge and too many caches are refused" {
    sim 2 --D1=32K,12,64
    assert_match 'D1: .*nearest valid geometry is 33024,12,64$' log
    sim 2 --D1=32K,8,64,mru
    assert_match "--D1=32K,8,64,mru: 'mru' is not one of lru," log
    sim 2 --LL=1T,16,64
    assert_match 'limit of 67108864 lines' log
    sim 2 --L2=1G,16,64
    assert_match 'each private one on 64 cores' log
    sim 2 --LL=4G,{1,2,4,8,16},64
    assert_match 'lines in all' log
    sim 2 --D1={1..9}K,1,64 --LL={1..8}M,1,64
    assert_match 'more than 64 combinations' log
}
