#!/usr/bin/env bats
# The tables of gleipnir sim. The expected counts are derived in programs/cache/walks.c.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile gcc -g -O1 cache/walks.c
    gleipnir record -o walks -- ./program
    gleipnir record -o whole --trace-from-start=yes -- ./program
}

# sim ARGUMENT...: a CSV table of the marked region.
sim() {
    expect_status 0 sim --format=csv "$@" "$BATS_FILE_TMPDIR/walks"
}

cells() {
    support csv_rows stdout "$@"
}

@test "misses by variable, field, type, function and line" {
    local line counts=reads,writes,read_misses,write_misses
    line=$(grep -n 'line: key' "$PROGRAMS/cache/walks.c" | cut -d: -f1)
    sim --by=variable
    cells $counts level=D1 name=records | assert_lines '6144 6144 6144 0'
    cells $counts level=L2 name=records | assert_lines '6144 0 2048 0'
    cells $counts level=DTLB name=records | assert_lines '6144 6144 32 0'
    cells worst_line level=D1 name=records | assert_lines "$PROGRAMS/cache/walks.c:$line"
    sim --by=field
    cells $counts level=D1 name=record.key | assert_lines '6144 0 6144 0'
    cells $counts level=D1 name=record.value | assert_lines '0 6144 0 0'
    sim --by=type
    cells $counts level=D1 name=record | assert_lines '6144 6144 6144 0'
    sim --by=function,variable
    cells $counts level=D1 name=collide variable=ways | assert_lines '800 0 800 0'
    sim --by=line
    cells $counts level=D1 "name=walks.c:$line" | assert_lines '6144 0 6144 0'
}

@test "misses by call path" {
    sim --by=variable,path
    cells path,read_misses level=D1 name=records | sed 's/.*main/main/' |
        assert_lines 'main > scan_twice > scan 4096' 'main > scan 2048'
}

@test "causes, and the use of lines" {
    sim --by=variable --causes --line-use
    cells compulsory,capacity,conflict,percent_of_line_used level=D1 name=records |
        assert_lines '2048 4096 0 25.0'
    cells compulsory,capacity,conflict level=D1 name=ways | assert_lines '8 0 792'
}

@test "who evicts whom, and in which set" {
    sim --show=conflicts
    cells evictor,victim,conflict_misses | sort | assert_lines 'ninth ways 99' 'ways ninth 99' 'ways ways 693'
    sim --show=evictions
    cells evictions evictor=ninth victim=ways | assert_lines 100
    sim --show=sets
    cells set,accesses,misses name=ways | assert_lines '5 800 800'
    cells accesses,misses name=records | sort -u | assert_lines '192 96'
}

@test "several configurations in one pass, a 12-way cache among them" {
    sim --by=variable --D1=32768,8,64 --D1=49152,12,64
    cells read_misses level=D1 name=ways | assert_lines 800 8
}

@test "the rows of every table add up to the totals, and those to the trace's counts" {
    # shellcheck disable=SC2016 # for awk
    local by sums='{ for (i = 2; i <= NF; i++) sum[$1, i] += $i; if (!seen[$1]++) order[n++] = $1 }
        END { for (k = 0; k < n; k++) print order[k], sum[order[k], 2], sum[order[k], 3], sum[order[k], 4], sum[order[k], 5] }'
    expect_status 0 sim --format=csv --by=total "$BATS_FILE_TMPDIR/whole"
    cells level,reads,writes,read_misses,write_misses >totals
    for by in variable field type function line thread path line,field 'variable --limit=3'; do
        # shellcheck disable=SC2086
        expect_status 0 sim --format=csv --by=$by "$BATS_FILE_TMPDIR/whole"
        cells level,reads,writes,read_misses,write_misses | awk "$sums" | diff totals -
    done
    expect_status 0 info --format=json "$BATS_FILE_TMPDIR/whole"
    assert_match "^I1 $(fact "['instructions']") 0 " totals
    assert_match "^D1 $(($(fact "['loads']") + $(fact "['modifies']"))) $(fact "['stores']") " totals
}

