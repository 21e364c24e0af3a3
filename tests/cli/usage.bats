#!/usr/bin/env bats
# Help, bad usage, and output that cannot be written.
bats_require_minimum_version 1.5.0

load helpers

@test "the help and the man page cover every command and option" {
    local command option
    expect_status 0 --version
    assert_match '^gleipnir [0-9]+\.[0-9]+' stdout
    sed 's/\\-/-/g' "$BATS_TEST_DIRNAME/../../gleipnir/cli/gleipnir.1" >manual
    for command in $(gleipnir --help | awk '/^  [a-z]/ { print $1 }'); do
        expect_status 0 "$command" --help
        assert_match "^  gleipnir $command " stdout
        assert_match "^\.B $command\$" manual
        while read -r option; do
            assert_match "$option" manual
        done < <(sed -nE 's/^  (--[a-z-]+).*/\1/p' stdout)
    done
    assert_match '^\.B record$' manual
}

@test "bad usage gives 2 and points to the help" {
    local words
    while read -ra words; do
        expect_status 2 "${words[@]}" </dev/null
        assert_match "^Try 'gleipnir.* --help'" log
        [[ ! -s stdout ]]
    done <<'END'

recrod
record
record true
record --
record --out=x -- true
info
info --format=xml t
info t -- true
dump --varible=x t
dump --kind=Q t
dump --thread=one t
dump --from=-1 t
dump --from=99999999999999G t
dump --from=2K --to=1999 t
dump --variable= t
export t
export --format=xls t
END
}

@test "a missing trace gives 1, and the others are still read" {
    echo '0 10' >small.din
    expect_status 1 export --format=din absent small.din
    assert_match '^gleipnir: .*absent.*No such file' log
    cmp stdout small.din
}

@test "the output replaces no trace, and nothing if there is no trace" {
    echo '0 10' >small.din
    expect_status 2 dump -o ./small.din small.din
    expect_status 1 dump -o small.din absent
    assert_lines '0 10' <small.din
}

@test "output that cannot be written gives 1 and a message" {
    echo '0 10' >small.din
    expect_status 1 dump -o /dev/full small.din
    assert_match 'cannot write /dev/full: No space' log
    expect_status 1 dump -o absent/out small.din
    assert_match 'cannot write absent/out: No such' log
    run ! bash -c "'$GLEIPNIR' info small.din >/dev/full 2>log"
    assert_match 'cannot write standard output' log
}

@test "a closed pipe ends the command, and the program, without a word" {
    gleipnir dump --read-debug=no -- sh -c 'while :; do :; done' 2>log | head -n 1 >first
    ((PIPESTATUS[0] != 137))
    assert_match '^START PID' first
    [[ ! -s log ]]
    (trap '' PIPE && yes '0 10' 2>/dev/null | "$GLEIPNIR" dump - 2>log | head -n 1)
    [[ ! -s log ]]
}

@test "progress shows on a terminal, and only for long work" {
    yes '0 10' | head -n 1000000 >part.din
    script -qec "'$GLEIPNIR' info --format=json - <part.din >stdout" /dev/null >terminal </dev/null
    [[ ! -s terminal ]]
    local slowly="(cat part.din; sleep 1.2; cat part.din) | '$GLEIPNIR' info - >stdout"
    script -qec "$slowly" /dev/null >terminal </dev/null
    assert_match 'reading: [0-9.]+ MB' terminal
    sh -c "$slowly" 2>log
    [[ ! -s log ]]
}
