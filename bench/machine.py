"""Describes the hardware and software that the figures come from."""

import os
import platform
import re
import subprocess
from pathlib import Path

from testbed import Testbed
from workloads import BENCH_DIR, COMPILER


def describe(bed: Testbed) -> dict[str, str]:
    model = re.search(r"^model name\s*: (.*)",
                      Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    file_system = _first_line("findmnt", "-no", "FSTYPE", "-T",
                              str(bed.scratch))
    return {
        "processor": f"{model[1] if model else platform.machine()}, "
                     f"{len(os.sched_getaffinity(0))} cores, "
                     f"load {os.getloadavg()[0]:.1f} before the run",
        "memory": f"{memory / 2**30:.0f} GiB",
        "system": platform.platform(),
        "files": f"{bed.scratch.parent} ({file_system})",
        "gleipnir": _first_line("git", "-C", str(BENCH_DIR), "describe",
                                "--always", "--dirty"),
        "valgrind": _first_line(bed.valgrind, "--version"),
        "compiler": _first_line(*COMPILER, "--version"),
        "gzip": _first_line("gzip", "--version"),
        "sqlite3": _first_line("sqlite3", "--version").split()[0],
        "times": f"wall time of the whole command, best of {bed.repetitions}, "
                 "taking turns with the peer",
    }


def _first_line(*argv: str) -> str:
    try:
        output = subprocess.run(argv, capture_output=True, text=True).stdout
    except OSError:
        output = ""
    return output.partition("\n")[0] or "unknown"
