"""Compares traces with what the program said about itself through programs/names/report.h."""

import argparse
import re
from collections import defaultdict, namedtuple

import tracefile

Statement = namedtuple("Statement", "verb address size function text")


def read_statements(path, pid):
    with open(path) as file:
        rows = [line.rstrip("\n").split(" ", 5) for line in file if line.startswith(f"{pid} ")]
    return [
        Statement(verb, int(address, 16), int(size), function, text)
        for _, verb, address, size, function, text in rows
    ]


def split_at_marks(trace):
    """The records before the first of the report's marks, and those after each."""
    stretches = [[]]
    for entry in trace.entries:
        if isinstance(entry, tracefile.Record):
            if entry.op != "I":
                stretches[-1].append(entry)
        elif entry.name == "MARK" and entry.fields[0] == "report":
            stretches.append([])
    return stretches


def label(record):
    return " ".join(filter(None, (record.segment, record.kind, record.name, record.path)))


def describe(record):
    return f"{record.op} {record.address:x} {record.size} in {record.function}: {label(record)}"


def variable_of(record):
    return re.match(r"[^.[(%]*", record.name)[0] if record.name else None


def fits(text, pattern):
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text)


def holds(declaration, record):
    return 0 <= record.address - declaration.address < declaration.size


class Checker:
    def __init__(self, statements, may_be_unnamed):
        self.may_be_unnamed = may_be_unnamed
        self.functions = {statement.function for statement in statements}
        self.declarations = defaultdict(list)
        for statement in statements:
            if statement.verb == "declare":
                self.declarations[statement.text].append(statement)
        self.live = []

    def excused(self, record):
        return record.name is None and record.segment in self.may_be_unnamed

    def check_statement(self, statement, records):
        if statement.verb == "declare":
            self.live.append(statement)
        elif statement.verb == "end":
            self.live.pop()
        else:
            yield from self.check_expectation(statement, records)

    def check_expectation(self, expected, records):
        load = ("L", expected.address, expected.size)
        found = next((record for record in records if record[:3] == load), None)
        wanted = f"expected in {expected.function}: {expected.text}"
        if not found:
            yield f"{wanted}; no load of {expected.size} bytes at {expected.address:x}"
        elif not fits(found.function, expected.function) or not self.matches(found, expected.text):
            yield f"{wanted}; got {describe(found)}"

    def matches(self, record, text):
        is_excused = self.excused(record) or (text[0] == "?" and record.name is None)
        text = text.removeprefix("?")
        # The bare segment of a block says nothing about its name.
        if is_excused or text in ("H", "M"):
            return record.segment == text[0]
        return fits(label(record), text)

    def check_record(self, record):
        variable = variable_of(record)
        for declaration in self.live:
            if holds(declaration, record) and variable != declaration.text:
                if not self.excused(record):
                    yield f"this is in {declaration.text}: {describe(record)}"
        # Other functions, such as libc's, may have their own variable of a declared name.
        if record.function in self.functions and variable in self.declarations:
            if not any(holds(place, record) for place in self.declarations[variable]):
                yield f"this is not in {variable}: {describe(record)}"


def check(trace, report, may_be_unnamed):
    statements = read_statements(report, trace.pid)
    stretches = split_at_marks(trace)
    if not statements or len(statements) != len(stretches) - 1:
        yield f"{len(statements)} statements, but {len(stretches) - 1} marks in the trace"
        return
    checker = Checker(statements, may_be_unnamed)
    for statement, records in zip([None, *statements], stretches):
        if statement:
            yield from checker.check_statement(statement, records)
        for record in records:
            yield from checker.check_record(record)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", required=True, help="the program's output")
    parser.add_argument(
        "--may-be-unnamed", default="", metavar="SEGMENTS",
        help="segments in which no name will do; a wrong one never does",
    )
    parser.add_argument("traces", nargs="*", default=["trace"])
    options = parser.parse_args()
    tracefile.conclude([
        complaint
        for path in options.traces
        for complaint in check(tracefile.read(path), options.report, options.may_be_unnamed)
    ])


if __name__ == "__main__":
    main()
