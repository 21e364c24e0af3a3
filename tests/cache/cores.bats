# Threads replayed side by side. In cache/sharing.c each worker adds 100,000 times, in 5 instructions,
# so side by side each loses the line in each of 62,500 turns of 8.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile gcc -g -O1 -pthread cache/sharing.c
    gleipnir record -o neighbours -- ./program neighbour together 2>log
}

record() {
    gleipnir record -o trace -- "$@" >stdout 2>log
}

# sharing VARIABLE SIM-ARGUMENT...: the pairs with over 1,000 misses, sorted.
sharing() {
    gleipnir sim --show=sharing --format=json "${@:2}" >stdout 2>log
    "$PYTHON" - "$1" <<'EOF' | sort
import json, os, sys
for row in json.load(open("stdout"))["rows"]:
    if row["victim"] == sys.argv[1] and row["misses"] > 1000:
        print(row["sharing"], *(os.path.basename(row[side + trait])
                                for side in ("victim", "writer") for trait in ("_field", "_line")))
EOF
}

# place COMMENT
place() {
    echo "sharing.c:$(grep -n "/\* $1 \*/" "$PROGRAMS/cache/sharing.c" | cut -d: -f1)"
}

assert_false_sharing() {
    sharing tally "$@" | assert_lines \
        "false tally.hits $(place first) tally.misses $(place neighbour)" \
        "false tally.misses $(place neighbour) tally.hits $(place first)"
}

# assert_no_sharing VARIABLE SIM-ARGUMENT...
assert_no_sharing() {
    assert_equal "$(sharing "$@")" "" "sharing"
    assert_equal "$(fact '["threads"] > 1')" True
}

@test "false sharing names both fields and both lines" {
    assert_false_sharing "$BATS_FILE_TMPDIR/neighbours"
    assert_equal "$(fact '["rows"][1]["misses"] > 50000')" True
    assert_equal "$(fact '["threads"]') $(fact '["cores"]')" '3 3'
}

@test "a pipe, and a full text dump, give the same as the file" {
    local trace=$BATS_FILE_TMPDIR/neighbours table=(--show=sharing --by=variable --format=csv)
    gleipnir sim "${table[@]}" "$trace" >expected
    gleipnir sim "${table[@]}" - < <(cat "$trace") | diff expected -
    gleipnir dump --all-events --trace-instructions=yes "$trace" |
        gleipnir sim "${table[@]}" - >from-text
    assert_equal "$(grep tally from-text)" "$(grep tally expected)"
    assert_match tally expected
}

@test "fields a line apart are not shared" {
    record "$BATS_FILE_TMPDIR/program" apart together
    assert_no_sharing tally trace
}

@test "one field is truly shared" {
    record "$BATS_FILE_TMPDIR/program" same together
    sharing tally trace | assert_lines \
        "true tally.hits $(place first) tally.hits $(place same)" \
        "true tally.hits $(place same) tally.hits $(place first)"
}

@test "a worker that ended before the next was created still runs beside it" {
    record "$BATS_FILE_TMPDIR/program" neighbour atomic
    assert_false_sharing trace
    assert_no_sharing tally --order=recorded trace
}

@test "a join or a wake-up keeps the workers apart" {
    local order
    for order in join futex; do
        record "$BATS_FILE_TMPDIR/program" neighbour $order
        assert_no_sharing tally trace
    done
}

@test "a text trace, with creations only, shows the sharing too" {
    run_tool --gleipnir-out-file=trace "$BATS_FILE_TMPDIR/program" neighbour together
    gleipnir sim --show=sharing --by=variable --format=csv trace >stdout 2>log
    assert_match '^"D1","false",[0-9]{5},"tally","tally"$' stdout
}

@test "OpenMP barriers keep the turns apart" {
    export OMP_WAIT_POLICY=passive
    compile gcc -g -O1 -fopenmp cache/barriers.c
    record ./program
    assert_no_sharing counters trace

    compile gcc -g -O1 -fopenmp -DNO_BARRIER cache/barriers.c
    record ./program
    sharing counters trace >pairs
    assert_match '^false ' pairs
}

@test "one core shares nothing" {
    assert_no_sharing tally --cores=1 --quantum=100 "$BATS_FILE_TMPDIR/neighbours"
    assert_equal "$(fact '["cores"]')" 1
}

@test "200 threads on 4 cores each keep their accesses" {
    compile gcc -g -O1 -pthread processes/many_threads.c
    record ./program
    # Each adds to its tally 100 times, with a load and a store.
    gleipnir sim --cores=4 --quantum=200 --by=thread,variable --format=csv trace >rows
    assert_count 200 '^"D1","[0-9]+","tallies",100,100,' rows
    gleipnir sim --cores=4 --format=json trace >stdout
    assert_equal "$(fact '["threads"]') $(fact '["cores"]')" '201 4'
    gleipnir sim --format=json trace >stdout
    assert_equal "$(fact '["cores"]')" 64
}

@test "without room for the threads it fails, and gives the remedy" {
    TMPDIR=$PWD/missing expect_status 1 sim "$BATS_FILE_TMPDIR/neighbours"
    assert_match 'temporary file in .*/missing: No such file or directory; set TMPDIR' log
    assert_count 0 . stdout
    TMPDIR=$PWD/missing expect_status 0 sim --order=recorded "$BATS_FILE_TMPDIR/neighbours"
}

@test "impossible schedules are bad usage" {
    expect_status 2 sim --cores=0 trace
    assert_match 'from 1 to 64' log
    expect_status 2 sim --cores=65 trace
    expect_status 2 sim --quantum=0 trace
    expect_status 2 sim --order=random trace
    expect_status 2 sim --order=recorded --quantum=5 trace
}
