# What the tests of the heap share. The programs report on themselves; see programs/heap/blocks.h.

load ../cli/helpers

# compile_reporting SOURCE COMPILER FLAG...
compile_reporting() {
    local report=$BATS_FILE_TMPDIR/report.o
    [[ -f $report ]] || compile gcc -g -O1 -c names/report.c -o "$report"
    compile "$2" -g -pthread -Wl,-z,now "heap/$1" "$report" "${@:3}"
}

# check_heap SOURCE COMPILER FLAG...
check_heap() {
    compile_reporting "$@"
    trace ./program
    support check_heap stdout trace*
}
