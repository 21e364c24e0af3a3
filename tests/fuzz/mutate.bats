#!/usr/bin/env bats
# A quick, repeatable stand-in for `make fuzz`. Whatever that finds belongs in seeds/.

load ../helpers

@test "the reader survives mutations of every seed" {
    "$GLEIPNIR_BUILD/tests/fuzz/mutate" 1000 "$BATS_TEST_DIRNAME"/seeds/*
}

@test "the reader survives mutations of compressed traces" {
    local packer
    for packer in gzip xz zstd; do
        if command -v "$packer"; then
            "$packer" -1 <"$BATS_TEST_DIRNAME/seeds/text" >"packed.$packer"
        fi
    done
    "$GLEIPNIR_BUILD/tests/fuzz/mutate" 300 packed.*
}

@test "the reader survives mutations inside sound sections of a binary trace" {
    "$BATS_TEST_DIRNAME/make-seeds" "$GLEIPNIR_BUILD" seeds 3>&-
    ulimit -v 2000000
    timeout 60 "$GLEIPNIR_BUILD/tests/fuzz/mutate-unwrapped" 150 seeds/*
}
