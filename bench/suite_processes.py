"""Recording threads, a window, many processes, and on one core."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import BenchError, Command, Run
from suite_binary import extent_of, time_recording, trace_facts
from table import Result, Row, Target
from testbed import Testbed
from workloads import BENCH_DIR, THREADED

WINDOW_INSTRUCTIONS = 1_000_000
SHORT_PROCESSES = 200


def threads(bed: Testbed) -> Iterator[Result]:
    """gleipnir record of four threads, beside --tool=none."""
    for workload in THREADED:
        yield time_recording(bed, workload)


def window(bed: Testbed) -> Iterator[Result]:
    """Skipping to a million instructions near the end, beside --tool=none."""
    for workload in bed.workloads:
        program = workload.command(bed.scratch, workload.large_size)
        skipped = (extent_of(bed, workload).instructions
                   - 2 * WINDOW_INSTRUCTIONS)
        ours, peer = bed.best_seconds(
            lambda: _record_window(bed, program, skipped),
            lambda: bed.peer("none", program))
        yield Result(workload.name, ours, peer,
                     f"after {skipped / 1e6:.0f} M instructions")


def script(bed: Testbed) -> Iterator[Result]:
    """A shell script of 200 short processes, beside --tool=none.

    Both have --trace-children=yes. Every process is recorded whole.
    """
    program = Command(["sh", f"{BENCH_DIR}/programs/short_processes.sh",
                       str(SHORT_PROCESSES)])
    ours, peer = bed.best_seconds(
        lambda: _record_children(bed, program),
        lambda: bed.peer("none", program, "--trace-children=yes"))
    yield Result("sh", ours, peer)


def one_core(bed: Testbed) -> Iterator[Result]:
    """gleipnir record beside --tool=none, each held to one core by taskset."""
    core = min(os.sched_getaffinity(0))
    pinned = bed.under("taskset", "--cpu-list", str(core))
    for workload in bed.workloads:
        yield time_recording(pinned, workload)


ROWS = (
    Row(threads, "s", Target("<=", 1.9)),
    Row(window, "s", Target("<=", 1.5)),
    Row(script, "s", Target("<=", 1)),
    Row(one_core, "s", Target("<=", 3.9)),
)


def _record_window(bed: Testbed, program: Command, skipped: int) -> Run:
    with bed.temporary_file() as trace:
        result = bed.record(program, trace, f"--trace-after={skipped}",
                            f"--trace-for={WINDOW_INSTRUCTIONS}")
        traced = trace_facts(bed, trace)["instructions"]
    if traced != WINDOW_INSTRUCTIONS:
        raise BenchError(f"the window has {traced:,} instructions")
    return result


def _record_children(bed: Testbed, program: Command) -> Run:
    with tempfile.TemporaryDirectory(dir=bed.scratch) as name:
        folder = Path(name)
        result = bed.record(program, folder / "trace", "--trace-children=yes")
        traced = sum(trace_facts(bed, trace)["accesses"] > 0
                     for trace in folder.iterdir())
    # The shell, and each child before and after its exec.
    if traced != 1 + 2 * SHORT_PROCESSES:
        raise BenchError(f"{traced} process images were traced")
    return result
