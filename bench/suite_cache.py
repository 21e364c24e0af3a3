"""The cache simulator and reuse distances, beside Cachegrind and Dinero IV."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cachegrind import (CACHES, Counts, d1_counts, matching_options,
                        record_alike, run_cachegrind)
from measure import BenchError, Command, Run, run
from table import Result, Row, Target
from testbed import Testbed
from workloads import THREADED, Workload

KILO = 1e3
MEGA = 1e6
SIM = ("sim", *CACHES, "--by=variable", "--format=csv")
DINERO_FLAGS = """
    -l1-isize 32k -l1-ibsize 64 -l1-iassoc 8
    -l1-dsize 32k -l1-dbsize 64 -l1-dassoc 8
    -l2-usize 8m -l2-ubsize 64 -l2-uassoc 16 -informat d""".split()
DIN_RANGE = ("--from=100M", "--to=115M")
# Cachegrind's accesses are not quite the processor's, and threads spin.
LEAST_SHARE_OF_ACCESSES = 0.8


@dataclass(frozen=True)
class Race:
    """The best times of three rivals that took turns, and two's counts."""

    stored: float
    live: float
    cachegrind: float
    our_counts: Counts
    peer_counts: Counts


def sim(bed: Testbed) -> Iterator[Result]:
    """gleipnir sim TRACE --by=variable, beside Cachegrind on the program.

    Both have the same three caches and include the loader. Large sizes, here
    and below. The targets for time are for the geometric mean.
    """
    return _stored_results(bed, bed.workloads)


def sim_live(bed: Testbed) -> Iterator[Result]:
    """The same with -- PROGRAM and no trace, beside those Cachegrind runs."""
    return _live_results(bed, bed.workloads)


def dinero(bed: Testbed) -> Iterator[Result]:
    """gleipnir dinero beside Dinero IV, whose counts it must equal.

    The same three caches, on a din file of 15 million instructions and their
    accesses.
    """
    for workload in bed.workloads:
        with bed.temporary_file() as din:
            run(bed.command("export", "--format=din", *DIN_RANGE,
                            "--trace-instructions=yes", "-o", str(din),
                            str(large_trace(bed, workload))))
            ours, peer = bed.best_runs(
                lambda: run(Command(
                    bed.command("dinero", *DINERO_FLAGS).argv, din)),
                lambda: run(Command([str(bed.dinero), *DINERO_FLAGS], din)))
        if _dinero_figures(ours) != _dinero_figures(peer):
            raise BenchError(f"the counts for {workload.name} differ")
        yield Result(workload.name, ours.seconds, peer.seconds)


def sim_defaults(bed: Testbed) -> Iterator[Result]:
    """gleipnir sim TRACE with no options, beside our own time in row sim."""
    return _beside_first_row(bed, "sim")


def reuse(bed: Testbed) -> Iterator[Result]:
    """gleipnir reuse TRACE, beside our own time in row sim."""
    return _beside_first_row(bed, "reuse")


def report(bed: Testbed) -> Iterator[Result]:
    """gleipnir report TRACE, beside our own time in row sim_defaults."""
    for workload in bed.workloads:
        seconds, size = _report(bed, workload)
        yield Result(workload.name, seconds,
                     _with_defaults(bed, "sim", workload).seconds,
                     f"a page of {size / MEGA:.2f} MB")


def sim_growth(bed: Testbed) -> Iterator[Result]:
    """Peak memory of gleipnir sim, beside that on a trace a tenth as long.

    Flat is taken to mean within a tenth.
    """
    return _growth(bed, "sim", [*bed.workloads, *THREADED])


def reuse_growth(bed: Testbed) -> Iterator[Result]:
    """The same for gleipnir reuse."""
    return _growth(bed, "reuse", bed.workloads)


def d1_misses(bed: Testbed) -> Iterator[Result]:
    """D1 misses in row sim, with the stack where Cachegrind has it."""
    for workload in bed.workloads:
        race = _race(bed, workload)
        ours, peer = (counts["D1mr"] + counts["D1mw"]
                      for counts in (race.our_counts, race.peer_counts))
        yield Result(workload.name, ours / KILO, peer / KILO,
                     f"{ours - peer:+,} misses")


def sim_threads(bed: Testbed) -> Iterator[Result]:
    """As row sim, for four threads. Cachegrind has one core, and we four."""
    return _stored_results(bed, THREADED)


