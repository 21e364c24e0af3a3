"""The text trace: its speed, start-up, cost while off, and memory."""

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import large_program
from measure import BLOCK_BYTES, NOWHERE, BenchError, Command, Run, blocks, run
from table import Result, Row, Target
from testbed import Testbed
from workloads import Workload, compiled, own

MEGA = 1e6
TOGGLE_PAIRS = 200_000
TAIL_BYTES = 4096
WAIT_FOR_MARKER = "--trace-from-start=no"


@dataclass(frozen=True)
class Extent:
    lines: int
    size: int


def null(bed: Testbed) -> Iterator[Result]:
    """Named data records to /dev/null, beside lackey --trace-mem=yes.

    Ours is the whole command, start-up included. Lackey runs a smaller size,
    so its start-up is left out: the time and lines of a run of size 0 are
    subtracted. Its instruction lines count, and its basic counts are off.
    Lines are counted in an untimed run to a file.
    """
    for workload in bed.workloads:
        program, small, idle = (
            workload.command(bed.scratch, size)
            for size in (workload.text_size, workload.lackey_size, 0))
        lines = _text_extent(bed, workload).lines
        peer_lines = _lackey_lines(bed, small) - _lackey_lines(bed, idle)
        ours, peer, start_up = bed.best_seconds(
            lambda: bed.gleipnir(program, NOWHERE),
            lambda: _lackey(bed, small, NOWHERE),
            lambda: _lackey(bed, idle, NOWHERE))
        if peer <= start_up:
            raise BenchError("too much noise to tell lackey's start-up apart")
        yield Result(workload.name, lines / ours / MEGA,
                     peer_lines / (peer - start_up) / MEGA,
                     f"{lines / MEGA:.0f} M and {peer_lines / MEGA:.1f} M "
                     "lines")


def file(bed: Testbed) -> Iterator[Result]:
    """The same to a file, beside the slower of /dev/null and plain writing.

    Plain writing is dd putting as many bytes in the same folder. Neither side
    syncs, and each file is deleted before the next run.
    """
    for workload in bed.workloads:
        program = workload.command(bed.scratch, workload.text_size)
        size = _text_extent(bed, workload).size
        ours, discarding, writing = bed.best_seconds(
            lambda: _trace_to_file(bed, program),
            lambda: bed.gleipnir(program, NOWHERE),
            lambda: _write_plainly(bed, size))
        yield Result(workload.name, ours, max(discarding, writing),
                     f"{size / MEGA:.0f} MB; null {discarding:.2f} s, "
                     f"dd {writing:.2f} s")


def tiny(bed: Testbed) -> Iterator[Result]:
    """A tiny program with --read-var-info=yes, beside plain --tool=none."""
    program = own("mergesort", "-O0")(bed.scratch, 10)
    yield _beside_none(bed, "sort 10 records", program, "--read-var-info=yes")


def dwarf(bed: Testbed) -> Iterator[Result]:
    """A short region of a program with much DWARF, beside --tool=none."""
    program = large_program.build(bed.scratch)
    yield _beside_none(bed, f"{program.stat().st_size / MEGA:.0f} MB file",
                       Command([str(program), "10"]))


def off(bed: Testbed) -> Iterator[Result]:
    """Tracing never starts, beside --tool=none. Large sizes."""
    for workload in bed.workloads:
        program = workload.command(bed.scratch, workload.large_size)
        yield _beside_none(bed, workload.name, program, WAIT_FOR_MARKER,
                           least_records=0)


def stopped(bed: Testbed) -> Iterator[Result]:
    """Tracing starts and stops before main, beside --tool=none. Large sizes.

    The markers are in a library that both sides preload.
    """
    library = compiled(bed.scratch, "trace_briefly", "-shared", "-fPIC")
    for workload in bed.workloads:
        program = replace(workload.command(bed.scratch, workload.large_size),
                          env={"LD_PRELOAD": str(library)})
        yield _beside_none(bed, workload.name, program, WAIT_FOR_MARKER)


