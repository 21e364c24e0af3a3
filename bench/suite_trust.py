"""Measurements that can be trusted: what they cost, and how right they are."""

import json
from collections.abc import Iterator

from measure import run
from suite_cache import large_trace
from table import Result, Row, Target
from testbed import Testbed
from workloads import THREADED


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


ROWS = (
    Row(bias, "s", Target("<=", 10)),
)
