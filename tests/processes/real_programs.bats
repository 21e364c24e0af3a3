#!/usr/bin/env bats
# Real programs give the same output and status as under --tool=none, and whole traces.
# shellcheck disable=SC2016 # the traced shell expands them

load helpers

# check_program STATUS TRACES COMMAND...: there are at least so many traces.
check_program() {
    local status=0 traces
    timeout -s KILL 60 "$VALGRIND" -q --tool=none --trace-children=yes "${@:3}" >expected \
        2>expected-log 3>&- || status=$?
    assert_equal "$status" "$1" "exit status under --tool=none"
    [[ -s expected ]]
    run_in binary "$1" -q --trace-children=yes "${@:3}"
    cmp expected stdout
    diff expected-log <(grep -vE '^==[0-9]+== ' log)
    traces=(trace*)
    ((${#traces[@]} >= $2)) || fail "only ${traces[*]}"
    assert_whole "${traces[@]}"
}

@test "bash" {
    check_program 7 5 bash -c 'trap "echo caught" USR1; kill -USR1 $$
        echo "$(printf "b\na\n" | sort)"; (exit 3) & wait $!; echo $? >&2; exit 7'
}

@test "python3" {
    check_program 5 2 "$("$PYTHON" -c 'import sys; print(sys.executable)')" -S -c '
import os, sys, threading
thread = threading.Thread(target=lambda: print(sum(range(1000)), flush=True))
thread.start()
thread.join()
if not os.fork():
    os._exit(2)
print(os.wait()[1])
sys.exit(5)'
}

@test "git" {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    git init -q repository
    seq 100 >repository/numbers
    git -C repository add numbers
    seq 2 101 >repository/numbers
    check_program 1 1 git -C repository diff --exit-code
}

@test "gcc" {
    echo 'int square(int x) { return x * x; }' >square.c
    check_program 0 3 gcc -S -o - square.c
}

@test "sqlite3" {
    check_program 0 1 sqlite3 :memory: 'create table t as with recursive n(i) as
        (select 1 union all select i + 1 from n where i < 1000) select i from n;
        create index by_i on t(i); select count(*), sum(i * i) from t where i > 10'
}

@test "an OpenMP program" {
    compile gcc -g -fopenmp processes/openmp.c
    OMP_WAIT_POLICY=passive check_program 0 1 ./program
    gleipnir dump trace | awk '$1 == "S" && $8 ~ /^squares/ { print $4, $8 }' | sort >actual
    seq 0 399 | awk '{ print int($1 / 100) + 1, "squares[" $1 "]" }' | sort | diff - actual
}

@test "200 threads" {
    compile gcc -g -pthread processes/many_threads.c
    check_program 0 1 ./program
}
