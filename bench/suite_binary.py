"""The binary trace: recording, size, reading, seeking and memory."""

import functools
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import BenchError, Command, Run, run
from table import Result, Row, Target
from testbed import Testbed
from workloads import LIVE_BLOCKS, Workload

MEGA = 1e6
LEAST_ACCESSES = 100_000_000
LONG_INSTRUCTIONS = 10_000_000_000
RANGE_INSTRUCTIONS = 1000
REGULAR_BYTES_PER_ACCESS = 0.01


@dataclass(frozen=True)
class Extent:
    accesses: int
    instructions: int
    size: int


def record(bed: Testbed) -> Iterator[Result]:
    """gleipnir record to a file, whole command, beside --tool=none.

    Large sizes, here and below. The target is for the geometric mean.
    """
    for workload in bed.workloads:
        yield time_recording(bed, workload)


def drmemtrace(bed: Testbed) -> Iterator[Result]:
    """The same, beside offline drmemtrace: the faster of raw and lz4.

    Its files have no names, and need converting before use, which is left out.
    """
    for workload in bed.workloads:
        program = _large(bed, workload)
        ours, raw, lz4 = bed.best_seconds(
            lambda: _record(bed, program),
            lambda: _drmemtrace(bed, program, "none"),
            lambda: _drmemtrace(bed, program, "lz4"))
        yield Result(workload.name, ours, min(raw, lz4),
                     f"raw {raw:.2f} s, lz4 {lz4:.2f} s")


def size(bed: Testbed) -> Iterator[Result]:
    """Bytes of the whole file, beside its number of data accesses."""
    for workload in bed.workloads:
        extent = extent_of(bed, workload)
        yield Result(
            workload.name, extent.size / MEGA, extent.accesses / MEGA,
            bound=REGULAR_BYTES_PER_ACCESS if workload.is_regular else None)


def read(bed: Testbed) -> Iterator[Result]:
    """gleipnir info, which resolves each access, beside the recording."""
    for workload in bed.workloads:
        yield _time_reading(bed, workload)


def record_blocks(bed: Testbed) -> Iterator[Result]:
    """gleipnir record with 10 million live blocks, beside --tool=none."""
    yield time_recording(bed, LIVE_BLOCKS)


def read_blocks(bed: Testbed) -> Iterator[Result]:
    """gleipnir info with 10 million live blocks, beside the recording."""
    yield _time_reading(bed, LIVE_BLOCKS)


