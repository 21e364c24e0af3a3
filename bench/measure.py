"""Runs commands and measures their wall time and peak memory."""

import ctypes
import os
import shlex
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

PR_SET_CHILD_SUBREAPER = 36
BLOCK_BYTES = 1 << 20
NOWHERE = Path(os.devnull)


class BenchError(Exception):
    """A run failed, so it has no time worth reporting."""


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    stdin: Path = NOWHERE
    env: Mapping[str, str] = field(default_factory=dict)

    def under(self, *launcher: str, **env: str) -> "Command":
        """The same program and input, started through a launcher."""
        return Command([*launcher, *self.argv], self.stdin,
                       {**self.env, **env})


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output_checksum: int
    output_start: str  # the first block


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Reads in pieces: a child's peak memory starts from this process's."""
    while block := file.read(BLOCK_BYTES):
        yield block


def run(command: Command) -> Run:
    """Measures a command up to the end of the last process that it starts.

    Memory is the sum of the resident peaks of the command and of what it
    detaches, such as the recorder. Pages that they share count in each.
    """
    _adopt_orphans()
    with (command.stdin.open("rb") as stdin,
          tempfile.TemporaryFile() as stdout,
          tempfile.TemporaryFile() as stderr):
        redirections = [(os.POSIX_SPAWN_DUP2, file.fileno(), number)
                        for number, file in enumerate((stdin, stdout, stderr))]
        start = time.perf_counter()
        os.posix_spawnp(command.argv[0], list(command.argv),
                        {**os.environ, **command.env},
                        file_actions=redirections)
        exit_code, peak_bytes = _reap_all()
        seconds = time.perf_counter() - start

        if exit_code:
            stderr.seek(0)
            raise BenchError(
                f"status {exit_code} from {shlex.join(command.argv)}\n"
                + stderr.read().decode(errors="replace").rstrip())
        stdout.seek(0)
        start_of_output = stdout.read(BLOCK_BYTES).decode(errors="replace")
        stdout.seek(0)
        checksum = 0
        for block in blocks(stdout):
            checksum = zlib.crc32(block, checksum)
    return Run(seconds, peak_bytes, checksum, start_of_output)


def _adopt_orphans() -> None:
    one = ctypes.c_ulong(1)
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, one):
        raise BenchError("cannot wait for detached processes: "
                         + os.strerror(ctypes.get_errno()))


def _reap_all() -> tuple[int, int]:
    """The first failing exit code or 0, and the sum of the peaks in bytes."""
    exit_code = peak_bytes = 0
    while True:
        try:
            _, status, usage = os.wait4(-1, 0)
        except ChildProcessError:
            return exit_code, peak_bytes
        exit_code = exit_code or os.waitstatus_to_exitcode(status)
        peak_bytes += usage.ru_maxrss * 1024
