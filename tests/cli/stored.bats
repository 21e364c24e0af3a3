#!/usr/bin/env bats
# A trace of every released format version stays readable. Each fixtures/version-N.trace is a run of
# fixtures/program.c, and version-N.txt.gz is what the text tracer of that release wrote for it.

load helpers

@test "every released format version gives its text trace" {
    local trace count=0
    for trace in "$BATS_TEST_DIRNAME"/../fixtures/version-*.trace; do
        gzip -dc "${trace%.trace}.txt.gz" >expected
        expect_status 0 dump --trace-instructions=yes "$trace"
        assert_trace expected <stdout
        count=$((count + 1))
    done
    assert_equal "$count" "$(gleipnir info --format=csv "$trace" | sed -n 's/^version,//p')" "fixtures"
}
