"""Compares traces with what the program said about its blocks through programs/heap/blocks.h.

Usage: check_heap.py REPORT TRACE...
"""

import os
import re
import sys
from collections import Counter, namedtuple

import tracefile
from check_names import describe, label, read_statements

Block = namedtuple("Block", "address size site number call thread")

ALLOCATIONS = ("MALLOC", "CALLOC", "REALLOC")
GIVEN = "given"  # starts each name that a program gives through a macro
ROOT = r"(?:(?!\[\d+\]).)+"


def find(blocks, address):
    return next((b for b in blocks.values() if 0 <= address - b.address < b.size), None)


def name_in(block, record):
    segment = "M" if block.call == "MMAP" else "H"
    offset = record.address - block.address
    return segment, f"{segment}-{block.number}", f"{block.site}.{offset}"


def name_of(record):
    return record.segment, record.kind, record.name


def path_matches(path, wanted):
    if not path or wanted == "none":
        return not path and wanted == "none"
    if wanted.startswith("->"):
        return re.fullmatch(ROOT + r"(?:->|\.|\[0\]\.)" + re.escape(wanted[2:]), path)
    return re.fullmatch(ROOT + re.escape(wanted), path)


class Checker:
    """Each method yields its complaints."""

    def __init__(self, statements):
        self.statements = iter(statements)
        self.functions = {statement.function for statement in statements}
        self.unseen_sizes = {s.size for s in statements if s.verb == "unseen"}
        self.announced = {}  # the live blocks by address, according to the events
        self.stated = {}  # and according to the program
        self.mapped = set()
        self.counts = Counter()
        self.releasing = None
        self.thread = None
        self.pending = None  # the statement that waits for its load
        self.allocator_accesses = None

    def allocation(self, call, thread, address, size, site, number):
        block = Block(int(address, 16), int(size), site, int(number), call, int(thread))
        if not block.address or block.size in self.unseen_sizes or block.size >> 40:
            yield f"no such block may be announced: {block}"
        for old in list(self.announced.values()):
            if old.address < block.address + block.size and block.address < old.address + old.size:
                del self.announced[old.address]
                if call != "REALLOC":
                    yield f"{block} overlaps {old}"
        self.announced[block.address] = block

    def release(self, _thread, address, site, number):
        block = self.announced.pop(int(address, 16), None)
        self.stated.pop(int(address, 16), None)
        if not block or not site.startswith(GIVEN) and block[2:4] != (site, int(number)):
            yield f"FREE {address} {site} {number}, but the block there is {block}"

    def event(self, event):
        if event.name in ALLOCATIONS:
            yield from self.allocation(event.name, *event.fields)
        elif event.name == "FREE":
            yield from self.release(*event.fields)
        elif event.name == "MMAP":
            self.mapped.add((int(event.fields[0], 16), int(event.fields[1])))
        elif event.name == "MARK" and event.fields[0] == "report":
            yield from self.end_statement()
            yield from self.statement(next(self.statements))

    def state_block(self, statement):
        call, place = statement.text.split(" ", 1)
        site = re.sub("[.:]", "_", os.path.basename(place))
        block = Block(statement.address, statement.size, site, self.counts[site], call, self.thread)
        self.counts[site] += 1
        self.stated[block.address] = block
        found = self.announced.get(block.address)
        if call == "MMAP":
            if block[:2] not in self.mapped:
                yield f"no event for {block}"
        elif not (found and re.fullmatch(call, found.call) and found._replace(call=call) == block):
            yield f"expected {block}; got {found}"
            self.stated[block.address] = found or block

    def statement(self, statement):
        if statement.verb == "block":
            yield from self.state_block(statement)
        elif statement.verb == "releasing":
            self.releasing = self.stated.pop(statement.address)
        elif statement.verb == "released":
            block = self.announced.get(self.releasing.address)
            if block and block[:4] == self.releasing[:4]:
                yield f"no event ends {block}"
        elif statement.verb == "allocator":
            self.allocator_accesses = []
        elif statement.verb in ("inside", "path", "label"):
            self.pending = statement

    def end_statement(self):
        if self.pending:
            yield f"no load for {self.pending}"
        if self.allocator_accesses == []:
            yield "the allocator's accesses are missing"
        for record in self.allocator_accesses or ():
            if record.kind and record.kind.startswith("H-"):
                yield f"the allocator is charged to a block: {describe(record)}"
        self.pending = self.allocator_accesses = None

    def expected_load(self, statement, record):
        block = find(self.stated, record.address)
        if statement.verb == "label":
            is_right = re.fullmatch(statement.text, label(record))
        elif block and name_of(record) != name_in(block, record):
            is_right = False
        elif statement.verb == "path":
            is_right = record.kind and any(
                path_matches(record.path, wanted) for wanted in statement.text.split("|"))
        else:
            is_right = block
        if not is_right:
            yield f"expected {statement.verb} {statement.text}; got {describe(record)}"

    def record(self, record):
        self.thread = record.thread
        if self.allocator_accesses is not None and record.segment != "S":
            if not record.function.startswith("report_"):
                self.allocator_accesses.append(record)
        if self.pending and record[:3] == ("L", self.pending.address, self.pending.size):
            yield from self.expected_load(self.pending, record)
            self.pending = None
        if record.segment == "H" and not (record.name or "").startswith(GIVEN):
            block = find(self.announced, record.address)
            must_agree = record.kind or block and record.function in self.functions
            if must_agree and not (block and name_of(record) == name_in(block, record)):
                yield f"the events put this in {block}: {describe(record)}"


def check(trace, report):
    statements = read_statements(report, trace.pid)
    marks = sum(entry[0] == "MARK" and entry[1][0] == "report" for entry in trace.entries)
    if not statements or len(statements) != marks:
        yield f"{len(statements)} statements, but {marks} marks in the trace"
        return
    checker = Checker(statements)
    for entry in trace.entries:
        is_record = isinstance(entry, tracefile.Record)
        yield from checker.record(entry) if is_record else checker.event(entry)
    yield from checker.end_statement()


if __name__ == "__main__":
    tracefile.require(sys.argv[2:], "no trace given")
    tracefile.conclude([
        complaint for path in sys.argv[2:] for complaint in check(tracefile.read(path), sys.argv[1])
    ])
