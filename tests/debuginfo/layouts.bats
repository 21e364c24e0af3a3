#!/usr/bin/env bats
# However the debug information is produced and stored, it gives what the program says of itself.

# shellcheck source=describe.bash
source "$BATS_TEST_DIRNAME/describe.bash"

check() {
    build "$@"
    expect_agreement
}

@test "gcc, DWARF 4 and 5" {
    check gcc -O0 -gdwarf-4
    expect_no_line '^capture'
    check gcc -O2 -gdwarf-4 -no-pie
    check gcc -O2 -gdwarf-5 -gdwarf64
    expect_no_line '^capture|^function .*\.(cold|part|constprop|isra)'
}

@test "clang, with and without a frame pointer" {
    check clang -O0 -gdwarf-5
    expect_no_line '^capture'
    check clang -O2 -gdwarf-4
    check clang -O2 -gdwarf-5 -fstack-clash-protection
    expect_no_line '^capture'
}

@test "other linkers, discarded code and static programs" {
    check gcc -O2 -fuse-ld=gold -ffunction-sections -Wl,--gc-sections
    check clang -O2 -fuse-ld=lld -ffunction-sections -Wl,--gc-sections
    check gcc -O2 -fuse-ld=mold
    expect_line '^function printf@plt '
    check clang -O2 -static
}

@test "compressed sections" {
    build gcc -O2
    mv program plain
    for format in zlib zlib-gnu zstd; do
        objcopy --compress-debug-sections=$format plain program
        expect_agreement
    done
}

@test "link-time optimisation and type units" {
    check gcc -O2 -flto
    check gcc -O1 -gdwarf-4 -fdebug-types-section
    check gcc -O1 -gdwarf-5 -fdebug-types-section
}

@test "split DWARF" {
    for compiler in gcc clang; do
        check $compiler -O2 -gsplit-dwarf -gdwarf-4
        check $compiler -O2 -gsplit-dwarf -gdwarf-5
    done
}

@test "dwz, alone and with a shared file" {
    build gcc -O2
    cp program other
    dwz program
    expect_agreement
    dwz -m shared.debug program other
    expect_agreement
    rm shared.debug
    describe program
    expect_one_notice 'shared.debug is missing'
}

@test "a separate debug file, matched by build id or by CRC" {
    for build_id in sha1 none; do
        build gcc -O2 -Wl,--build-id=$build_id
        objcopy --only-keep-debug program program.debug
        objcopy --strip-all --add-gnu-debuglink=program.debug program
        expect_agreement

        gcc -g "$programs/globals.c" "$programs/locals.c" -Wl,--build-id=$build_id -o other
        objcopy --only-keep-debug other program.debug
        describe program
        expect_one_notice 'program.debug is from another build'
        expect_no_line '^(local|field)'
    done
}

@test "a missing or stale .dwo file costs locals and types only" {
    build gcc -O0 -gsplit-dwarf
    cp program-globals.dwo program-locals.dwo
    describe program
    expect_one_notice 'program-locals.dwo is from another build'
    expect_no_line '^local large_frame'
    rm ./*.dwo
    describe program
    expect_one_notice 'is missing'
    expect_line '^function large_frame '
    expect_line '^static elsewhere '
}
