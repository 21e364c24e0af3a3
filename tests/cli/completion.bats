#!/usr/bin/env bats

load helpers

# completions WORD...: what Tab offers for the last of them.
completions() {
    # shellcheck source=/dev/null
    . "$BATS_TEST_DIRNAME/../../scripts/completion/gleipnir"
    COMP_WORDS=("$GLEIPNIR" "$@") COMP_CWORD=$# COMPREPLY=()
    _gleipnir
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options, their values and the program" {
    assert_equal "$(completions ad)" advise
    assert_equal "$(completions sim --lin)" --line-use
    assert_equal "$(completions info --form)" --format=
    assert_equal "$(completions info --format =)" 'table csv json'
    assert_equal "$(completions sim --by = f)" 'field function'
    [[ " $(completions record -- shellchec) " == *' shellcheck '* ]]
    # Bash then offers files.
    assert_equal "$(completions sim run.tr)" ''
}