def toggle(bed: Testbed) -> Iterator[Result]:
    """Start/stop pairs around one statement, beside --tool=none."""
    program = own("toggle", "-O2")(bed.scratch, TOGGLE_PAIRS)
    yield _beside_none(bed, f"{TOGGLE_PAIRS:,} pairs", program,
                       least_records=TOGGLE_PAIRS)


def memory(bed: Testbed) -> Iterator[Result]:
    """Peak memory while tracing, beside --tool=none. Large sizes, one run.

    Ours is Valgrind's resident peak plus the recorder's, so the ring that
    they share counts twice.
    """
    for workload in bed.workloads:
        yield _peaks(bed, workload, workload.large_size)


def growth(bed: Testbed) -> Iterator[Result]:
    """The same peak, beside our own peak on a run a tenth as long.

    The program's own growth, as --tool=none shows it, is added to the latter.
    Flat is taken to mean within a tenth.
    """
    for workload in bed.workloads:
        long = _peaks(bed, workload, workload.large_size)
        short = _peaks(bed, workload, workload.large_size // 10)
        yield replace(long, peer=short.ours + long.peer - short.peer)


ROWS = (
    Row(null, "M lines/s", Target(">=", 10)),
    Row(file, "s", Target("<=", 1.3)),
    Row(tiny, "s", Target("<=", 1)),
    Row(dwarf, "s", Target("<=", 1)),
    Row(off, "s", Target("<=", 1.3)),
    Row(stopped, "s", Target("<=", 1.3)),
    Row(toggle, "s", Target("<=", 3)),
    Row(memory, "MB", Target("<=", 150, "excess")),
    Row(growth, "MB", Target("<=", 1.1)),
)


def _beside_none(bed: Testbed, name: str, program: Command, *options: str,
                 least_records: int = 1) -> Result:
    ours, peer = bed.best_seconds(
        lambda: _trace_to_file(bed, program, *options,
                               least_records=least_records),
        lambda: bed.peer("none", program))
    return Result(name, ours, peer)


@functools.cache
def _peaks(bed: Testbed, workload: Workload, size: int) -> Result:
    program = workload.command(bed.scratch, size)
    return Result(workload.name,
                  bed.gleipnir(program, NOWHERE).peak_bytes / MEGA,
                  bed.peer("none", program).peak_bytes / MEGA)


def _trace_to_file(bed: Testbed, program: Command, *options: str,
                   least_records: int = 1) -> Run:
    with bed.temporary_file() as trace:
        result = bed.gleipnir(program, trace, *options)
        _check_trace(trace, least_records)
        return result


@functools.cache
def _text_extent(bed: Testbed, workload: Workload) -> Extent:
    with bed.temporary_file() as trace:
        bed.gleipnir(workload.command(bed.scratch, workload.text_size), trace)
        _check_trace(trace, least_records=1)
        return Extent(_count_lines(trace), trace.stat().st_size)


def _check_trace(trace: Path, least_records: int) -> None:
    """Refuses a run that was quick because it left work undone."""
    with trace.open("rb") as text:
        records = (line for line in text if line[:2] in (b"L ", b"S ", b"M "))
        if not all(next(records, None) for _ in range(least_records)):
            raise BenchError(f"the trace has under {least_records} records")
        text.seek(max(0, text.seek(0, os.SEEK_END) - TAIL_BYTES))
        if not text.read().rstrip().rpartition(b"\n")[2].startswith(b"X END "):
            raise BenchError("the trace does not end in X END")


def _lackey(bed: Testbed, program: Command, log: Path) -> Run:
    return bed.peer("lackey", program, "--trace-mem=yes", "--basic-counts=no",
                    f"--log-file={log}")


def _lackey_lines(bed: Testbed, program: Command) -> int:
    with bed.temporary_file() as log:
        _lackey(bed, program, log)
        return _count_lines(log)


def _write_plainly(bed: Testbed, size: int) -> Run:
    with bed.temporary_file() as path:
        return run(Command(["dd", "if=/dev/zero", f"of={path}",
                            f"bs={BLOCK_BYTES}", f"count={size}",
                            "iflag=count_bytes"]))


def _count_lines(path: Path) -> int:
    with path.open("rb") as text:
        return sum(block.count(b"\n") for block in blocks(text))
