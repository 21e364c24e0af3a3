#!/usr/bin/env bats
# gleipnir dinero. Counts are derived in comments, or are what Dinero IV version 8 prints.

load helpers

SMALL=(-l1-usize 64 -l1-ubsize 16)

# mixed [ORDERS]: 5000 records of extended din from Park and Miller's generator, with the first
# ORDERS of the letters c and v among them.
mixed() {
    awk -v orders="${1:-0}" '
        function draw(limit) { state = state * 16807 % 2147483647; return state % limit }
        BEGIN {
            state = 1
            for (n = 0; n < 5000; n++) {
                type = substr("rrrwwiiim", 1 + draw(9), 1)
                at[type] = draw(4) ? at[type] + 4 : draw(6000)
                size = 2 ^ draw(5)
                if (orders && !draw(100)) {
                    printf "%s %x %x\n", substr("cv", 1 + draw(orders), 1), at[type], draw(4)
                    continue
                }
                printf "%s %x %x\n", type, at[type], size
            }
        }'
}

# totals [LABELS]: the first number of each row whose label matches, on one line.
totals() {
    grep -E "^ +(${1:-Demand Fetches|.* Misses|.* misses|Multi|Bytes})" stdout |
        sed -E 's/^[^0-9]+([0-9]+).*/\1/' | xargs
}

# assert_counts FLAGS COUNTS...: for the file `records`.
assert_counts() {
    local flags
    read -rd '' -a flags <<<"$1" || true
    expect_status 0 dinero "${flags[@]}" <records
    assert_equal "$(totals)" "${*:2}" "$1"
}

@test "the table has Dinero IV's layout" {
    # Blocks 0, 4 and 0 meet in one set; the last read reaches into block 1.
    printf 'r 0 4\nw 40 4\ni 20 4\nr e 4\n' >records
    expect_status 0 dinero "${SMALL[@]}" <records
    sed -n '/^---Simulation complete/,$p' stdout | tr '\t' '|' | assert_lines \
        '---Simulation complete.' \
        'l1-ucache' \
        ' Metrics||      Total|      Instrn|       Data|       Read|      Write|       Misc' \
        ' -----------------|      ------|      ------|      ------|      ------|      ------|      ------' \
        ' Demand Fetches||           5|           1|           4|           3|           1|           0' \
        '  Fraction of total|      1.0000|      0.2000|      0.8000|      0.6000|      0.2000|      0.0000' \
        '' \
        ' Demand Misses||           5|           1|           4|           3|           1|           0' \
        '  Demand miss rate|      1.0000|      1.0000|      1.0000|      1.0000|      1.0000|      0.0000' \
        '' \
        ' Multi-block refs                 1' \
        ' Bytes From Memory|          80' \
        ' ( / Demand Fetches)|     16.0000' \
        ' Bytes To Memory|          16' \
        ' ( / Demand Writes)|     16.0000' \
        ' Total Bytes r/w Mem|          96' \
        ' ( / Demand Fetches)|     19.2000' \
        '' \
        '---Execution complete.'
}

@test "replacement and write policies count as Dinero IV's" {
    mixed >records
    assert_counts '-l1-isize 512 -l1-ibsize 16 -l1-dsize 1536 -l1-dbsize 32 -l1-dassoc 24
        -l2-usize 2k -l2-ubsize 64 -l2-uassoc 2' \
        2226 841 540 13456 0 3880 1032 566 33024 12544 2265 1224 0 78336 19584
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-urepl f -l1-uwalloc n -l1-uccc' \
        5826 2405 190 2122 93 826 43232 8313
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-urepl p -l1-uwback n
        -l1-uwalloc f -l1-usbsize 4 -l2-usize 2k -l2-ubsize 64 -l2-uassoc 2' \
        5826 3825 2289 826 25544 6685 4009 1099 0 70336 20032
}

@test "prefetches, sub-blocks and classes count as Dinero IV's" {
    mixed >records
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-usbsize 8 -l1-ufetch a
        -l1-upfdist 2' \
        5826 2128 1946 4074 1291 611 1902 826 42088 6992
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-usbsize 8 -l1-ufetch m
        -l1-upfdist 2' \
        5826 2458 1199 3657 1374 447 1821 826 41056 6992
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-usbsize 8 -l1-ufetch t
        -l1-upfdist 2 -l1-uccc' \
        5826 2420 417 1965 38 1341 244 1074 23 3761 1365 137 1183 45 458 53 393 12 1823 826 \
        41656 6992
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-usbsize 8 -l1-ufetch l
        -l1-upfdist 2' \
        5826 2550 982 3532 1685 0 1685 826 39600 6992
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-usbsize 8 -l1-ufetch s
        -l1-upfdist 2' \
        5826 2508 1604 4112 1685 0 1685 826 44120 6992
}

