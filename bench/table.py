"""A target, the measurements against it, and how they are printed."""

import inspect
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from testbed import Testbed


@dataclass(frozen=True)
class Result:
    name: str
    ours: float
    peer: float
    remark: str = ""
    bound: float | None = None  # if it differs from the row's


@dataclass(frozen=True)
class Target:
    """A bound on ours / peer, ours - peer, or the percentage either way."""

    relation: Literal["<=", ">="]
    bound: float
    scale: Literal["ratio", "excess", "deviation"] = "ratio"

    def score(self, result: Result) -> float:
        if self.scale == "excess":
            return result.ours - result.peer
        if self.scale == "deviation":
            return 100 * abs(result.ours / result.peer - 1)
        return result.ours / result.peer

    def judge(self, score: float) -> tuple[str, str, str]:
        """The score, the target and the verdict, as table cells."""
        form = {"ratio": "{:#.3g}x", "excess": "{:+.0f}",
                "deviation": "{:.3f}%"}[self.scale]
        met = (score <= self.bound if self.relation == "<="
               else score >= self.bound)
        return (form.format(score),
                f"{self.relation} {form.format(self.bound)}",
                "met" if met else "missed")


@dataclass(frozen=True)
class Row:
    """Named after its measuring function, whose docstring is its caption."""

    measure: Callable[[Testbed], Iterator[Result]]
    unit: Literal["s", "MB", "M lines/s", "M", "K"]
    target: Target
    needs: Literal["drrun", "dinero"] | None = None

    @property
    def name(self) -> str:
        return self.measure.__name__


def print_results(row: Row, testbed: Testbed) -> None:
    """Measures a row and prints each result as it comes."""
    def quantity(value: float) -> str:
        return f"{value:.{3 if row.unit in ('s', 'M') else 1}f} {row.unit}"

    def print_result(result: Result) -> None:
        target = replace(row.target, bound=result.bound or row.target.bound)
        _print_cells(result.name, quantity(result.ours), quantity(result.peer),
                     *target.judge(target.score(result)), result.remark)

    if row.needs and not getattr(testbed, row.needs):
        print(f"\n{row.name}: left out; it needs --{row.needs}")
        return
    print(f"\n{row.name}: {inspect.getdoc(row.measure)}".replace("\n\n", "\n"))
    _print_cells("", "ours", "peer", row.target.scale, "target", "", "")
    results = []
    for result in row.measure(testbed):
        print_result(result)
        results.append(result)
    if len(results) > 1:
        print_result(Result(
            "geometric mean",
            statistics.geometric_mean(result.ours for result in results),
            statistics.geometric_mean(result.peer for result in results)))


def _print_cells(*cells: str) -> None:
    line = "  {:<15}{:>16}{:>16}{:>10}{:>11}  {:<7} {}".format(*cells)
    print(line.rstrip(), flush=True)
