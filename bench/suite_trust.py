"""Measurements that can be trusted: what they cost, and how right they are."""

import functools
import json
import os
import resource
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from measure import Command, run
from suite_advice import EXAMPLES
from suite_cache import large_trace
from table import Result, Row, Target
from testbed import Testbed
from workloads import BENCH_DIR, COMPILER, THREADED, Workload

# The faster, the slower, and the rounds for their native runs.
KERNEL_PAIRS = (("rows", "columns", 200), ("array", "list", 2000),
                ("sorted", "shuffled", 1000))

# Each gives a little over 5 billion instructions.
LONG_SIZES = {"tree": 19_500_000, "gzip": 340_000, "sqlite3": 120_000}
SEEDS = 20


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


def sample(bed: Testbed) -> Iterator[Result]:
    """sim --sample --by=total on 5 billion instructions, beside a full run.

    Both are processor time, and ours is the mean over the seeds.
    """
    return _sample_times(bed)


def sample_cpi(bed: Testbed) -> Iterator[Result]:
    """The same with --cpi."""
    return _sample_times(bed, "--cpi")


def sample_misses(bed: Testbed) -> Iterator[Result]:
    """The worst seed's D1 misses in row sample, beside the full run's."""
    for workload in _long_workloads(bed):
        full, sampled = _simulations(bed, workload)
        truth = full.d1["read_misses"] + full.d1["write_misses"]
        yield _worst(workload, [one.d1 for one in sampled], "misses", truth,
                     1e-6)


def sample_cycles(bed: Testbed) -> Iterator[Result]:
    """The worst seed's cycles in row sample_cpi, beside the full run's."""
    for workload in _long_workloads(bed):
        full, sampled = _simulations(bed, workload, "--cpi")
        yield _worst(workload, [one.found["estimate"] for one in sampled],
                     "cpi", full.found["estimate"]["cpi"],
                     full.found["instructions"] / 1e6)


@dataclass(frozen=True)
class Simulated:
    found: dict[str, Any]
    processor_seconds: float

    @property
    def d1(self) -> dict[str, Any]:
        return next(row for row in self.found["levels"]
                    if row["level"] == "D1")


def _long_workloads(bed: Testbed) -> list[Workload]:
    return [each for each in bed.workloads if each.name in LONG_SIZES]


def _simulate(bed: Testbed, *arguments: str) -> Simulated:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = run(bed.command("sim", "--by=total", "--format=json", *arguments))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Simulated(json.loads(result.output_start),
                     after.ru_utime + after.ru_stime
                     - before.ru_utime - before.ru_stime)


@functools.cache
def _long_trace(bed: Testbed, workload: Workload) -> str:
    trace = bed.scratch / f"{workload.name}-long.trace"
    bed.record(workload.command(bed.scratch, LONG_SIZES[workload.name]), trace)
    return str(trace)


@functools.cache
def _simulations(bed: Testbed, workload: Workload,
                 *options: str) -> tuple[Simulated, list[Simulated]]:
    """The full one, and a sampled one for each seed."""
    trace = _long_trace(bed, workload)
    return _simulate(bed, *options, trace), [
        _simulate(bed, *options, "--sample", f"--seed={seed}", trace)
        for seed in range(SEEDS)]


def _sample_times(bed: Testbed, *options: str) -> Iterator[Result]:
    for workload in _long_workloads(bed):
        full, sampled = _simulations(bed, workload, *options)
        yield Result(workload.name,
                     statistics.mean(one.processor_seconds for one in sampled),
                     full.processor_seconds)


def _worst(workload: Workload, figures: list[dict[str, Any]], key: str,
           truth: float, scale: float) -> Result:
    """A value that was withheld counts as 0."""
    values: list[float] = [each[key] or 0 for each in figures]
    worst = max(values, key=lambda value: abs(value - truth))
    covered = sum(each[f"{key}_low"] <= truth <= each[f"{key}_high"]
                  for each in figures)
    return Result(workload.name, worst * scale, truth * scale,
                  f"{covered} of {len(figures)} intervals hold the truth")


ROWS = (
    Row(bias, "s", Target("<=", 10)),
    Row(cpi, "s", Target("<=", 2)),
    Row(ranking, "M", Target("<=", 1)),
    Row(sample, "s", Target("<=", 0.05)),
    Row(sample_cpi, "s", Target("<=", 0.05)),
    Row(sample_misses, "M", Target("<=", 2, "deviation")),
    Row(sample_cycles, "M", Target("<=", 2, "deviation")),
)