def sim_threads_live(bed: Testbed) -> Iterator[Result]:
    """As row sim_live, for four threads."""
    return _live_results(bed, THREADED)


ROWS = (
    Row(sim, "s", Target("<=", 1 / 2)),
    Row(sim_live, "s", Target("<=", 1 / 1.5)),
    Row(dinero, "s", Target("<=", 1 / 3), needs="dinero"),
    Row(sim_defaults, "s", Target("<=", 3)),
    Row(reuse, "s", Target("<=", 3)),
    Row(report, "s", Target("<=", 5)),
    Row(sim_growth, "MB", Target("<=", 1.1)),
    Row(reuse_growth, "MB", Target("<=", 1.1)),
    Row(d1_misses, "K", Target("<=", 1, "deviation")),
    Row(sim_threads, "s", Target("<=", 1 / 2)),
    Row(sim_threads_live, "s", Target("<=", 1 / 1.5)),
)


@functools.cache
def large_trace(bed: Testbed, workload: Workload, divisor: int = 1) -> Path:
    trace = bed.scratch / f"{workload.name}-{divisor}.trace"
    record_alike(
        bed, workload.command(bed.scratch, workload.large_size // divisor),
        trace)
    return trace


@functools.cache
def _race(bed: Testbed, workload: Workload) -> Race:
    program = workload.command(bed.scratch, workload.large_size)
    stored_command = bed.command(*SIM, str(large_trace(bed, workload)))
    live_command = program.under(*bed.command(
        *SIM, "--command-line-only=yes", *matching_options(bed, program),
        "--").argv)
    peer_counts: Counts = {}

    def cachegrind() -> Run:
        result, counts = run_cachegrind(bed, program)
        peer_counts.update(counts)
        return result

    stored, live, peer = bed.best_runs(
        lambda: run(stored_command), lambda: run(live_command), cachegrind)
    for counts in d1_counts(stored), d1_counts(live):
        if _accesses(counts) < LEAST_SHARE_OF_ACCESSES * _accesses(peer_counts):
            raise BenchError(f"only {_accesses(counts):,} accesses of "
                             f"{workload.name} were simulated")
    return Race(stored.seconds, live.seconds, peer.seconds, d1_counts(stored),
                peer_counts)


def _accesses(counts: Counts) -> int:
    return counts["Dr"] + counts["Dw"]


def _stored_results(bed: Testbed,
                    workloads: Sequence[Workload]) -> Iterator[Result]:
    for workload in workloads:
        race = _race(bed, workload)
        nanoseconds = race.stored / _accesses(race.our_counts) * 1e9
        yield Result(workload.name, race.stored, race.cachegrind,
                     f"{nanoseconds:.2f} ns per access")


def _live_results(bed: Testbed,
                  workloads: Sequence[Workload]) -> Iterator[Result]:
    for workload in workloads:
        race = _race(bed, workload)
        yield Result(workload.name, race.live, race.cachegrind)


@functools.cache
def _with_defaults(bed: Testbed, subcommand: str, workload: Workload) -> Run:
    command = bed.command(subcommand, str(large_trace(bed, workload)))
    return bed.best_runs(lambda: run(command))[0]


def _report(bed: Testbed, workload: Workload) -> tuple[float, int]:
    with bed.temporary_file() as page:
        command = bed.command("report", "-o", str(page),
                              str(large_trace(bed, workload)))
        best = bed.best_runs(lambda: run(command))[0]
        return best.seconds, page.stat().st_size


def _beside_first_row(bed: Testbed, subcommand: str) -> Iterator[Result]:
    for workload in bed.workloads:
        yield Result(workload.name,
                     _with_defaults(bed, subcommand, workload).seconds,
                     _race(bed, workload).stored)


def _growth(bed: Testbed, subcommand: str,
            workloads: Sequence[Workload]) -> Iterator[Result]:
    for workload in workloads:
        long = _with_defaults(bed, subcommand, workload)
        short = run(bed.command(subcommand, str(large_trace(bed, workload, 10))))
        yield Result(workload.name, long.peak_bytes / MEGA,
                     short.peak_bytes / MEGA)


def _dinero_figures(result: Run) -> list[str]:
    table = result.output_start.partition("---Simulation complete.")[2]
    figures = re.findall(r"\d[\d.]*", table.partition("---Execution")[0])
    if not figures:
        raise BenchError("a Dinero run printed no table")
    return figures
