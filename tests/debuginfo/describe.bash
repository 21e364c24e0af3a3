# Shared by the tests of gleipnir/debuginfo. They run in an empty folder.

setup() {
    programs=$BATS_TEST_DIRNAME/programs
    cd "$BATS_TEST_TMPDIR" || return
}

describe() {
    timeout 20 "$GLEIPNIR_BUILD/tests/debuginfo/describe" "$@" >described
}

# build COMPILER FLAGS...: makes ./program from the C programs.
build() {
    echo "building with $*"
    "$@" -g "$programs/globals.c" "$programs/locals.c" -o program
}

expect_line() {
    grep -qE -- "$1" described || {
        echo "no line matches: $1"
        return 1
    }
}

expect_no_line() {
    ! grep -E -- "$1" described
}

expect_one_notice() {
    [ "$(grep -c '^notice' described)" = 1 ]
    expect_line "^notice .*$1"
}

# Prints the names of the locals that cover a byte of the frame at a pc.
locals_at() {
    local pc=$((16#$1)) byte=$2 name offset size start end
    grep '^local .* slot=0 ' described | while read -r _ _ name offset size _ _ start end; do
        if ((16#$start <= pc && pc < 16#$end && offset <= byte && byte < offset + size)); then
            echo "$name $offset"
        fi
    done
}

# Everything that ./program says about itself must be in its description.
expect_agreement() {
    local pc name offset found
    ./program >reported
    describe program
    expect_no_line '^notice'
    [ -s reported ]
    diff /dev/null <(grep '^field' reported | grep -vxFf described)
    while read -r _ pc name offset; do
        found=$(trap - DEBUG && locals_at "$pc" "$offset")
        [ "$found" = "$name $offset" ] || {
            echo "at $pc, expected $name $offset but found: $found"
            return 1
        }
    done < <(grep '^at' reported)
}
