#!/usr/bin/env bats
# The variables of shared libraries; see programs/names/report.h.

load helpers

# build_plugins COMPILER FLAG...
build_plugins() {
    local name
    for name in linked first other; do
        compile "$@" -g -fPIC -shared -DPREFIX=$name names/plugin.c -o lib$name.so
    done
    compile "$1" -g names/plugins.c names/report.c -rdynamic -L. -llinked -Wl,-rpath,"$PWD"
}

check_plugins() {
    build_plugins "$@"
    trace ./program
    check_names
}

@test "thread-local variables that are allocated on first use" {
    check_plugins gcc -O0
    check_plugins clang -O2
}

@test "thread-local variables at a fixed distance from the thread pointer" {
    check_plugins gcc -O2 -ftls-model=initial-exec
}

@test "thread-local variables reached through descriptors" {
    check_plugins gcc -O2 -mtls-dialect=gnu2
}

@test "a binary trace names the thread-local variables of libraries" {
    build_plugins gcc -O2
    check_binary_names ./program
}

@test "a clang program's copy of a variable gets its type from the library" {
    compile clang -g -fPIC -shared names/library.c -o libnames.so
    compile clang -g -fno-pie -no-pie names/{copied,report}.c -L. -lnames -Wl,-rpath,"$PWD"
    readelf -r program | grep -q 'COPY.* exported'
    trace ./program
    check_names
}
