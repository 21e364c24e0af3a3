"""check_flow PROGRAM STEPS BRANCHES CHAMPSIM

The two exports agree with what tests/programs/single_step.c printed, and with
objdump. Kinds are told from registers by the rules of ChampSim's reader.
"""

import csv
import struct
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

STACK, FLAGS, POINTER = 6, 25, 26
RECORD = struct.Struct("<QBB2s4s2Q4Q")


@dataclass
class Step:
    address: int
    size: int
    loads: list[int] = field(default_factory=list)
    stores: list[int] = field(default_factory=list)


def read_steps(path: str) -> list[Step]:
    steps = []
    for line in Path(path).read_text(encoding="ascii").splitlines():
        op, address, size = line.split()
        if op == "I":
            steps.append(Step(int(address, 16), int(size)))
        if op in "LM":
            steps[-1].loads.append(int(address, 16))
        if op in "SM":
            steps[-1].stores.append(int(address, 16))
    return steps


def disassemble(program: str) -> dict[int, tuple[str, int]]:
    """Each instruction's kind, and a direct branch's target."""
    listing = subprocess.check_output(
        ["objdump", "-d", "--no-show-raw-insn", program], text=True)
    code = {}
    for line in listing.splitlines():
        address, is_code, text = line.partition(":\t")
        if not is_code:
            continue
        name, operand, *_ = text.removeprefix("notrack").split() + [""]
        kind = {"jmp": "jump", "call": "call", "ret": "return",
                "rep": "rep"}.get(name, "")
        if not kind and name.startswith(("j", "loop")):
            kind = "conditional"
        if kind and operand.startswith("*"):
            kind = "indirect_" + kind
        is_direct = kind in {"jump", "call", "conditional"}
        code[int(address, 16)] = kind, int(operand, 16) if is_direct else 0
    return code


def champsim_kind(outputs: bytes, inputs: bytes) -> str:
    if POINTER not in outputs:
        return ""
    special = set(inputs) & {STACK, POINTER}
    computed = set(inputs) - {0, STACK, POINTER}
    prefix = "indirect_" if computed else ""
    if special == {POINTER} and computed and STACK not in outputs:
        return "conditional"
    if FLAGS in inputs or (STACK in inputs) != (STACK in outputs):
        return "other"
    if special == {STACK}:
        return "return"
    return prefix + ("call" if STACK in inputs else "jump")


def main(program: str, oracle: str, branches: str, champsim: str) -> None:
    steps, code = read_steps(oracle), disassemble(program)
    with open(branches, encoding="ascii") as file:
        rows = (row for row in list(csv.reader(file))[2:])
    records = RECORD.iter_unpack(Path(champsim).read_bytes())
    since = 0
    for step, following in zip(steps, [*steps[1:], steps[-1]]):
        kind, target = code[step.address]
        is_branch = kind not in {"", "rep"}
        taken = is_branch and (kind != "conditional" or
                               following.address != step.address + step.size)
        since += 1
        if is_branch:
            expected = [since, step.address, kind, int(taken),
                        target or following.address]
            assert next(rows)[2:7] == list(map(str, expected)), expected
            since = 0
        rounds = max(len(step.loads), len(step.stores), 1)
        parts = [next(records) for _ in range(rounds if kind == "rep" else 1)]
        assert all(part[:3] == (step.address, is_branch, taken)
                   for part in parts), (step, parts)
        assert champsim_kind(*parts[0][3:5]) == kind * is_branch, (step, parts)
        assert [a for part in parts for a in part[5:7] if a] == step.stores
        assert [a for part in parts for a in part[7:] if a] == step.loads
    assert not list(rows) and not list(records), "the exports go on"


if __name__ == "__main__":
    main(*sys.argv[1:])
