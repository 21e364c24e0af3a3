"""The programs that every suite measures, and their sizes."""

import functools
import os
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import inputs
from measure import Command, run

BENCH_DIR = Path(__file__).resolve().parent
COMPILER = shlex.split(os.environ.get("CC", "cc"))

# Prepares a run of the given size in the given folder.
Recipe = Callable[[Path, int], Command]


@dataclass(frozen=True)
class Workload:
    name: str
    command: Recipe
    lackey_size: int  # about 2 million lines more than size 0 gives
    text_size: int  # about 30 million data accesses
    large_size: int  # 200 to 300 million data accesses
    is_regular: bool = False


@functools.cache
def compiled(folder: Path, name: str, *flags: str) -> Path:
    binary = folder / "".join((name, *flags))
    run(Command([*COMPILER, "-g", *flags, f"-I{BENCH_DIR.parent}/include",
                 "-o", str(binary), f"{BENCH_DIR}/programs/{name}.c"]))
    return binary


def own(name: str, *flags: str) -> Recipe:
    """One of programs/, which takes the size as its argument."""
    def command(folder: Path, size: int) -> Command:
        return Command([str(compiled(folder, name, *flags)), str(size)])
    return command


def installed(generate: Callable[[int], Iterable[str]], *argv: str) -> Recipe:
    """One of the system's programs, which reads input of that size."""
    @functools.cache
    def command(folder: Path, size: int) -> Command:
        stdin = folder / f"{generate.__name__}-{size}"
        with stdin.open("w", encoding="ascii") as file:
            file.writelines(generate(size))
        return Command(argv, stdin)
    return command


GZIP = installed(inputs.prose, "gzip", "--no-name")
SQLITE = installed(inputs.shop_script,
                   "sqlite3", "-bail", "-init", os.devnull, ":memory:")

WORKLOADS = (
    Workload("stencil-O0", own("stencil", "-O0"), 40, 3_500, 30_000,
             is_regular=True),
    Workload("stencil-O2", own("stencil", "-O2"), 300, 16_000, 130_000,
             is_regular=True),
    Workload("matmul-O0", own("matmul", "-O0"), 2, 120, 1_000,
             is_regular=True),
    Workload("matmul-O2", own("matmul", "-O2"), 16, 1_300, 10_000,
             is_regular=True),
    Workload("tree", own("tree", "-O2"), 5_000, 350_000, 2_500_000),
    Workload("mergesort", own("mergesort", "-O0"), 2_000, 60_000, 500_000),
    Workload("gzip", GZIP, 200, 6_500, 50_000),
    Workload("sqlite3", SQLITE, 40, 1_600, 13_000),
)

THREADED = (
    Workload("pthreads", own("bank", "-O2", "-pthread"), 0, 0, 4_000_000),
    Workload("OpenMP", own("sparse", "-O2", "-fopenmp"), 0, 0, 150),
)

# Not among the others, since its footprint grows with its size.
LIVE_BLOCKS = Workload("10M-blocks", own("live_blocks", "-O2"), 0, 0,
                       10_000_000)
