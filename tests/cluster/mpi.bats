#!/usr/bin/env bats
# Under the real launchers, with all ranks on this machine. uneven.c gives the counts.

load helpers

setup_file() {
    record_job
}

# use_mpi openmpi|mpich: sets `mpirun`, which the number of ranks follows.
use_mpi() {
    command -v "mpirun.$1" >/dev/null || skip "needs mpirun.$1"
    [[ -f $GLEIPNIR_BUILD/libexec/gleipnir/gleipnir-$1.so ]] || skip "not built with $1"
    mpirun=("mpirun.$1")
    if [[ $1 == openmpi ]]; then
        mpirun+=(--oversubscribe)
        ((EUID)) || mpirun+=(--allow-run-as-root)
    fi
    mpirun+=(-n)
}

check_recording() {
    use_mpi "$1"
    compile "mpicc.$1" -g -O1 "$BATS_TEST_DIRNAME/uneven.c"
    expect 0 "${mpirun[@]}" 2 "$GLEIPNIR" record -o run -- ./program
    assert_count 1 '^gleipnir:' log
    expect 0 "$GLEIPNIR" sim --by=variable --format=csv "run.0.$(uname -n)" "run.1.$(uname -n)"
    d1_rows | assert_lines 'field 3072 1024 0 1536 2048 1' 'halo 100 0 0 50 100 1'
    expect 0 "$GLEIPNIR" info run.1.*
    assert_match '^job +[^ ]' stdout
}

# same_with RANKS STATUS ARGUMENT...: as without MPI, messages too.
same_with() {
    expect "$2" "$GLEIPNIR" "${@:3}"
    mv stdout expected
    mv log expected-log
    expect "$2" "${mpirun[@]}" "$1" "$GLEIPNIR" "${@:3}"
    cmp expected stdout
    diff <(grep '^gleipnir:' expected-log) <(grep '^gleipnir:' log)
}

check_sharing() {
    local caches=('--D1=1K,2,64' '--D1=32K,8,64' '--D1=48K,12,64')
    use_mpi "$1"
    head -c 1000 "$JOB/run.2" >short
    same_with 2 0 report -o - "$JOB"/run.*
    same_with 3 1 sim "$JOB"/run.{0,3} short
    same_with 4 0 sim "${caches[@]}" --each --format=csv "$JOB"/run.{0,1}
    same_with 2 0 sim "${caches[@]}" "$JOB/run.1"
    same_with 4 1 sim "${caches[@]}" --format=json "$JOB"/run.{0,1}
}

@test "Open MPI's ranks are recorded" {
    check_recording openmpi
}

@test "MPICH's ranks are recorded" {
    check_recording mpich
}

@test "Open MPI's ranks give the result of threads" {
    check_sharing openmpi
}

@test "MPICH's ranks give the result of threads" {
    check_sharing mpich
}

@test "bad usage is said once" {
    use_mpi mpich
    expect 2 "${mpirun[@]}" 2 "$GLEIPNIR" sim -- true
    assert_count 1 'record first' log
    expect 2 "${mpirun[@]}" 1 "$GLEIPNIR" sim "$JOB/run.0" : -n 1 "$GLEIPNIR" sim "$JOB/run.1"
    assert_count 1 'different command lines' log
}
