"""Builds a program with over 100 MB of DWARF, of which little runs."""

import functools
from collections.abc import Iterator
from pathlib import Path

from measure import Command, run
from workloads import BENCH_DIR, COMPILER

FUNCTIONS_PER_UNIT = 200
MEMBERS_PER_STRUCT = 100
UNITS = 400


def _unit_source() -> Iterator[str]:
    """Has only private symbols, so one object file can be linked often."""
    members = "".join(f"long field{i};" for i in range(MEMBERS_PER_STRUCT))
    for i in range(FUNCTIONS_PER_UNIT):
        yield (f"static struct record{i} {{ {members} }} record{i};\n"
               f"static long function{i}(long key) {{\n"
               f"    long sum = key + record{i}.field1;\n"
               f"    return record{i}.field2 = sum;\n"
               "}\n")


@functools.cache
def build(folder: Path) -> Path:
    source, unit, program = (
        str(folder / name) for name in ("unit.c", "unit.o", "large"))
    Path(source).write_text("".join(_unit_source()), encoding="ascii")
    run(Command([*COMPILER, "-g", "-w", "-c", source, "-o", unit]))
    # The code that runs comes last, so that a linear search would show.
    run(Command([*COMPILER, "-g", f"-I{BENCH_DIR.parent}/include",
                 *[unit] * UNITS, f"{BENCH_DIR}/programs/toggle.c",
                 "-o", program]))
    return Path(program)
