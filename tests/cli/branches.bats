#!/usr/bin/env bats
# The exports that follow control flow: branches and champsim.

load helpers

# labelled FILE...: each row from its address on, with ./program's labels for addresses.
labelled() {
    nm -t d program | awk -F '[ ,]' 'NR == FNR { label[$1 + 0] = $3; next } FNR > 1 {
        print ($4 in label ? label[$4] : $4 ? "?" : "-"), $5, $6 $8, ($7 in label ? label[$7] : $7 ? "?" : "-")
    }' - "$@"
}

@test "a branch of each kind, whole or in a range" {
    compile_bare gcc flow/kinds.S
    gleipnir record -o trace -- ./program
    expect_status 0 export --format=branches trace
    labelled stdout | assert_lines '- switch 1 -' 'twice conditional 1 again' \
        'twice conditional 0 again' 'hop jump 1 landed' 'calls call 1 leaf' 'leaf return 1 back' \
        'calls_register indirect_call 1 leaf' 'leaf return 1 back_again' \
        'back_again indirect_jump 1 by_memory' 'counts conditional 1 counts' \
        'counts conditional 0 counts' 'on_zero conditional 1 end' 'never conditional 0 _start'
    # The rep counts once.
    support csv_rows stdout instructions | xargs | assert_lines '0 4 2 1 4 1 2 1 1 2 1 1 2'
    # The first return is the 12th instruction.
    expect_status 0 export --format=branches --from=6 --to=12 - <trace
    labelled stdout | assert_lines '- switch 1 -' 'hop jump 1 landed' 'calls call 1 leaf' \
        'leaf return 1 back'
}

@test "both formats agree with the processor" {
    local source result=0
    compile gcc -O1 single_step.c -lZydis -o single_step
    for source in flow/kinds.S workload.c; do
        compile_bare gcc -Os $source -ffreestanding -fno-pie -fno-stack-protector
        ./single_step ./program >processor || result=$?
        ((result != 77)) || skip "ptrace is not permitted here"
        gleipnir record -o trace -- ./program
        gleipnir export --format=branches -o branches trace
        gleipnir export --format=champsim -o champsim trace
        support check_flow program processor branches champsim
    done
}

@test "switches and signals leave every outcome known, per thread and per core" {
    local per signals
    compile gcc -O1 -pthread -no-pie flow/interrupted.c
    signals=$(gleipnir record --fair-sched=yes -o trace -- ./program)
    for per in thread core; do
        gleipnir export --format=branches --function=spin --per=$per -o $per trace
        labelled $per.* | grep -v switch | sort | uniq -c | xargs -L1 | assert_lines \
            "$signals - signal 14 -" "$signals - signal_return 14 -" \
            '300000 calls indirect_call 1 leaf' '300000 leaf return 1 back' '2 leaves return 1 ?' \
            '2 repeats conditional 0 calls' '299998 repeats conditional 1 calls'
    done
    assert_count 150000 ',return,1,'"$(nm -t d program | sed -n 's/^0*\(.*\) t back$/\1/p')," thread.2

    gleipnir export --format=branches --function=spin --per=core --cores=1 -o one trace
    # Each row is of the thread that the last switch named.
    awk -F , 'NR > 1 && $2 + 0 != named { exit 1 } $5 == "switch" { named = $8; switches++ }
        END { if (switches < 3) exit 1 }' named=0 one.0
    gleipnir export --format=branches --thread=2 --function=spin --per=core --cores=2 -o two trace
    assert_equal "$(echo two.*)" two.1
    expect_status 0 export --format=champsim --to=1M -o /dev/null trace
    assert_match '2 threads follow each other' log
}

@test "what was not traced gives no wrong target" {
    compile_bare gcc flow/kinds.S
    # The 4th instruction is a conditional branch, and the 12th a return.
    expect_status 0 export --format=branches --trace-for=4 --trace-every=8 -- ./program
    labelled stdout | head -n 5 | assert_lines '- switch 1 -' 'twice conditional  again' \
        '- gap  -' 'calls call 1 leaf' 'leaf return 1 -'
    compile gcc -xc - <<<'int puts(const char *); int main(void) { return !puts(""); }'
    expect_status 0 export --format=branches --ignore-sonames=libc -- ./program
    assert_match 'computed targets are left empty' log
    assert_match ',indirect_jump,1,,' stdout
}

@test "traces and options that these formats cannot take" {
    echo '2 1000' >din
    expect_status 1 export --format=branches -o out din
    assert_match 'lacks the bytes of its instructions' log
    [[ ! -e out ]]
    expect_status 2 export --format=branches --per=core din
    expect_status 2 export --format=champsim --variable=x din
    expect_status 2 export --format=champsim --cores=0 din
    expect_status 2 export --format=din --per=thread -o out din
}
