#!/usr/bin/env bash
# ./quickstart.sh        installs missing packages, builds in ./build, traces and tunes an example
# ./quickstart.sh check  the same set-up, then the linters and every test
set -euo pipefail
cd "$(dirname "$0")"

readonly build_packages=(
    autoconf automake gcc libc6-dev libtool make pkgconf valgrind
    libarchive-dev libdeflate-dev libdwarf-dev libelf-dev libglib2.0-dev libiberty-dev
    libjansson-dev libzstd-dev libzydis-dev node-d3 zlib1g-dev
)
readonly check_packages=(
    bats clang dwz g++ gfortran git gzip libcmocka-dev libjemalloc-dev lld mold python3 sqlite3
    xz-utils zstd clang-format clang-tidy flake8 mypy shellcheck
    chromium chromium-driver eslint node-typescript python3-selenium
    libmpich-dev libopenmpi-dev mpich openmpi-bin
)

step() {
    printf '\n== %s\n' "$*"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" "quickstart.sh: failed: $*" >&2
        return 1
    }
}

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here, so nothing is installed; configure will name what is missing."
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>&1) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    step "Installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source fails the update, though the others may have all that we need.
    quietly "${apt[@]}" update || true
    quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

build() {
    step "Building in $PWD/build"
    # A release comes with configure; in a clone it may be stale.
    [[ -x configure && ! -e .git ]] || quietly autoreconf -i
    mkdir -p build
    (cd build && quietly ../configure "$@")
    quietly make -C build -j"$(nproc)"
}

trace_example() {
    local trace=build/example.txt
    step "Tracing examples/particles.c"
    set -x
    gcc -g -I include examples/particles.c -o build/particles
    build/bin/gleipnir record -o build/example.trace -- build/particles
    build/bin/gleipnir dump -o $trace build/example.trace
    { set +x; } 2>/dev/null

    step "From the $(wc -l <$trace) lines of $trace"
    echo "op address size thread segment function kind name"
    awk '/particles\[2\]/ { found = 1 } found && shown++ < 6' $trace

    step "For your own program, built with -g"
    cat <<END
  $PWD/build/bin/gleipnir report -- ./program
  VALGRIND_LIB=$PWD/build/libexec/gleipnir valgrind --tool=gleipnir ./program
After this, the folders and the variable can be left out:
  sudo make -C $PWD/build install
END
}

tune_example() {
    local trace=build/router.trace
    step "Tuning examples/advice/split.c"
    set -x
    gcc -g -O2 examples/advice/split.c -o build/router
    build/bin/gleipnir record -o $trace -- build/router
    { set +x; } 2>/dev/null

    step "The variables that miss most: gleipnir sim"
    build/bin/gleipnir sim --limit=3 $trace
    step "What to change: gleipnir advise"
    build/bin/gleipnir advise $trace
    step "All of it on one page: gleipnir report"
    build/bin/gleipnir report -o "$PWD/build/report.html" $trace
}

# Ends with the tests' count, in which a failed lint or build is one more failure.
check() {
    local lint_failed=0
    step "Linting"
    make -s -C build lint || lint_failed=1
    step "Testing"
    make -s -C build -j"$(nproc)" check 2>&1 | {
        local line passed=0 failed=1
        while IFS= read -r line; do
            if [[ $line =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
                passed=${BASH_REMATCH[1]} failed=${BASH_REMATCH[2]}
            else
                printf '%s\n' "$line"
            fi
        done
        ((lint_failed == 0)) || echo "FAIL make lint (see above)"
        echo "$passed passed, $((failed + lint_failed)) failed"
        ((failed + lint_failed == 0))
    }
}

case $* in
'')
    install_missing "${build_packages[@]}"
    build
    trace_example
    tune_example
    ;;
check)
    install_missing "${build_packages[@]}" "${check_packages[@]}"
    build --enable-werror
    check
    ;;
*)
    echo "usage: $0 [check]" >&2
    exit 2
    ;;
esac
