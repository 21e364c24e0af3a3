"""Measurements that can be trusted: what they cost, and how right they are."""

import json
import os
from collections.abc import Iterator

from measure import Command, run
from suite_advice import EXAMPLES
from suite_cache import large_trace
from table import Result, Row, Target
from testbed import Testbed
from workloads import BENCH_DIR, COMPILER, THREADED

# The faster, the slower, and the rounds for their native runs.
KERNEL_PAIRS = (("rows", "columns", 200), ("array", "list", 2000),
                ("sorted", "shuffled", 1000))


def bias(bed: Testbed) -> Iterator[Result]:
    """gleipnir bias TRACE, with 32 placements, beside gleipnir sim TRACE."""
    for workload in [*bed.workloads, *THREADED]:
        trace = str(large_trace(bed, workload))
        ours, sim = bed.best_runs(
            lambda: run(bed.command("bias", "--format=json", trace)),
            lambda: run(bed.command("sim", trace)))
        found = json.loads(ours.output_start)
        yield Result(workload.name, ours.seconds, sim.seconds,
                     f"{found['least']:,} to {found['greatest']:,} misses")


def cpi(bed: Testbed) -> Iterator[Result]:
    """gleipnir sim --cpi TRACE, beside gleipnir sim TRACE."""
    for workload in [*bed.workloads, *THREADED]:
        trace = str(large_trace(bed, workload))
        ours, sim = bed.best_seconds(
            lambda: run(bed.command("sim", "--cpi", trace)),
            lambda: run(bed.command("sim", trace)))
        yield Result(workload.name, ours, sim)


def ranking(bed: Testbed) -> Iterator[Result]:
    """Estimated cycles of the better kernel of a pair, beside the worse's.

    The remark has the same ratio of their native user times.
    """
    kernels = f"{BENCH_DIR}/programs/pairs.c"
    pairs = [(f"{fast}/{slow}", kernels, f"-DKERNEL={fast}",
              f"-DKERNEL={slow}", size) for fast, slow, size in KERNEL_PAIRS]
    pairs += [(name, f"{BENCH_DIR.parent}/examples/advice/{name}.c",
               "-DADVISED", "-UADVISED", size)
              for name, size in EXAMPLES.items()]
    for name, source, *flags, size in pairs:
        (fast, fast_time), (slow, slow_time) = (
            _cycles_and_time(bed, source, flag, size) for flag in flags)
        yield Result(name, fast / 1e6, slow / 1e6,
                     f"{fast_time / slow_time:.2f}x natively")


def _cycles_and_time(bed: Testbed, source: str, flag: str,
                     size: int) -> tuple[int, float]:
    """The estimate is of a run a tenth as long."""
    program = str(bed.scratch / "kernel")
    run(Command([*COMPILER, "-g", "-O2", "-pthread", flag, "-o", program,
                 source]))
    times = []
    for _ in range(bed.repetitions):
        before = os.times().children_user
        run(Command([program, str(size)]))
        times.append(os.times().children_user - before)
    result = run(bed.command("sim", "--show=cycles", "--format=json", "--",
                             program, str(size // 10)))
    return json.loads(result.output_start)["estimate"]["cycles"], min(times)


ROWS = (
    Row(bias, "s", Target("<=", 10)),
    Row(cpi, "s", Target("<=", 2)),
    Row(ranking, "M", Target("<=", 1)),
)
