"""What a suite works with: the build, a scratch folder and checked runs."""

import contextlib
import operator
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from measure import BenchError, Command, Run, run
from workloads import Workload


@dataclass(frozen=True, eq=False)
class Testbed:
    build_dir: Path
    valgrind: str
    scratch: Path
    workloads: Sequence[Workload]
    repetitions: int
    drrun: Path | None
    dinero: Path | None
    outer_launcher: Sequence[str] = ()
    _native_checksums: dict[str, int] = field(default_factory=dict)

    @property
    def tool_folder(self) -> Path:
        return self.build_dir / "libexec" / "gleipnir"

    def under(self, *launcher: str) -> "Testbed":
        """The same, with every checked run started through a launcher."""
        return replace(self, outer_launcher=launcher)

    def peer(self, tool: str, program: Command, *options: str) -> Run:
        """Runs a program under one of Valgrind's own tools."""
        return self.checked(program, *self.launcher(tool), *options)

    def gleipnir(self, program: Command, trace: Path, *options: str) -> Run:
        return self.checked(
            program, *self.launcher("gleipnir"),
            f"--gleipnir-out-file={trace}", *options,
            VALGRIND_LIB=str(self.tool_folder))

    def record(self, program: Command, trace: Path, *options: str) -> Run:
        return self.checked(program, *self.command(
            "record", "--command-line-only=yes", "-o", str(trace), *options,
            "--").argv)

    def command(self, *arguments: str) -> Command:
        """The gleipnir command."""
        return Command([str(self.build_dir / "bin" / "gleipnir"), *arguments])

    def checked(self, program: Command, *launcher: str, **env: str) -> Run:
        """Runs a program through a launcher; it must print as when alone."""
        key = repr(program)
        if key not in self._native_checksums:
            self._native_checksums[key] = run(program).output_checksum
        command = program.under(*self.outer_launcher, *launcher, **env)
        result = run(command)
        if result.output_checksum != self._native_checksums[key]:
            raise BenchError(f"wrong output from {shlex.join(command.argv)}")
        return result

    def best_runs(self, *rivals: Callable[[], Run]) -> list[Run]:
        """Each rival's fastest. They take turns, so noise hits all alike."""
        rounds = [[rival() for rival in rivals]
                  for _ in range(self.repetitions)]
        return [min(runs, key=operator.attrgetter("seconds"))
                for runs in zip(*rounds)]

    def best_seconds(self, *rivals: Callable[[], Run]) -> list[float]:
        return [result.seconds for result in self.best_runs(*rivals)]

    @contextlib.contextmanager
    def temporary_file(self) -> Iterator[Path]:
        """A path to write to, deleted before write-back slows later runs."""
        path = self.scratch / "output"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def launcher(self, tool: str) -> list[str]:
        # A user's .valgrindrc must not change what is measured.
        return [self.valgrind, "--command-line-only=yes", "-q",
                f"--tool={tool}"]
