"""Cachegrind's counts, and a trace of the same run at the same addresses."""

import csv
import os
import re
import subprocess
from pathlib import Path

from measure import BenchError, Command, Run
from testbed import Testbed

CACHES = ("--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64")
# The pinned stack starts at a multiple of this.
STACK_PERIOD = 256 * 1024

# By Cachegrind's names for its events.
Counts = dict[str, int]


def run_cachegrind(bed: Testbed, program: Command) -> tuple[Run, Counts]:
    with bed.temporary_file() as profile:
        result = bed.peer("cachegrind", _beside_gleipnir(bed, program),
                          "--cache-sim=yes", *CACHES,
                          f"--cachegrind-out-file={profile}")
        fields = dict(re.findall(r"^(events|summary): (.*)",
                                 profile.read_text(errors="replace"),
                                 re.MULTILINE))
    return result, dict(zip(fields["events"].split(),
                            map(int, fields["summary"].split())))


def matching_options(bed: Testbed, program: Command) -> list[str]:
    """Tool options that trace what Cachegrind sees, in the same cache sets."""
    probe = _beside_gleipnir(bed, program).under(
        *bed.launcher("none"), "-d", "-d")
    with subprocess.Popen(probe.argv, env={**os.environ, **probe.env},
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as valgrind:
        for line in valgrind.stderr or ():
            if found := re.search(rb"initial_SP=(\w+)", line):
                valgrind.kill()
                return ["--trace-from-start=yes",
                        f"--stack-offset={-int(found[1], 16) % STACK_PERIOD}"]
    raise BenchError("valgrind -d -d did not give the first stack pointer")


def record_alike(bed: Testbed, program: Command, trace: Path) -> None:
    bed.gleipnir(program, trace, "--out-format=binary",
                 *matching_options(bed, program))


def d1_counts(result: Run) -> Counts:
    """From the CSV of gleipnir sim, summed over its rows."""
    rows = [row for row in csv.DictReader(result.output_start.splitlines())
            if row["level"] == "D1"]
    return {event: sum(int(row[column]) for row in rows)
            for event, column in (("Dr", "reads"), ("Dw", "writes"),
                                  ("D1mr", "read_misses"),
                                  ("D1mw", "write_misses"))}


def _beside_gleipnir(bed: Testbed, program: Command) -> Command:
    """The folder's name moves the stack and the loader's data."""
    return program.under(VALGRIND_LIB=str(bed.tool_folder))