def seek(bed: Testbed) -> Iterator[Result]:
    """gleipnir dump of 1,000 of 10 billion instructions, beside info on all.

    The trace is of the first workload chosen, made longer.
    """
    workload = bed.workloads[0]
    scale = 1.05 * LONG_INSTRUCTIONS / extent_of(bed, workload).instructions
    program = workload.command(bed.scratch,
                               math.ceil(workload.large_size * scale))
    with bed.temporary_file() as trace:
        bed.record(program, trace)
        total = _measure_trace(bed, trace).instructions
        if total < LONG_INSTRUCTIONS:
            raise BenchError(f"the trace has only {total:,} instructions")
        middle, end, whole = bed.best_seconds(
            lambda: _dump_range(bed, trace, total // 2),
            lambda: _dump_range(bed, trace, total - 2 * RANGE_INSTRUCTIONS),
            lambda: _info(bed, trace))
    remark = f"{workload.name}, {total / 1e9:.1f} G instructions"
    yield Result("middle", middle, whole, remark)
    yield Result("end", end, whole, remark)


def record_growth(bed: Testbed) -> Iterator[Result]:
    """Peak memory of recording, beside our own on a run a tenth as long.

    The program's own growth, as --tool=none shows it, is added to the latter.
    Flat is taken to mean within a tenth.
    """
    for workload in bed.workloads:
        long, short = _large(bed, workload), _tenth(bed, workload)
        own_growth = (bed.peer("none", long).peak_bytes
                      - bed.peer("none", short).peak_bytes)
        yield Result(workload.name, _record(bed, long).peak_bytes / MEGA,
                     (_record(bed, short).peak_bytes + own_growth) / MEGA)


def read_growth(bed: Testbed) -> Iterator[Result]:
    """Peak memory of gleipnir info, beside that on a trace a tenth as long."""
    for workload in bed.workloads:
        yield Result(workload.name,
                     _reading_peak(bed, _large(bed, workload)) / MEGA,
                     _reading_peak(bed, _tenth(bed, workload)) / MEGA)


ROWS = (
    Row(record, "s", Target("<=", 1.9)),
    Row(drmemtrace, "s", Target("<=", 0.5), needs="drrun"),
    Row(size, "M", Target("<=", 0.5)),
    Row(read, "s", Target("<=", 1)),
    Row(record_blocks, "s", Target("<=", 1.9)),
    Row(read_blocks, "s", Target("<=", 1)),
    Row(seek, "s", Target("<=", 0.01)),
    Row(record_growth, "MB", Target("<=", 1.1)),
    Row(read_growth, "MB", Target("<=", 1.1)),
)


def time_recording(bed: Testbed, workload: Workload) -> Result:
    program = _large(bed, workload)
    accesses = extent_of(bed, workload).accesses
    ours, peer = bed.best_seconds(lambda: _record(bed, program),
                                  lambda: bed.peer("none", program))
    return Result(workload.name, ours, peer,
                  f"{accesses / MEGA:.0f} M accesses")


def _time_reading(bed: Testbed, workload: Workload) -> Result:
    program = _large(bed, workload)
    accesses = extent_of(bed, workload).accesses
    with bed.temporary_file() as trace:
        def record_afresh() -> Run:
            trace.unlink(missing_ok=True)
            return bed.record(program, trace)
        peer, ours = bed.best_seconds(record_afresh,
                                      lambda: _info(bed, trace))
    return Result(workload.name, ours, peer,
                  f"{ours / accesses * 1e9:.2f} ns per access")


def _large(bed: Testbed, workload: Workload) -> Command:
    return workload.command(bed.scratch, workload.large_size)


def _tenth(bed: Testbed, workload: Workload) -> Command:
    return workload.command(bed.scratch, workload.large_size // 10)


def _record(bed: Testbed, program: Command) -> Run:
    with bed.temporary_file() as trace:
        return bed.record(program, trace)


def _info(bed: Testbed, trace: Path) -> Run:
    return run(bed.command("info", str(trace)))


def _reading_peak(bed: Testbed, program: Command) -> int:
    with bed.temporary_file() as trace:
        bed.record(program, trace)
        return _info(bed, trace).peak_bytes


def _dump_range(bed: Testbed, trace: Path, start: int) -> Run:
    lines = bed.scratch / "range"
    result = run(bed.command(
        "dump", "--kind=I", f"--from={start}",
        f"--to={start + RANGE_INSTRUCTIONS}", "-o", str(lines), str(trace)))
    if lines.read_bytes().count(b"\n") != RANGE_INSTRUCTIONS:
        raise BenchError(f"the range from {start} has the wrong length")
    return result


def _drmemtrace(bed: Testbed, program: Command, compression: str) -> Run:
    with tempfile.TemporaryDirectory(dir=bed.scratch) as folder:
        return bed.checked(program, str(bed.drrun), "-t", "drmemtrace",
                           "-offline", "-raw_compress", compression,
                           "-outdir", folder, "--")


@functools.cache
def extent_of(bed: Testbed, workload: Workload) -> Extent:
    with bed.temporary_file() as trace:
        bed.record(_large(bed, workload), trace)
        return _measure_trace(bed, trace)


def trace_facts(bed: Testbed, trace: Path) -> Any:
    """What gleipnir info says of a trace, which must be whole."""
    info = subprocess.run(
        bed.command("info", "--format=json", str(trace)).argv,
        capture_output=True, text=True)
    if info.returncode:
        raise BenchError(info.stderr.rstrip())
    return json.loads(info.stdout)


def _measure_trace(bed: Testbed, trace: Path) -> Extent:
    """Refuses a run that was quick because it left work undone."""
    facts = trace_facts(bed, trace)
    if facts["accesses"] < LEAST_ACCESSES:
        raise BenchError(f"the trace has only {facts['accesses']:,} accesses")
    return Extent(facts["accesses"], facts["instructions"], facts["bytes"])
