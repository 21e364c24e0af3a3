#!/usr/bin/env bats
# clash.c derives its counts.

load helpers

SMALL=--D1=4K,1,64

# simulated LEVEL ARGUMENT...: the misses that sim counts.
simulated() {
    gleipnir sim --by=total --format=csv "${@:2}" >simulated
    echo $(($(support csv_rows simulated read_misses,write_misses "level=$1" | tr ' ' +)))
}

@test "a real run at the printed stack offset has the predicted misses" {
    local seed
    compile gcc -g -O1 -DON_STACK cache/clash.c
    gleipnir record -o trace --stack-offset=1024 -- ./program
    for seed in 1 2; do
        expect_status 0 bias $SMALL --seed=$seed --format=json trace
        assert_equal "$(fact '["recorded"]')" "$(simulated D1 $SMALL trace)" "as recorded"
        (($(fact '["misses_at_stack_offset"]') < $(fact '["recorded"]')))
        assert_equal "$(fact '["misses_at_stack_offset"]')" \
            "$(simulated D1 $SMALL --stack-offset=$((1024 + $(fact '["stack_offset"]'))) -- ./program)"
    done
}

@test "it names the objects that clash, and its padding cures them" {
    local how
    compile gcc -g -O1 cache/clash.c
    expect_status 0 bias $SMALL --format=json -- ./program
    assert_equal "$(fact '["recorded"]') $(fact '["least"]')" "3200 32"
    (($(fact '["median_low"]') <= $(fact '["median"]') && $(fact '["median"]') < 1000))
    fact '["objects"][:2]' | grep "'far'" | grep -q "'clash_c_"
    assert_equal "$(fact '["best"]["misses"]')" 32
    how=$(fact '["best"]["steps"][0]')
    [[ $how =~ pad\ by\ ([0-9]+)\ bytes ]]
    [[ $how == *far* ]] && how=-${BASH_REMATCH[1]} || how=${BASH_REMATCH[1]}
    compile gcc -g -O1 -DAPART="$how" cache/clash.c
    assert_equal "$(simulated D1 $SMALL -- ./program)" 32 "with the padding"
}

@test "the seed decides the placements, and a roomy cache has no bias" {
    compile gcc -g -O1 cache/clash.c
    gleipnir record -o trace -- ./program
    gleipnir bias $SMALL --format=csv trace >first
    gleipnir bias $SMALL --format=csv - <trace | sed 's/^trace,.*/trace,"trace"/' | cmp - first
    gleipnir bias $SMALL --format=csv --seed=7 trace >other
    if cmp -s first other; then fail "the seed changed nothing"; fi
    expect_status 0 bias trace
    assert_match 'hardly matters' stdout
}

@test "the recorded placement counts as sim does, with threads and at lower levels" {
    local level caches
    compile gcc -g -O1 -pthread "$BATS_TEST_DIRNAME/../../examples/advice/separate.c"
    gleipnir record -o trace -- ./program 2000 >/dev/null
    for caches in '--D1=1K,2,32,random --LL=8K,4,64' '--D1=2K,2,64 --LL=8K,4,64,inclusive'; do
        for level in D1 LL; do
            # shellcheck disable=SC2086 # several options
            expect_status 0 bias $caches --level=$level --placements=8 --format=json trace
            # shellcheck disable=SC2086
            assert_equal "$(fact '["recorded"]')" "$(simulated $level $caches trace)" "$level of $caches"
        done
    done
}

@test "bias refuses what it cannot move" {
    printf '0 1000\n' >trace.din
    expect_status 1 bias trace.din
    assert_match "needs a trace from 'gleipnir record'" log
    assert_count 0 . stdout
    expect_status 2 bias --placements=3 trace.din
    expect_status 2 bias --placements=1M trace.din
    expect_status 2 bias --level=I1 trace.din
    expect_status 2 bias trace.din trace.din
}
