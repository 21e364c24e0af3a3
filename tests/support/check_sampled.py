"""check_sampled.py EXACT SAMPLED LEVEL [PATTERN...]

Compares each line of sim --sample's JSON with the full simulation's. The
intervals of all levels and of any CPI must hold the truth. The level's misses
must be within 2% of it, in total and in the one row that each pattern matches.
"""

import fnmatch
import json
import sys


def load(path):
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def check(truth, figures, key, must_be_close):
    assert figures[key + "_low"] <= truth <= figures[key + "_high"], \
        (truth, figures)
    assert not must_be_close or abs(figures[key] / truth - 1) < 0.02, \
        (truth, figures)


def misses(row):
    return row["read_misses"] + row["write_misses"]


def row_of(result, pattern):
    [row] = (row for row in result["rows"] if row["level"] == level
             and fnmatch.fnmatch(row["name"], pattern))
    return row


exact_path, sampled_path, level, *patterns = sys.argv[1:]
[exact] = load(exact_path)
results = load(sampled_path)
assert results
for sampled in results:
    assert sampled["simulated_instructions"] < exact["instructions"] / 2
    for whole, part in zip(exact["levels"], sampled["levels"], strict=True):
        check(misses(whole), part, "misses", part["level"] == level)
    for name in patterns:
        check(misses(row_of(exact, name)), row_of(sampled, name), "misses",
              True)
    if "estimate" in sampled:
        check(exact["estimate"]["cpi"], sampled["estimate"], "cpi", False)
