"""The advice for each example, beside what following it really gives."""

import csv
import functools
from collections.abc import Iterator
from pathlib import Path

from measure import BenchError, Command, run
from table import Result, Row, Target
from testbed import Testbed
from workloads import BENCH_DIR, COMPILER

KILO = 1e3
# Arguments that make a native run last about half a second.
EXAMPLES = {"reorder": 20_000, "split": 40_000_000, "soa": 5_000,
            "pad": 1_000, "realign": 20_000, "separate": 30_000_000,
            "loop": 2_000}
# Arguments that give about a billion accesses.
BILLION = {"soa": 2_200, "pad": 1_900}


def predictions(bed: Testbed) -> Iterator[Result]:
    """The first advice's predicted misses, beside the changed program's.

    Of the level where it saves the largest share.
    """
    for name in EXAMPLES:
        advice = _rows(bed, "advise", _example(bed, name))[0]
        if advice["kind"] != name:
            raise BenchError(f"the advice for {name} is {advice['kind']}")
        level = min(("D1", "L2"), key=lambda level: (
            int(advice[f"{level}_predicted"]) / int(advice[f"{level}_misses"])))
        actual = next(
            int(row["read_misses"]) + int(row["write_misses"])
            for row in _rows(bed, "sim", _example(bed, name, "-DADVISED"),
                             "--by=total") if row["level"] == level)
        yield Result(name, int(advice[f"{level}_predicted"]) / KILO,
                     actual / KILO,
                     f"{level}, from {int(advice[f'{level}_misses']):,}")


def native(bed: Testbed) -> Iterator[Result]:
    """Each example's native time after the change, beside that before."""
    for name, size in EXAMPLES.items():
        changed = Command([str(_example(bed, name, "-DADVISED")), str(size)])
        original = Command([str(_example(bed, name)), str(size)])
        after, before = bed.best_seconds(lambda: run(changed),
                                         lambda: run(original))
        yield Result(name, after, before)


def advise(bed: Testbed) -> Iterator[Result]:
    """gleipnir advise on a billion accesses, beside sim with no options."""
    for name, size in BILLION.items():
        with bed.temporary_file() as trace:
            bed.record(Command([str(_example(bed, name)), str(size)]), trace)
            ours, peer = bed.best_seconds(
                lambda: run(bed.command("advise", str(trace))),
                lambda: run(bed.command("sim", str(trace))))
        yield Result(name, ours, peer)


ROWS = (
    Row(predictions, "K", Target("<=", 10, "deviation")),
    Row(native, "s", Target("<=", 1)),
    Row(advise, "s", Target("<=", 5)),
)


@functools.cache
def _example(bed: Testbed, name: str, *flags: str) -> Path:
    binary = bed.scratch / "".join((name, *flags))
    run(Command([*COMPILER, "-g", "-O2", "-pthread", *flags, "-o", str(binary),
                 f"{BENCH_DIR.parent}/examples/advice/{name}.c"]))
    return binary


def _rows(bed: Testbed, subcommand: str, program: Path,
          *options: str) -> list[dict[str, str]]:
    result = run(bed.command(subcommand, "--format=csv", *options, "--",
                             str(program)))
    return list(csv.DictReader(result.output_start.splitlines()))
