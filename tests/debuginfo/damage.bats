#!/usr/bin/env bats
# Damaged debug information costs names, never the run. FUZZ_SEEDS=5000 makes a longer search.

# shellcheck source=describe.bash
source "$BATS_TEST_DIRNAME/describe.bash"

fuzz() {
    for seed in $(seq "${FUZZ_SEEDS:-60}"); do
        "$GLEIPNIR_BUILD/tests/debuginfo/corrupt" program "$seed" damaged
        { describe --pointers damaged && describe damaged; } || {
            echo "seed $seed"
            return 1
        }
        expect_line '^function main '
    done
}

@test "corrupt sections from gcc" {
    build gcc -O2 -gdwarf-4
    fuzz
}

@test "corrupt sections from clang" {
    build clang -O2 -gdwarf-5
    fuzz
}

@test "a type nested beyond the limit" {
    {
        echo 'struct s0 { int leaf; };'
        seq 300 | awk '{ print "struct s" $1 " { struct s" $1 - 1 " in; };" }'
        echo 'struct s300 deep; int main(void) { return 0; }'
    } >deep.c
    gcc -g deep.c -o program
    describe program
    expect_one_notice 'more than 256 deep'
    expect_line '^static deep '
}

@test "a type that contains itself" {
    echo 'struct ring { int a, b; } ring; int main(void) { return 0; }' >ring.c
    gcc -g -dA -S ring.c
    ring=$(sed -n 's/.*(DIE (\(0x[0-9a-f]*\)) DW_TAG_structure_type.*/\1/p' ring.s)
    sed -i "s/\.long.*# DW_AT_type/.long $ring/" ring.s
    gcc ring.s -o program
    describe program
    expect_one_notice 'cyclic'
    expect_line '^static ring '
}

@test "a fault is contained inside the guard, and only there" {
    run "$GLEIPNIR_BUILD/tests/debuginfo/fault"
    [ "$output" = 'contained twice' ]
    [ "$status" = $((128 + $(kill -l SEGV))) ]
}

@test "a file that is not ELF is refused" {
    echo text >program
    run describe program
    [ "$status" = 1 ]
    [[ $output == *'not an amd64 ELF file'* ]]
}
