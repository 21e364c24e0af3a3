"""Compares the traces of an assembly program with the comments in its source.

Usage: check_accesses.py PROGRAM TRACE-WITH-INSTRUCTIONS TRACE-WITHOUT

The comment after an instruction lists its accesses; without one it runs once and has none.

    push data       // L data 8, S stack-8 8    op, address (? for any), size
    inc (%rax)      // 9 times: M data+4*n 4    n counts the runs from 0
    rep stosb       // 5 rounds: S data+i 1     i counts the rounds of one run from 0
    cmpsb           // any order: L a 1, L b 1  the manual leaves the order in a round open
    nop             // never
    mov 0, %eax     // faults                   the attempt has no access, and may have an I line
"""

import re
import subprocess
import sys
from collections import defaultdict, namedtuple
from itertools import zip_longest
from linecache import getline
from os.path import basename

import tracefile

Instruction = namedtuple("Instruction", "size place source")
TRANSFER = re.compile(r"\b(j[a-z]+|call|ret|loop|syscall)\b")


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read_symbols(program):
    rows = map(str.split, output_of("nm", "--defined-only", program).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


def read_instructions(program):
    instructions = {}
    for line in output_of("objdump", "-dlz", "--insn-width=16", program).splitlines():
        if match := re.match(r"(/.*):(\d+)", line):
            place = f"{basename(match[1])}:{match[2]}"
            source = " ".join(getline(match[1], int(match[2])).split())
        elif match := re.match(r" *([0-9a-f]+):\t([0-9a-f ]+)\t", line):
            instructions[int(match[1], 16)] = Instruction(len(match[2].split()), place, source)
    return instructions


class Expectation:
    def __init__(self, source, symbols):
        comment = source.partition("//")[2]
        counts = re.findall(r"(\S+) (times|rounds)", comment)
        self.counts = {unit: count for count, unit in counts}
        self.accesses = re.findall(r"\b([LSM]) (\S+) (\d+)", comment)
        self.faults = "faults" in comment
        self.any_order = "any order" in comment
        self.times = int(self.counts.get("times", not (self.faults or "never" in comment)))
        self.symbols = symbols

    def evaluate(self, expression, **counters):
        return None if expression == "?" else eval(expression, {}, {**self.symbols, **counters})

    def run(self, n):
        return [
            (op, self.evaluate(address, n=n, i=i), int(size))
            for i in range(self.evaluate(self.counts.get("rounds", "1"), n=n))
            for op, address, size in self.accesses
        ]

    def normalise(self, run):
        if any(address == "?" for _, address, _ in self.accesses):
            return [(op, None, size) for op, _, size in run]
        if self.any_order:
            step = len(self.accesses)
            return [sorted(run[at:at + step]) for at in range(0, len(run), step)]
        return run

    def complaint(self, runs):
        if self.faults and len(runs) == self.times + 1 and [] in runs:
            runs.remove([])
        if len(runs) != self.times:
            return f"ran {len(runs)} times"
        for n, run in enumerate(runs):
            if self.normalise(run) != self.normalise(self.run(n)):
                return f"run {n} gave {self.describe(run)}"
        return None

    def describe(self, run):
        data = self.symbols["data"]
        return ", ".join(f"{op} data{at - data:+} {size}" for op, at, size in run) or "nothing"


def split_runs(records):
    """Maps an instruction's address to the accesses of each of its runs."""
    runs = defaultdict(list)
    for record in records:
        if record.op == "I":
            run = []
            runs[record.address].append(run)
        else:
            run.append((record.op, record.address, record.size))
    return runs


def check_runs(records, instructions, symbols):
    runs = split_runs(records)
    for address, instruction in instructions.items():
        if complaint := Expectation(instruction.source, symbols).complaint(runs[address]):
            yield f"{instruction.place}: {instruction.source}\n    {complaint}"


def check_flow(records, instructions, symbols):
    following = symbols["_start"]
    for record in (record for record in records if record.op == "I"):
        instruction = instructions.get(record.address)
        if not instruction or instruction.size != record.size:
            yield f"no instruction of {record.size} bytes at {record.address:x}"
            return
        if following not in (None, record.address) and record.address != symbols.get("handler"):
            yield f"{instruction.place}: {instruction.source}\n    ran out of turn"
        following = None if TRANSFER.search(instruction.source) else record.address + record.size


def check_agreement(full, data_only):
    if full.instruction_count != data_only.instruction_count:
        yield f"N is {full.instruction_count}, but {data_only.instruction_count} without I lines"
    accesses = [record for record in tracefile.records(full) if record.op != "I"]
    for ours, theirs in zip_longest(accesses, tracefile.records(data_only)):
        if ours != theirs:
            yield f"with I lines {ours}, without them {theirs}"
            return


def main(program, full_path, data_only_path):
    symbols, instructions = read_symbols(program), read_instructions(program)
    full = tracefile.read(full_path)
    records = tracefile.records(full)
    tracefile.conclude([
        *check_runs(records, instructions, symbols),
        *check_flow(records, instructions, symbols),
        *check_agreement(full, tracefile.read(data_only_path)),
    ])


if __name__ == "__main__":
    main(*sys.argv[1:])
