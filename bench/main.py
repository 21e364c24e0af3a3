"""Measures Gleipnir beside its peers: make bench BENCH_FLAGS='...'.

The exit status is 1 if a run failed. A missed target is only reported.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import machine
import suite_advice
import suite_binary
import suite_cache
import suite_processes
import suite_text
import suite_trust
from measure import BenchError
from table import Row, print_results
from testbed import Testbed
from workloads import WORKLOADS

SUITES = {
    "text": suite_text.ROWS,
    "binary": suite_binary.ROWS,
    "processes": suite_processes.ROWS,
    "cache": suite_cache.ROWS,
    "advice": suite_advice.ROWS,
    "trust": suite_trust.ROWS,
}


def parse_arguments() -> tuple[argparse.Namespace, list[Row]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True)
    parser.add_argument("--valgrind", default="valgrind")
    parser.add_argument("--drrun", type=Path, metavar="PATH",
                        help="DynamoRIO's drrun, to compare with drmemtrace")
    parser.add_argument("--dinero", type=Path, metavar="PATH",
                        help="Dinero IV, to compare with gleipnir dinero")
    for option, names in (
            ("--suites", list(SUITES)),
            ("--rows", [row.name for rows in SUITES.values() for row in rows]),
            ("--workloads", [workload.name for workload in WORKLOADS])):
        parser.add_argument(option, nargs="+", choices=names, default=names,
                            metavar="NAME", help="any of: %(choices)s")
    parser.add_argument("--repetitions", type=int, default=2, metavar="N",
                        help="runs to take the best of (default %(default)s)")
    parser.add_argument("--scratch", type=Path, metavar="DIR",
                        help="where to write traces of a few GB "
                             "(default: the build folder)")
    arguments = parser.parse_args()

    rows = [row for suite in arguments.suites for row in SUITES[suite]
            if row.name in arguments.rows]
    if not rows:
        parser.error("these suites have none of these rows")
    if arguments.repetitions < 1:
        parser.error("--repetitions must be at least 1")
    return arguments, rows


def report(bed: Testbed, rows: Sequence[Row]) -> int:
    """Prints every row, even after one fails, and gives the exit status."""
    status = 0
    for subject, fact in machine.describe(bed).items():
        print(f"{subject:<11}{fact}")
    for row in rows:
        try:
            print_results(row, bed)
        except (BenchError, FileNotFoundError) as error:
            print(f"bench: {row.name} failed: {error}", file=sys.stderr)
            status = 1
    return status


def main() -> int:
    arguments, rows = parse_arguments()
    # The peers come from Valgrind's own installation.
    os.environ.pop("VALGRIND_LIB", None)
    parent = (arguments.scratch or arguments.build_dir).resolve()
    workloads = [workload for workload in WORKLOADS
                 if workload.name in arguments.workloads]
    with tempfile.TemporaryDirectory(prefix="bench-", dir=parent) as scratch:
        return report(Testbed(arguments.build_dir.resolve(),
                              arguments.valgrind, Path(scratch), workloads,
                              arguments.repetitions, arguments.drrun,
                              arguments.dinero), rows)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as failure:
        sys.exit(f"bench: {failure}")
