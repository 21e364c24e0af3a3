#!/usr/bin/env bats
# Installs from what `make dist` ships. The tests share one build, made as an ordinary user.

# Root could write anywhere, which would hide a write outside the prefix.
as_user() {
    if ((EUID == 0)); then
        setpriv --reuid=65534 --regid=65534 --clear-groups env HOME="$WORK" "$@"
    else
        "$@"
    fi
}

# The flags need a libc, so the tool links and runs only if it ignores them. -O0 is for speed.
configure() {
    as_user ../source/configure --quiet --config-cache VALGRIND="$VALGRIND" \
        CFLAGS='-O0 -fstack-protector-all -fPIE' LDFLAGS='-pie -Wl,-z,now' "$@"
}

list_files() {
    (cd "$1" && find . ! -type d | sort)
}

setup_file() {
    # Not under bats's own folder, which only its owner can enter.
    WORK=$(mktemp -d)
    export WORK
    make -s -C "$GLEIPNIR_BUILD" distdir distdir="$WORK/source"
    mkdir "$WORK/build"
    ((EUID != 0)) || chown -R 65534:65534 "$WORK"
    cd "$WORK/build" || return
    configure
    as_user make -s -j2
}

teardown_file() {
    rm -rf "$WORK"
}

setup() {
    unset VALGRIND_LIB
    cd "$WORK/build" || return
    valgrind_folder=$(sed -n 's/^VALGRIND_RUNTIME = //p' Makefile)
}

@test "a prefix install traces the example, and keeps Valgrind's other tools working" {
    local prefix=$WORK/prefix
    configure --prefix="$prefix"
    as_user make -s install
    [ -z "$(find "$prefix" -lname "$WORK/*")" ]

    cd "$BATS_TEST_TMPDIR"
    gcc -g -I "$prefix/include" "$WORK/source/examples/particles.c" -o particles
    export VALGRIND_LIB=$prefix/libexec/gleipnir
    "$VALGRIND" -q --tool=gleipnir --gleipnir-out-file=trace ./particles
    # Each of the ten steps stores it once.
    [ "$(grep -c '^S .* G advance GS particles\[2\]\.position\.x$' trace)" -eq 10 ]
    "$VALGRIND" -q --tool=none ./particles

    as_user make -s -C "$WORK/build" uninstall
    [ -z "$(list_files "$prefix")" ]
}

@test "the installed command and library work, also after the prefix has moved" {
    local prefix=$WORK/prefix moved=$WORK/moved flags
    configure --prefix="$prefix"
    as_user make -s install
    mv "$prefix" "$moved"
    [ -f "$moved/share/man/man1/gleipnir.1" ]

    cd "$BATS_TEST_TMPDIR"
    cp "$WORK/source/tests/programs/ledger.c" .
    gcc -g -I "$moved/include" ledger.c -o ledger
    ln -s "$moved/bin/gleipnir" link
    ./link record -o trace -- ./ledger
    rm ledger
    ln -sf /nowhere "$moved/libexec/gleipnir/vgpreload_core-amd64-linux.so"
    run ./link record -- true
    [ "$status" -eq 1 ]
    [[ $output == *"Valgrind has moved"*"install Gleipnir again"* ]]

    read -ra flags < <(PKG_CONFIG_PATH=$moved/lib/pkgconfig \
        pkg-config --define-prefix --cflags --libs gleipnir)
    gcc -Wall -Wextra -Werror "$WORK/source/examples/first_stores.c" "${flags[@]}" -o first_stores
    LD_LIBRARY_PATH=$moved/lib ./first_stores trace >report
    diff <(grep -A2 -x reserve.balance report | sed 's|[^ ]*/||') - <<END
reserve.balance
    settle ledger.c:$(sed -n '/reserve.balance =/=' ledger.c)
    main ledger.c:$(sed -n '/settle(branch)/=' ledger.c)
END
}

@test "the library exports just its header's functions, and each part links only what it needs" {
    diff <(grep -oP '^\w.*\b\Kgleipnir_\w+(?=\()' ../source/include/gleipnir_reader.h | sort) \
        <(nm -D --defined-only .libs/libgleipnir.so | sed -n 's/.* T \(.*\)@@GLEIPNIR_.*/\1/p' | sort)
    readelf -d .libs/libgleipnir.so | grep -q 'SONAME.*libgleipnir\.so\.0'
    [[ ! $(readelf -d .libs/libgleipnir.so) =~ libdwarf|libelf|Zydis ]]
    [[ ! $(readelf -d bin/gleipnir) =~ libmpi ]]
    [[ ! $(readelf -d libexec/gleipnir/gleipnir-recorder) =~ libarchive ]]
}

@test "a prefix install writes nothing outside the prefix, even for root" {
    local stage=$BATS_TEST_TMPDIR/stage
    configure --prefix=/opt/gleipnir
    make -s install DESTDIR="$stage"
    [ -x "$stage/opt/gleipnir/libexec/gleipnir/gleipnir-amd64-linux" ]
    [ -z "$(find "$stage" ! -type d ! -path "$stage/opt/gleipnir/*")" ]
}

@test "a default install joins Valgrind's folder under DESTDIR, and uninstalls cleanly" {
    local stage=$BATS_TEST_TMPDIR/stage ours=/usr/local/libexec/gleipnir name
    configure
    make -s install DESTDIR="$stage"
    [ -f "$stage/usr/local/include/gleipnir.h" ]
    for name in gleipnir-amd64-linux gleipnir-recorder; do
        [ -x "$stage$ours/$name" ]
        [ "$(readlink "$stage$valgrind_folder/$name")" = "$ours/$name" ]
    done
    [ "$(readlink "$stage$ours/default.supp")" = "$valgrind_folder/default.supp" ]

    make -s uninstall DESTDIR="$stage"
    [ -z "$(list_files "$stage")" ]
    [ ! -e "$stage$ours" ]
}

@test "configure names every missing package at once" {
    cd "$BATS_TEST_TMPDIR"
    run "$WORK/source/configure" --quiet PKG_CONFIG_LIBDIR=/nonexistent PKG_CONFIG_PATH= \
        ZYDIS_LIBS=-lnonexistent
    [ "$status" -eq 1 ]
    [[ $output == *"missing: Valgrind "*", GLib "*", libelf, "*"Zydis 4, libzstd"* ]]
    [[ $output == *"apt-get install valgrind libglib2.0-dev libelf-dev "*"libzydis-dev libzstd-dev"* ]]
}

@test "configure names the internals that Valgrind lacks" {
    cd "$BATS_TEST_TMPDIR"
    cp -R "$WORK/source" source
    echo --wrap=no_such_symbol >>source/gleipnir/tool/wrapped-symbols
    echo 'extern Int VG_(no_such_function)(Int fd);' >>source/gleipnir/tool/core_private.h
    run source/configure --quiet
    [ "$status" -eq 1 ]
    [[ $output == *"needs: no_such_symbol vgPlain_no_such_function" ]]
}