@test "orders, counts and triggers act as in Dinero IV" {
    mixed 2 >records
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l1-uccc -l1-usbsize 8 -l2-usize 2k
        -l2-ubsize 64 -l2-uassoc 2' \
        5730 2907 2225 649 33 1716 1039 631 46 772 37104 6464 3241 1341 0 85824 17984
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -l2-usize 2k -l2-ubsize 64
        -l2-uassoc 2 -skipcount 100 -flushcount 300 -maxcount 2k -stat-interval 1500' \
        1708 557 220 17824 4192 688 441 0 28224 6272 2339 767 309 24544 5472 938 610 0 39040 \
        8128
    assert_counts '-l1-usize 1k -l1-ubsize 32 -l1-uassoc 4 -on-trigger 3b6 -off-trigger 0x8a9' \
        2304 712 319 22784 5312
    assert_counts '-l1-isize 1k -l1-ibsize 32 -l1-dsize 512 -l1-dbsize 32 -stat-idcombine' \
        5730 2028 772 64896 15168
}

@test "din, extended din and binary records give the same counts" {
    # The write hits, and its block is copied back, discarded and missed again.
    printf '0 12\n1 10\n4 10\n5 10\n0 10\n' >d
    printf 'R 0x10 4\r\nw 10 4 a comment\r\n\r\nc 10 4\r\nv 10 4\r\nr 10 4\r\n' >D
    printf '\x10\0\0\0\4\0%b\0' '\0' '\01' '\04' '\05' '\0' | gzip >b
    for format in d D b; do
        expect_status 0 dinero "${SMALL[@]}" -informat $format $format
        assert_equal "$(totals)" '3 2 0 32 16' $format
    done
}

@test "damaged input is reported, and the rest is counted" {
    printf 'r 0 4\nr 0 4\nr zz 4\nr 0 4\n' >records
    expect_status 1 dinero "${SMALL[@]}" records
    assert_equal "$(totals 'Demand Fetches')" 3
    assert_match 'records.*3' log
    printf '\0\0\0\0\4\0\0\0\1' >short
    expect_status 1 dinero "${SMALL[@]}" -informat b short
    assert_match 'short, byte 8: it ends within a record' log
    expect_status 1 dinero "${SMALL[@]}" -informat b records
    assert_match 'records, byte 0: .*leave out -informat b' log
}

@test "variables add up to the totals, and an export counts the same" {
    compile gcc -g -O1 cache/distances.c
    gleipnir record -o walks -- ./program
    flags=(-l1-dsize 1k -l1-dbsize 32 -l2-usize 8k -l2-ubsize 64)
    expect_status 0 dinero "${flags[@]}" -variables 2 walks
    assert_match '^l1-dcache +column ' stdout
    assert_match '^l2-ucache +\(others\) ' stdout
    sums=$(tr -d , <stdout | awk '/^l.-.cache +[^ ]/ { f[$1] += $(NF - 2); m[$1] += $(NF - 1) }
        END { print f["l1-dcache"], m["l1-dcache"], f["l2-ucache"], m["l2-ucache"] }')
    assert_equal "$(totals Demand.[FM])" "$sums"
    gleipnir export --format=xdin --trace-instructions=yes walks | expect_status 0 dinero "${flags[@]}"
    assert_equal "$(totals Demand.[FM])" "$sums"
    assert_count 0 variable stdout
}

@test "bad flags are refused with the remedy" {
    while IFS='|' read -r words message; do
        read -ra flags <<<"$words"
        expect_status 2 dinero "${SMALL[@]}" "${flags[@]}" </dev/null
        assert_match "$message" log
    done <<'END'
-l1-uassoc 3|nearest valid geometry is 48,3,16
-l1-usize 4000g|more than the limit
-l1-ubsize 24|power of two, such as 16
-l1-usize 8kb|such as 64 or 32k, not '8kb'
-l1-urepl x|letters lfpr
-l1-uassoc|needs a value
-l1-upfabort 5|needs a -l1-ufetch
-l1-ufetch s -l1-upfdist 2|at most 1
-l2-usize 1k|needs a size and a block size
-l3-usize 1k -l3-ubsize 16|level 2 has none
-l2-dsize 1k -l2-dbsize 16|below the unified l1-ucache
-l6-usize 1k|levels 1 to 5
-informat p|pixie
-custom fast|leave it out
END
}

@test "random flags and bytes end in a result or a message" {
    words=(-l1-u{size,bsize,sbsize,assoc,repl,fetch,pfdist,pfabort,walloc} -flushcount -on-trigger)
    values=(0 1 2 3 64 1k 1m 4g 99999999999999999999 '' f r p s n)
    RANDOM=1
    for _ in {1..60}; do
        flags=() bytes=
        for _ in 1 2; do
            flags+=("${words[RANDOM % ${#words[@]}]}" "${values[RANDOM % ${#values[@]}]}")
        done
        for _ in {1..64}; do
            bytes+="\\0$((RANDOM % 6))"
        done
        status=0
        printf %b "$bytes" |
            gleipnir dinero "${SMALL[@]}" -l1-uccc -informat b "${flags[@]}" >stdout 2>log || status=$?
        ((status <= 2)) || fail "status $status for ${flags[*]}"
        ((status == 0)) || assert_match '^gleipnir: ' log
    done
}
