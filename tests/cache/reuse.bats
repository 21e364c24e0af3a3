#!/usr/bin/env bats
# gleipnir reuse. The expected counts are derived in programs/cache/distances.c.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile gcc -g -O1 cache/distances.c
    gleipnir record -o walks -- ./program
    gleipnir record -o whole --trace-from-start=yes -- /bin/ls /
}

# reuse ARGUMENT...: a CSV table of the marked region.
reuse() {
    expect_status 0 reuse --format=csv "$@" "$BATS_FILE_TMPDIR/walks"
}

cells() {
    support csv_rows stdout "$@"
}

@test "distances by variable and by field" {
    reuse --show=distances
    cells distance,accesses name=ring | assert_lines '0 2100' '99 200' ' 100'
    cells distance,accesses name=split | assert_lines '1001 1' ' 2'
    cells distance,accesses name=column | diff - <(seq -f '%g 1' 0 999 && echo ' 1000')
    reuse --show=distances --by=field
    cells name,accesses distance=1001 | grep -c 'across 1$' | assert_lines 1
}

@test "the curve is exact at any size" {
    reuse --sizes=' 6336, 6400 ,64k'
    cells cache_bytes,misses name=ring | assert_lines '6336 300' '6400 100' '65536 100'
    cells cache_bytes,misses 'name=(total)' | assert_lines '6336 2204' '6400 2003' '65536 1102'
    reuse --sizes=all
    cells cache_bytes,misses name=ring | assert_lines '64 300' '6400 100'
    reuse --limit=1
    cells name cache_bytes=64 | assert_lines '(total)' column
    cells cache_bytes,misses 'name=(total)' | tail -n 2 | assert_lines '32768 1591' '65536 1102'
}

@test "the working set of each window" {
    reuse --show=working-set --window=1200
    # The third window has the column but for 2 lines, and the last 802 of them and both of split.
    cells up_to_access,working_set_bytes,footprint_bytes |
        assert_lines '1200 6400 6400' '2400 6400 6400' '3600 64128 70528' '4403 51456 70528'
}

@test "the curve gives the misses of sim's fully associative cache, for each variable" {
    local geometry size line
    for geometry in 64,64 1088,64 48K,64 4800,48 256,4; do
        size=${geometry%,*} line=${geometry#*,}
        expect_status 0 sim --format=csv --by=variable --D1="$size,full,$line" "$BATS_FILE_TMPDIR/whole"
        cells reads,writes,read_misses,write_misses,name level=D1 |
            awk '$1 + $2 { print $1 + $2, $3 + $4, $5 }' | sort >expected
        expect_status 0 reuse --format=csv --sizes="$size" --line="$line" "$BATS_FILE_TMPDIR/whole"
        cells accesses,misses,name | awk '$3 != "(total)" { print $1, $2, $3 }' | sort | diff expected -
        assert_match '\(stack\)' expected
    done
}

@test "the summary, from a run, a file and text" {
    expect_status 0 reuse -- "$BATS_FILE_TMPDIR/program"
    assert_match '^footprint bytes +70,528$' stdout
    assert_match '^column +distances.c:5 +2,000 +1,488 +1,000 +1,000 +1,000$' stdout
    gleipnir dump -o text "$BATS_FILE_TMPDIR/walks"
    expect_status 0 reuse --format=json text
    assert_equal "$(fact '["accesses"]')" 4403
    assert_equal "$(fact '["groups"][0]["misses_at_32K"]')" 1488
    reuse --by=total --sizes=64K text
    cells trace,misses | assert_lines 'text 1102' "$BATS_FILE_TMPDIR/walks 1102"
}

@test "a trace without names or without data says so" {
    printf '0 1000\n0 2000\n1 1000\n' >din
    expect_status 0 reuse --show=distances --by=variable --format=csv din
    cells distance,accesses 'name=(total)' | assert_lines '1 1' ' 2'
    assert_match 'din names no variables' log
    printf '2 1000\n2 1004\n' >code
    expect_status 0 reuse code
    assert_match 'code has no accesses to data' log
}

@test "bad values are refused" {
    local option
    for option in --line=0 --line=2G --sizes= --sizes=big --window=0 --by=colour --show=all; do
        expect_status 2 reuse "$option" "$BATS_FILE_TMPDIR/walks"
        assert_match "${option%=*}" log
    done
    expect_status 2 reuse --sizes=1000 "$BATS_FILE_TMPDIR/walks"
    assert_match 'nearest.* 1024$' log
}
