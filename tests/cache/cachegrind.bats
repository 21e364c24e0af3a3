# gleipnir sim beside Cachegrind, and each difference that docs/cachegrind.md explains.

load helpers

CACHES=('--I1=32768,8,64' '--D1=32768,8,64' '--LL=1048576,16,64')

# compare COMMAND...: sets `ours` and `theirs` to the numbers of instructions, I1 misses, reads,
# writes, D1 misses and LL misses.
compare() {
    local sp
    sp=$("$VALGRIND" -d -d --tool=none "$@" 2>&1 | sed -n 's/.*initial_SP=\(\w*\).*/\1/p')
    "$VALGRIND" --tool=cachegrind --cache-sim=yes "${CACHES[@]}" --cachegrind-out-file=profile \
        "$@" >stdout 2>log
    assert_match '^events: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw' profile
    read -ra theirs < <(awk '/^summary:/ { print $2, $3, $5, $8, $6 + $9, $4 + $7 + $10 }' profile)

    run_tool --out-format=binary --gleipnir-out-file=trace --trace-from-start=yes \
        --stack-offset=$((-sp & 0x3ffff)) "$@"
    gleipnir sim "${CACHES[@]}" --by=total --format=csv trace | tr -d \" >totals
    read -ra ours < <(awk -F, '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        { misses = $at["read_misses"] + $at["write_misses"] }
        $1 == "I1" { printf "%d %d ", $at["reads"], misses }
        $1 == "D1" { printf "%d %d %d ", $at["reads"], $at["writes"], misses }
        $1 == "LL" { print misses }' totals)
}

assert_misses_agree() {
    local i
    for i in 1 4 5; do
        ((theirs[i] > 500 && 100 * ours[i] >= 99 * theirs[i] && 100 * ours[i] <= 101 * theirs[i])) ||
            fail "ours: ${ours[*]}; Cachegrind's: ${theirs[*]}"
    done
}

# assert_excess INSTRUCTIONS EXCESS: of our six numbers over Cachegrind's, for each round.
assert_excess() {
    local i excess=()
    compile_bare gcc "-DBODY=$1" cache/quirks.S
    compare ./program
    for i in "${!theirs[@]}"; do
        excess+=($(((ours[i] - theirs[i]) / 1000)))
    done
    assert_equal "${excess[*]}" "$2" "excess for $1"
}

@test "misses are within 1% of Cachegrind's" {
    compile gcc -g -O2 cache/assorted.c
    compare ./program
    assert_misses_agree

    seq 20000 >numbers
    compare gzip -c numbers
    assert_misses_agree
}

@test "so they are in small caches, where the stack's place matters" {
    CACHES=('--I1=8192,2,64' '--D1=2048,1,32' '--LL=98304,12,64')
    compile gcc -g -O0 cache/assorted.c
    compare ./program
    assert_misses_agree
}

@test "plain accesses give exactly Cachegrind's counts" {
    compile_bare gcc '-DBODY=add 60(%rbx), %rax; incl 128(%rbx); mov %rax, 8(%rbx)' cache/quirks.S
    compare ./program
    assert_equal "${ours[*]}" "${theirs[*]}"
    # The load lies across two lines and is one miss. The store hits the first of them.
    assert_equal "${ours[*]:2}" "2000 1000 2000 $((2000 + ours[1]))"
}

@test "the counts differ where Valgrind's translation is not the processor's" {
    # shellcheck disable=SC2016 # the dollars are the assembler's
    {
        assert_excess 'mov (%rbx), %rax; mov %rbx, %rax' '0 0 1 0 1 1'
        assert_excess 'andl $0, (%rbx)' '0 0 1 -1 0 0'
        assert_excess 'lock incl (%rbx)' '0 0 -1 0 0 0'
        assert_excess 'bt %rcx, %rax' '0 0 0 -1 0 0'
        assert_excess 'mov %rbx, %rdi; mov $10, %ecx; rep stosb' '-10 0 0 0 0 0'
        assert_excess 'fxsave (%rbx)' '0 0 0 -17 -5 -5'
        assert_excess 'test %ebx, %ebx; jnz 2f; cmp $1, %eax; je 2f; nop; 2:' '-2 0 0 0 0 0'
    }
}
