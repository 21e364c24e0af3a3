#!/usr/bin/env bats
# Recording ranks and merging their traces, which need no MPI. uneven.c gives the counts.

load helpers

setup_file() {
    record_job
}

@test "ranks write traces of their own, and only rank 0 speaks" {
    local host
    host=$(uname -n)
    record_rank 0 12 5 2>log
    assert_match 'sim gleipnir\.out\.5-0\.\*\.\*$' log
    record_rank 7 12 5 2>log
    record_rank 0 2 6 -o same 2>/dev/null
    record_rank 1 2 6 -o same 2>>log
    [ ! -s log ]
    printf '%s\n' gleipnir* same* | assert_lines "gleipnir.out.5-0.00.$host" \
        "gleipnir.out.5-0.07.$host" "same.0.$host" "same.1.$host"
    expect 0 "$GLEIPNIR" info --format=csv gleipnir.out.5-0.07.*
    grep -E '^(rank|ranks|job),' stdout | assert_lines rank,7 ranks,12 'job,"5-0"'
    expect 2 env PMI_RANK=1 PMI_SIZE=2 "$GLEIPNIR" record -o - -- true
    assert_match 'cannot share standard output' log
}

@test "a batch script is no rank" {
    SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_JOB_ID=5 expect 0 "$GLEIPNIR" record -o t -- "$JOB/alone" 0
    expect 0 "$GLEIPNIR" info t
    assert_count 0 '^rank' stdout
}

@test "variables are merged by name with their imbalance, in any order of the traces" {
    expect 0 "$GLEIPNIR" sim --by=variable --format=csv "$JOB"/run.{2,0,3,1}
    # 1024 * (1 + 2 + 3 + 4)
    d1_rows | assert_lines 'field 10240 1024 0 2560 4096 3' 'halo 100 0 0 25 100 1'
    expect 0 "$GLEIPNIR" sim "$JOB"/run.*
    assert_match '^field +10,240 +10,240 +99.0 +1,024 +0 +2,560 +4,096 +3 +compulsory' stdout
    expect 0 "$GLEIPNIR" sim --by=variable --format=csv --limit=1 --sort=name "$JOB"/run.*
    assert_match '^"D1","\(2 others\)",10240,100,10240,100,' stdout
}

@test "every table's merge equals a plain one of the traces apart" {
    GLEIPNIR=$GLEIPNIR "$PYTHON" -B "$BATS_TEST_DIRNAME/check_merge.py" "$JOB"/run.*
}

@test "a large mean keeps all its digits" {
    # The two lines take turns in a cache of one, so every access misses.
    awk 'BEGIN { for (i = 0; i < 1234567; i++) print 0, i % 2 * 40 }' >a
    cp a b
    expect 0 "$GLEIPNIR" sim --D1=64,1,64 --by=total --format=csv a b
    assert_match '^"D1",.*,1234567,"a",1234567,1234567,"a"$' stdout
}

@test "missing, cut and unreadable traces are named" {
    expect 1 "$GLEIPNIR" sim --by=variable --format=csv "$JOB"/run.{1,3}
    assert_match 'no trace of ranks 0, 2 ' log
    d1_rows | assert_lines 'field 6144 2048 1 3072 4096 3' 'halo 100 0 3 50 100 1'

    head -c 1000 "$JOB/run.2" >short
    expect 1 "$GLEIPNIR" sim "$JOB"/run.{0,1,3} short
    assert_match '^gleipnir: rank 2: short.*cut short' log

    : >empty
    expect 1 "$GLEIPNIR" report "$JOB"/run.{0,1} empty absent
    assert_match 'empty.*left out' log
    assert_match 'absent.*left out' log
    assert_match 'no trace of ranks 2-3 ' log
    assert_match 'no trace of ranks 2-3 ' gleipnir-report.html
}

@test "two jobs are not mixed, a copy counts once, and a rank's processes add up" {
    record_rank 3 4 78 -o other.%r
    expect 1 "$GLEIPNIR" sim "$JOB"/run.{0,1,2} other.3
    assert_match "job '77-0'.*job '78-0'" log
    [ ! -s stdout ]
    expect 0 "$GLEIPNIR" sim --each "$JOB/run.0" other.3

    record_rank 0 4 77 -o child.%r
    expect 0 "$GLEIPNIR" sim --by=variable --format=csv "$JOB"/run.* "$JOB/run.1" child.0
    assert_match 'counts once' log
    d1_rows | assert_lines 'field 11264 2048 0 2816 4096 3' 'halo 100 0 0 25 100 1'
}

@test "many traces need few descriptors" {
    local i
    for ((i = 1; i <= 100; i++)); do
        printf '0 %x\n' $(seq 64 64 $((64 * i))) >"$i.din"
    done
    (ulimit -n $((16 + 2 * $(nproc))) &&
        expect 0 "$GLEIPNIR" sim --D1=32K,8,64 --LL=1M,16,64 --by=total --format=csv ./*.din)
    d1_rows | assert_lines 'total 5050 1 ./1.din 50.5 100 ./100.din'
    assert_count 1 'has no names' log
}

@test "without a module for the launcher, rank 0 says so and works alone" {
    mkdir -p bin libexec/gleipnir
    cp "$GLEIPNIR" bin
    : >libexec/gleipnir/gleipnir-mpich.so
    "$GLEIPNIR" sim "$JOB"/run.* >expected
    PMI_RANK=0 PMI_SIZE=2 expect 0 bin/gleipnir sim "$JOB"/run.*
    cmp expected stdout
    assert_match 'cannot load the MPI for MPICH.*Rank 0 does all the work' log
    PMI_RANK=1 PMI_SIZE=2 expect 0 bin/gleipnir sim "$JOB"/run.*
    [[ ! -s stdout && ! -s log && ! $(readelf -d bin/gleipnir) =~ libmpi ]]
}
