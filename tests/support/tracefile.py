"""Reads a text trace, and rejects one that breaks the format or is not whole.

Usage: tracefile.py TRACE...
"""

import re
import sys
from collections import namedtuple

Record = namedtuple("Record", "op address size thread segment function kind name path")
Event = namedtuple("Event", "name fields")
Trace = namedtuple("Trace", "pid entries instruction_count")

ADDRESS = r"(?:[0-9a-f]{9}|[1-9a-f][0-9a-f]{9,15})"
POSITIVE = r"[1-9][0-9]*"
COUNT = rf"(?:0|{POSITIVE})"
FIELD = r"(?:[^\x00-\x20\x7f%]|%[0-9a-fA-F]{2})+"
NAME = rf"(?:{FIELD[3:-2]}|%[a-z_])+"  # Fortran spells a member a%x

START = re.compile(rf"START PID ({POSITIVE})")
INSTRUCTION = re.compile(rf"I ({ADDRESS}) ({POSITIVE}) ({POSITIVE}) ({FIELD})")
ACCESS = re.compile(
    rf"([LSM]) ({ADDRESS}) ({POSITIVE}) ({POSITIVE}) ([SGHM]) ({FIELD})"
    rf"(?: ([LG][VS]|[HM]-{COUNT}) ({NAME})(?: ({NAME}))?)?"
)
EVENT = re.compile(
    rf"X (?:THREAD_CREATE {COUNT}:{POSITIVE}"
    rf"|{POSITIVE} (?:MALLOC|CALLOC|REALLOC) {ADDRESS} {COUNT} {FIELD} {COUNT}"
    rf"|{POSITIVE} FREE {ADDRESS} {FIELD} {COUNT}"
    rf"|MMAP {ADDRESS} {COUNT}"
    rf"|(?:COUNTERS {COUNT} {COUNT}|PAGES) {COUNT} at {COUNT}"
    rf"|(?:(?:FORK|END|MARK_[A-E]) {POSITIVE}|MARK {FIELD}) at {COUNT})"
)


class FormatError(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise FormatError(complaint)


def parse_line(line):
    if match := ACCESS.fullmatch(line):
        op, address, size, thread, segment, function, kind, name, path = match.groups()
        require(not path or "-" in kind, "only a block has a path")
        return Record(
            op, int(address, 16), int(size), int(thread), segment, function, kind, name, path
        )
    if match := INSTRUCTION.fullmatch(line):
        address, size, thread, function = match.groups()
        return Record(
            "I", int(address, 16), int(size), int(thread), None, function, None, None, None
        )
    require(EVENT.fullmatch(line), "neither a record nor an event")
    fields = line.split(" ")[1:]
    return Event(fields.pop(1 if fields[0].isdigit() else 0), fields)


class History:
    """What the lines so far allow the next one to be."""

    def __init__(self, pid, has_instructions):
        self.pid = pid
        self.has_instructions = has_instructions
        self.threads = set()
        self.instruction_count = 0
        self.ended = False

    def add(self, entry):
        require(not self.ended, "a line after X END")
        if isinstance(entry, Record):
            require(entry.thread in self.threads, "the thread was never created")
            self.instruction_count += entry.op == "I"
        elif entry.name == "THREAD_CREATE":
            self.add_thread(*map(int, entry.fields[0].split(":")))
        elif entry.fields[-2] == "at":
            self.reach(int(entry.fields[-1]))
            if entry.name == "END":
                require(int(entry.fields[0]) == self.pid, "not the pid of the first line")
                self.ended = True

    def add_thread(self, parent, child):
        require(child not in self.threads, "the thread number is in use")
        require(parent in (self.threads or {0}), "the parent thread was never created")
        self.threads.add(child)

    def reach(self, count):
        if self.has_instructions:
            require(count == self.instruction_count, f"after {self.instruction_count} I lines")
        require(count >= self.instruction_count, "the instruction count went down")
        self.instruction_count = count


def read(path):
    """Exits with the place and the reason unless the file is a whole trace."""
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        text = file.read()
    lines = text.removesuffix("\n").split("\n")
    entries = []
    number = 1
    try:
        start = START.fullmatch(lines[0])
        require(start, "not START PID")
        history = History(int(start[1]), "\nI " in text)
        for number, line in enumerate(lines[1:], 2):
            entries.append(parse_line(line))
            history.add(entries[-1])
        require(history.ended and text.endswith("\n"), "the trace is cut short")
    except FormatError as error:
        sys.exit(f"{path}:{number}: {error}: {lines[number - 1]!r}")
    return Trace(history.pid, entries, history.instruction_count)


def records(trace):
    return [entry for entry in trace.entries if isinstance(entry, Record)]


def conclude(complaints, limit=40):
    """Ends a checker: it fails if there is anything to say."""
    if len(complaints) > limit:
        complaints = complaints[:limit] + [f"and {len(complaints) - limit} more"]
    sys.exit("\n".join(complaints) or None)


if __name__ == "__main__":
    require(sys.argv[1:], "no trace given")
    for argument in sys.argv[1:]:
        read(argument)
