#!/usr/bin/env bats
# The checks are in page_test.py, where one browser serves them all.

load ../cli/helpers

@test "the page is right in a browser" {
    local candidate
    command -v chromium chromedriver >/dev/null || skip "needs chromium and chromium-driver"
    # Debian's packages are for its own Python, which need not be the first on the path.
    for candidate in "$PYTHON" /usr/bin/python3 ''; do
        [[ $candidate ]] || skip "needs python3-selenium"
        if "$candidate" -c 'import selenium' 2>/dev/null; then break; fi
    done
    GLEIPNIR=$GLEIPNIR "$candidate" -B "$BATS_TEST_DIRNAME/page_test.py" 3>&-
}

@test "report prints the path of its page, and can write to standard output" {
    printf '0 1000\n1 2000\n' >trace.din
    expect_status 0 report trace.din
    assert_equal "$(cat stdout)" "$(pwd -P)/gleipnir-report.html" "the path"
    expect_status 0 report -o - trace.din
    cmp stdout gleipnir-report.html
    grep -q 'Redistribution and use in source and binary forms' stdout
}

@test "report refuses its trace as the output, and a missing folder" {
    printf '0 1000\n' >trace.din
    expect_status 2 report -o trace.din trace.din
    assert_equal "$(cat trace.din)" '0 1000' "the trace"
    expect_status 1 report -o missing/page.html trace.din
    grep -q 'cannot write missing/page.html' log
}
