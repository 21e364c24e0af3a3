"""Compares sim's merged CSV with a plain merge of what --each prints.

Usage: check_merge.py TRACE...
They are a job's, in the order of their ranks. Random traces are tried too.
"""

import csv
import os
import random
import subprocess
import sys
from collections import Counter, defaultdict

NAMES = {"level", "name", "source", "field", "function", "set", "part",
         "evictor", "victim", "configuration"}
MEASURES = ("read_misses", "write_misses", "misses", "evictions",
            "conflict_misses", "estimated_cycles")
SMALL = ["--D1=1K,2,64", "--D1=2K,1,32", "--LL=16K,4,64"]
TABLES = [["--by=variable,function", "--causes"], ["--show=evictions"],
          ["--show=conflicts"], ["--show=sets"]]


def sim(*arguments):
    text = subprocess.run(
        [os.environ["GLEIPNIR"], "sim", "--format=csv", *SMALL, *arguments],
        check=True, capture_output=True, text=True).stdout
    return list(csv.DictReader(text.splitlines()))


def key_of(row):
    return tuple(value for column, value in row.items() if column in NAMES)


def check(options, traces, noun, labels):
    sums = defaultdict(Counter)
    for row in sim("--each", *options, *traces):
        sums[key_of(row)].update({
            column: int(value) for column, value in row.items()
            if column not in NAMES and value.isdigit()})
        sums[key_of(row)][row["trace"], "measure"] += sum(
            int(row.get(column, 0)) for column in MEASURES)
    merged = sim(*options, *traces)
    assert sorted(map(key_of, merged)) == sorted(sums), options
    for row in merged:
        expected = sums[key_of(row)]
        each = [expected.pop((trace, "measure"), 0) for trace in traces]
        expected = {column: str(count) for column, count in expected.items()}
        for word, count in ("least", min(each)), ("greatest", max(each)):
            expected[word] = str(count)
            expected[f"{word}_{noun}"] = str(labels[each.index(count)])
        assert expected.items() <= row.items(), (options, row, expected)
        mean = sum(each) / len(each)
        assert abs(float(row["mean"]) - mean) <= mean * 1e-5, (options, row)
    return len(merged)


def write_random_trace(path, chance):
    variables = chance.sample(range(8), chance.randint(1, 6))
    with open(path, "w") as trace:
        print("START PID 1", file=trace)
        for _ in range(chance.randint(1, 400)):
            variable = chance.choice(variables)
            address = 0x10000 + 1024 * variable + 8 * chance.randrange(128)
            print(f"{chance.choice('LSM')} {address:09x} 8 1 G",
                  f"f{chance.randrange(3)} GV v{variable}", file=trace)
        print("X END 1 at 0", file=trace)


def main(job):
    for options in [*TABLES[:2], ["--cpi", "--by=field"], ["--show=cycles"]]:
        assert check(options, job, "rank", range(len(job))), options
    for seed in range(3):
        chance = random.Random(seed)
        traces = [f"t{i}" for i in range(chance.randint(3, 9))]
        for path in traces:
            write_random_trace(path, chance)
        for options in TABLES:
            assert check(options, traces, "trace", traces), (seed, options)


main(sys.argv[1:])
