#!/usr/bin/env bats
# A binary trace gives a block the name that the text trace does, wherever reading starts.

load helpers

# from_phase N [TRACE]: what follows that mark of phases.c.
from_phase() {
    sed "0,/^X MARK_A $1 /d" "${@:2}"
}

record_phases() {
    compile gcc -g "$@" heap/phases.c
    record_both 0
    from_phase 5 text >last
    assert_match ' H-[0-9]+ phases_c_[0-9]+\.8 .*value$' last
}

@test "the whole dump is the text trace" {
    local source
    for source in family.c paths.c macros.c; do
        compile_reporting $source gcc -O2
        record_both 0
        assert_match ' H-0 ' text
        gleipnir dump binary | assert_trace text
    done
}

@test "so is a dump from a later chunk" {
    local level phase from
    for level in -O0 -O2; do
        record_phases $level
        gleipnir dump binary | assert_trace text
        for phase in 2 3 5; do
            from=$(sed -n "s/^X MARK_A $phase at //p" text)
            from_phase $phase text >expected
            gleipnir dump --from=$((from - 1)) binary | from_phase $phase | assert_trace expected
        done
    done
}

@test "after a damaged chunk, a block has its own name or none" {
    local sections chunk
    record_phases
    mapfile -t sections < <(LC_ALL=C grep -obUa GLsect binary | cut -d: -f1)
    for chunk in 1 2 3; do
        cp binary damaged
        printf 'damage' | dd of=damaged bs=1 seek=$((sections[chunk] + 60)) conv=notrunc status=none
        expect_status 1 dump damaged
        from_phase 5 stdout | grep '^[LSM] ' >actual
        grep '^[LSM] ' last | paste - actual |
            awk -F '\t' '!$2 || index($1 " ", $2 " ") != 1 { print; wrong = 1 } END { exit wrong }'
    done
}

@test "--variable matches a block's site, or the root of its path" {
    local trace site
    compile_reporting paths.c gcc
    record_both 0
    site=$(sed -En 's/.* H-0 (paths_c_[0-9]+)\.[0-9]+ rows\[6\].*/\1/p' text)
    grep -E "^[LSM] .* H-0 $site\." text >by-site
    grep -E '^[LSM] .* (LV rows|H-0 [^ ]+ rows\[.*)$' text >by-root
    for trace in text binary; do
        gleipnir dump --kind=L,S,M --variable="$site" $trace | grep '^[LSM] ' | diff by-site -
        gleipnir dump --kind=L,S,M --variable=rows $trace | grep '^[LSM] ' | diff by-root -
    done
}

@test "info counts the heap accesses that are in a block, and those that are typed" {
    local trace
    compile_reporting paths.c gcc
    record_both 0
    for trace in text binary; do
        expect_status 0 info --format=json $trace
        assert_equal "$(fact '["heap_accesses"]')" "$(awk '$5 == "H"' text | wc -l)"
        assert_equal "$(fact '["heap_in_blocks"]')" "$(awk '$5 == "H" && NF > 6' text | wc -l)"
        assert_equal "$(fact '["heap_typed"]')" "$(awk '$5 == "H" && NF > 8' text | wc -l)"
    done
}
