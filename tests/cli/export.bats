#!/usr/bin/env bats
# gleipnir export, against lackey and the text trace.

load helpers

# rows FORMAT COLUMN...: those columns of ./stdout, as Python reads them, between bars.
rows() {
    "$PYTHON" -X utf8 -c 'import csv, json, sys
lines = open("stdout", newline="", encoding="utf-8")
for row in csv.DictReader(lines, strict=True) if sys.argv[1] == "csv" else map(json.loads, lines):
    print(*(row[column] for column in sys.argv[2:]), sep="|")' "$@"
}

# with_names NAME...: a text trace in which each is a function and its variable.
with_names() {
    local name
    echo 'START PID 1'
    for name; do
        printf 'L 000001000 4 1 G %s GV %s\n' "$name" "$name"
    done
    echo 'X END 1 at 1'
}

@test "lackey's format is what lackey writes" {
    compile_bare gcc -O0 -ffreestanding -fno-pie -fno-stack-protector workload.c
    "$VALGRIND" --tool=lackey --trace-mem=yes --vex-guest-chase=no --log-file=lackey ./program
    grep -v '^==' lackey >expected
    gleipnir export --format=lackey lackey | cmp - expected

    compile_bare gcc accesses/branches.S
    "$VALGRIND" --tool=lackey --trace-mem=yes --vex-guest-chase=no --log-file=lackey ./program
    gleipnir export --format=lackey --kind=I -- ./program | diff <(grep '^I' lackey) -
}

@test "din and extended din write a modify as a read and a write" {
    printf '%s\n' 'I  00401000,3' ' L 1ffefffd10,16' ' S 00000020,1' ' M ffffffffff600000,8' >lackey
    gleipnir export --format=din lackey |
        assert_lines '2 401000' '0 1ffefffd10' '1 20' {0,1}' ffffffffff600000'
    gleipnir export --format=xdin -o out lackey
    assert_lines 'i 401000 3' 'r 1ffefffd10 10' 'w 20 1' {r,w}' ffffffffff600000 8' <out
}

@test "CSV and JSON Lines hold the text trace's accesses, with file and line" {
    compile gcc -g ledger.c
    record_both 0
    local format op address size thread segment function name line
    grep '^[LSM] ' text | while read -r op address size thread segment function _ name; do
        echo "$op|$((16#$address))|$size|$thread|$segment|$function|${name%%[.[]*}|$name"
    done >expected
    line=$(grep -n 'reserve.balance =' "$PROGRAMS/ledger.c" | cut -d : -f 1)
    for format in csv jsonl; do
        expect_status 0 export --format=$format binary
        rows $format op address size thread segment function variable name | diff expected -
        expect_status 0 export --format=$format --variable=reserve binary
        [[ $(rows $format file line name) == *"/ledger.c|$line|reserve.balance" ]]
    done
}

@test "an address is a signed 64-bit number" {
    printf ' L %s,1\n' 7fffffffffffffff 8000000000000000 ffffffffff600000 >high
    local format
    for format in csv jsonl; do
        expect_status 0 export --format=$format high
        rows $format address | assert_lines 9223372036854775807 -9223372036854775808 -10485760
    done
}

@test "awkward names stay text" {
    with_names 'f<a,%20b>' 'say"hi"' 'a\b' $'caf\xc3\xa9' $'bad\xff' 'two%0Alines' =1+1 @x nan NA >trace
    local column
    for column in function name; do
        expect_status 0 export --format=csv trace
        rows csv $column | assert_lines 'f<a, b>' 'say%22hi%22' 'a%5Cb' café 'bad%FF' 'two%0Alines' \
            "'=1+1" "'@x" "'nan" "'NA"
        expect_status 0 export --format=jsonl trace
        rows jsonl $column | assert_lines 'f<a, b>' 'say"hi"' 'a\b' café 'bad%FF' 'two%0Alines' \
            =1+1 @x nan NA
    done
}

@test "a Fortran member keeps its name" {
    printf '%s\n' 'START PID 1' 'S 000001000 4 1 G f GS p%dead' 'X END 1 at 1' >trace
    expect_status 0 export --format=csv trace
    rows csv variable name | assert_lines 'p|p%dead'
}

@test "long names, across many buffers" {
    local name names=()
    name=$(head -c 16000 /dev/zero | tr '\0' n)
    while ((${#names[@]} < 100)); do names+=("$name"); done
    with_names "${names[@]}" >trace
    gleipnir dump trace | cmp - trace
    expect_status 0 export --format=csv trace
    rows csv function variable name | uniq -c | assert_lines "    100 $name|$name|$name"
}

@test "several traces share one header" {
    echo '0 10' >small.din
    expect_status 0 export --format=csv small.din small.din
    rows csv address | assert_lines 16 16
}
