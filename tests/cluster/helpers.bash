# What the tests of parallel jobs share.

load ../helpers

# shellcheck disable=SC2034 # ../helpers.bash reads it
INCLUDE=$BATS_TEST_DIRNAME/../../include
GLEIPNIR=$GLEIPNIR_BUILD/bin/gleipnir
JOB=$BATS_FILE_TMPDIR

# expect STATUS COMMAND...: leaves ./stdout and ./log.
expect() {
    local actual=0
    timeout -k 5 100 "${@:2}" </dev/null >stdout 2>log 3>&- || actual=$?
    assert_equal "$actual" "$1" "exit status of ${*:2}"
}

# record_rank RANK SIZE JOB ARGUMENT...: as under srun, with uneven.c built without MPI.
record_rank() {
    SLURM_PROCID=$1 SLURM_STEP_NUM_TASKS=$2 SLURM_JOB_ID=$3 SLURM_STEP_ID=0 \
        "$GLEIPNIR" record "${@:4}" -- "$JOB/alone" "$1" 3>&-
}

# Leaves $JOB/run.RANK for the four ranks of a job.
record_job() {
    local rank
    compile gcc -g -O1 -DALONE "$BATS_TEST_DIRNAME/uneven.c" -o "$JOB/alone"
    for rank in 0 1 2 3; do
        record_rank $rank 4 77 -o "$JOB/run.%r"
    done
}

# d1_rows: name, misses, least, its rank, mean, greatest and its rank, from the CSV in ./stdout.
d1_rows() {
    tr -d '"' <stdout | awk -F, '$1 == "D1" {
        print $2, $5 + $6, $(NF - 4), $(NF - 3), $(NF - 2) + 0, $(NF - 1), $NF }'
}
