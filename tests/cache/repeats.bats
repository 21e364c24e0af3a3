#!/usr/bin/env bats
# The replay that leaves out repeats, against two ways that give the model every access.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile gcc -g -O1 cache/repeats.c
    gleipnir record -o trace -- ./program
}

# rows COLUMNS ARGUMENT...
rows() {
    expect_status 0 sim --format=csv "${@:2}"
    support csv_rows stdout "$1" | sort
}

# assert_as_with_every_access SIM-OPTION...: rows by thread come from a replay that leaves out none.
assert_as_with_every_access() {
    local by columns=level,name,reads,writes,read_misses,write_misses,write_backs
    for by in variable field function; do
        rows $columns "$@" --by=$by,thread "$BATS_FILE_TMPDIR/trace" >expected
        (($(wc -l <expected) > 3))
        rows $columns "$@" --by=$by "$BATS_FILE_TMPDIR/trace" | diff expected -
    done
}

@test "each count is as if no access were left out" {
    local geometry
    for geometry in 256,1,32 512,2,32 768,2,64 1024,4,64 2048,2,128 128,2,64 512,2,16 1024,8,32; do
        assert_as_with_every_access --I1=$geometry --D1=$geometry --LL=8192,2,128
    done
    assert_as_with_every_access --I1=256,1,32 --D1=1024,2,64 --LL=4096,2,64
    assert_as_with_every_access
}

@test "so are the causes, which depend on the order of all lines" {
    local options=('--I1=512,2,64' '--D1=1024,2,64' '--LL=4096,2,64' --causes)
    local columns=level,name,compulsory,capacity,conflict
    rows $columns "${options[@]}" --by=variable,thread "$BATS_FILE_TMPDIR/trace" >expected
    rows $columns "${options[@]}" --by=variable "$BATS_FILE_TMPDIR/trace" | diff expected -
}

@test "a running program gives the counts of its text trace" {
    local options=('--I1=512,2,64' '--D1=1024,2,64' '--LL=4096,2,64' --by=total)
    local columns=level,reads,writes,read_misses,write_misses,write_backs
    gleipnir dump --trace-instructions=yes -o text "$BATS_FILE_TMPDIR/trace"
    rows $columns "${options[@]}" text >expected
    cd "$BATS_FILE_TMPDIR" || return
    rows $columns "${options[@]}" -- ./program | diff "$OLDPWD/expected" -
}

@test "the order of the code's lines outlasts a fault and the start of a thread" {
    compile gcc -g -O1 -pthread cache/handover.c
    gleipnir record -o trace -- ./program
    local columns=level,name,reads,read_misses geometry
    for geometry in 2048,4,64 4096,8,64 8192,16,32; do
        rows $columns --I1=$geometry --cores=1 --by=function,thread trace | grep -w work >expected
        (($(wc -l <expected) > 1))
        rows $columns --I1=$geometry --cores=1 --by=function trace | grep -w work | diff expected -
    done
}
