"""Times every subcommand and tool option on a program of your choice.

make sweep SWEEP_FLAGS='--folder DIR -- ./prog ARGUMENT...'
"""

import argparse
import os
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cachegrind import CACHES
from measure import BenchError, Command, Run, run
from table import Target

MEGA = 1e6
VALGRIND = "{valgrind} --command-line-only=yes -q"
TEXT = f"{VALGRIND} --tool=gleipnir --gleipnir-out-file={os.devnull}"
THREE_CACHES = " ".join(CACHES)


@dataclass(frozen=True)
class Job:
    name: str
    line: str  # of the shell, with the names of `words` in braces
    peer: str = ""  # an earlier job
    bound: float | None = None  # on its time over the peer's


def recording(options: str, trace: str = "other") -> str:
    return (f"{{gleipnir}} record --command-line-only=yes {options} "
            f"-o {{{trace}}} -- {{program}}")


def reading(words: str, peer: str, bound: float | None = None,
            more: str = "") -> Job:
    return Job(words, f"{{gleipnir}} {words} {more} {{trace}}", peer, bound)


TARGETED = (
    Job("none", f"{VALGRIND} --tool=none {{program}}"),
    Job("cachegrind", f"{VALGRIND} --tool=cachegrind --cache-sim=yes "
        f"{THREE_CACHES} --cachegrind-out-file={os.devnull} {{program}}"),
    Job("record", recording("", "trace"), "none", 1.9),
    reading("info", "record", 1),
    reading("sim --by=variable", "cachegrind", 1 / 2, THREE_CACHES),
    Job("live", f"{{gleipnir}} sim --by=variable {THREE_CACHES} "
        "-- {program}", "cachegrind", 1 / 1.5),
    reading("sim", "sim --by=variable", 3),
    reading("reuse", "sim --by=variable", 3),
    reading("advise", "sim", 5),
    reading("report", "sim", 5, "-o {other}"),
    reading("bias", "sim", 10),
    Job("off", recording("--trace-from-start=no"), "none", 1.3),
)

OTHERS = (
    *(reading(words, "sim") for words in (
        "sim --cpi", "sim --sample", "sim --by=line", "sim --by=path",
        "sim --line-use", "sim --show=evictions", "sim --show=sets")),
    reading("diff", "sim", more="{trace}"),
    reading("dinero", "sim",
            more="-l1-dsize 32k -l1-dbsize 64 -l1-dassoc 8"),
    reading("phases", "info"),
    reading("dump", "info", more=f"-o {os.devnull}"),
    *(reading(f"export --format={name}", "info", more=f"-o {os.devnull}")
      for name in ("din", "xdin", "lackey", "csv", "jsonl", "branches",
                   "champsim")),
    *(Job(options, recording(options), "record") for options in (
        "--trace-from-start=yes", "--read-debug=no", "--malloc-sdepth=2",
        "--trace-malloc-calls=no", "--stack-offset=4096", "--flush-at=1M",
        "--track-pages", "--trace-children=yes", "--trace-fn=main",
        "--ignore-below-fn=malloc", "--ignore-sonames=libc",
        "--abort-at-fn=abort", "--abort-at=1000G", "--trace-after=1M",
        "--trace-for=1M --trace-every=10M")),
    Job("text", f"{TEXT} {{program}}", "none"),
    *(Job(option, f"{TEXT} {option} {{program}}", "text") for option in (
        "--trace-instructions=yes", "--trace-values", "--map-phys")),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True)
    parser.add_argument("--valgrind", default="valgrind")
    parser.add_argument("--folder", type=Path, default=Path(), metavar="DIR",
                        help="where to run the program")
    parser.add_argument("--targets-only", action="store_true",
                        help="leave out the jobs that have no target")
    parser.add_argument("program", nargs="+")
    return parser.parse_args()


def describe(job: Job, result: Run, seconds: dict[str, float]) -> str:
    line = (f"{job.name:<34}{result.seconds:>8.2f} s"
            f"{result.peak_bytes / MEGA:>7.0f} MB")
    if job.peer not in seconds:
        return line
    ratio = result.seconds / seconds[job.peer]
    line += f"{ratio:>8.2f}x {job.peer:<18}"
    if job.bound:
        line += " ".join(Target("<=", job.bound).judge(ratio)[1:])
    return line.rstrip()


def main() -> None:
    arguments = parse_arguments()
    build = arguments.build_dir.resolve()
    os.environ["VALGRIND_LIB"] = str(build / "libexec" / "gleipnir")
    os.chdir(arguments.folder)
    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory(prefix="sweep-", dir=build) as scratch:
        words = {"valgrind": shlex.quote(arguments.valgrind),
                 "gleipnir": shlex.quote(str(build / "bin" / "gleipnir")),
                 "trace": shlex.quote(f"{scratch}/trace"),
                 "other": shlex.quote(f"{scratch}/other"),
                 "program": shlex.join(arguments.program)}
        for job in TARGETED if arguments.targets_only else TARGETED + OTHERS:
            try:
                result = run(Command(shlex.split(job.line.format(**words))))
            except BenchError as error:
                # Some jobs refuse short runs, or need privileges.
                print(f"{job.name:<34}{str(error).splitlines()[-1]}")
                continue
            seconds[job.name] = result.seconds
            print(describe(job, result, seconds), flush=True)


if __name__ == "__main__":
    try:
        main()
    except OSError as failure:
        sys.exit(f"sweep: {failure}")