@test "merged fetches count as single instructions do" {
    local caches=('--I1=1024,2,32' '--D1=1024,2,64' '--LL=8192,2,64' --by=function --format=csv)
    gleipnir dump --trace-instructions=yes -o text "$BATS_FILE_TMPDIR/whole"
    expect_status 0 sim "${caches[@]}" text
    cells level,name,reads,writes,read_misses,write_misses >expected
    expect_status 0 sim "${caches[@]}" "$BATS_FILE_TMPDIR/whole"
    cells level,name,reads,writes,read_misses,write_misses | diff expected -
}

@test "one screen by default, the same live as from a trace, and no file left" {
    expect_status 0 sim -- "$BATS_FILE_TMPDIR/program"
    (($(wc -l <stdout) <= 24))
    assert_match '^records +record\.key +6,144 +6,144 .* capacity +walks\.c:[0-9]+$' stdout
    assert_match '^ways .* conflict ' stdout
    assert_equal "$(echo *)" 'log stdout'
    gleipnir sim "$BATS_FILE_TMPDIR/walks" | tail -n +2 | diff - <(tail -n +2 stdout)
}

@test "sorting, limits and JSON" {
    sim --by=variable --sort=conflict --limit=2
    cells name level=D1 | assert_lines ways ninth '(3 others)'
    expect_status 0 sim --format=json --by=variable --level=d1 --sort=accesses "$BATS_FILE_TMPDIR/walks"
    assert_equal "$(fact "['levels'][1]['level']")" D1
    assert_equal "$(fact "['rows'][1]['name']")" records
    expect_status 2 sim --by=colour "$BATS_FILE_TMPDIR/walks"
    expect_status 2 sim --level=L7 "$BATS_FILE_TMPDIR/walks"
}

@test "a level has no row for what never reaches it" {
    sim --by=total,variable
    cells level variable=records | assert_lines D1 L2 LL DTLB STLB
}

@test "columns line up whatever the letters in a name" {
    printf '%s\n' 'START PID 1' 'L 000001000 4 1 G f GV größe' 'L 000002000 4 1 G f GV width' \
        'X END 1 at 0' >trace
    expect_status 0 sim --by=variable trace
    tail -2 stdout | sed 's/größe/width/' | uniq | wc -l | assert_lines 1
}

@test "an output that cannot be written is refused before the program runs" {
    expect_status 1 sim --callgrind=missing/profile -- touch ran
    assert_match 'cannot write missing/profile' log
    expect_status 1 report -o missing/page.html -- touch ran
    [ ! -e ran ]
}

@test "callgrind_annotate reads the profile, with inclusive costs" {
    sim --callgrind=profile --by=total
    "$(dirname "$(command -v "$VALGRIND")")/callgrind_annotate" --show=D1mr --inclusive=yes \
        --threshold=100 --auto=no profile >annotated 2>log
    [[ ! -s log ]]
    # Each scan also pushes out the line that holds the return addresses.
    assert_match '^ *4,098 .*:scan_twice ' annotated
    assert_match '^ *6,147 .*:scan ' annotated
}

@test "a trace without names or instructions simulates, and says what it lacks" {
    gleipnir export --format=xdin -o din "$BATS_FILE_TMPDIR/walks"
    sim --by=total
    cells read_misses level=D1 >expected
    expect_status 0 sim --format=csv --by=variable din
    assert_match 'no names, instructions' log
    cells read_misses level=D1 'name=(data)' | diff expected -
    gleipnir dump -o text "$BATS_FILE_TMPDIR/walks"
    expect_status 0 sim --format=csv --by=field text
    assert_match 'no instructions' log
    cells read_misses level=D1 name=records.key | assert_lines 6144
}
