"""Prints a C program that loads members of random types and reports the name each must get.

Usage: random_types.py SEED

The expected names follow from the layout computed here, which the program has the compiler
confirm with offsetof and sizeof.
"""

import random
import sys
from collections import namedtuple

VARIABLE_COUNT = 12
LOADS_PER_VARIABLE = 12
MAX_DEPTH = 4

# A part is an element or a member; its step is "[2]" or ".m1".
Type = namedtuple("Type", "name size alignment parts is_union", defaults=((), False))
Part = namedtuple("Part", "step offset type")

SCALARS = [
    Type(name, size, size)
    for name, size in [
        ("char", 1), ("_Bool", 1), ("short", 2), ("unsigned", 4), ("float", 4), ("enum colour", 4),
        ("long", 8), ("double", 8), ("void *", 8),
    ]
]


def round_up(value, multiple):
    return -(-value // multiple) * multiple


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.definitions = ["enum colour { RED, GREEN };"]

    def define(self, template, size):
        name = f"Type{len(self.definitions)}"
        self.definitions.append(
            f"typedef {template.replace('@', name)};\n"
            f'_Static_assert(sizeof({name}) == {size}, "");'
        )
        return name

    def make_any(self, depth):
        if depth >= MAX_DEPTH or self.random.random() < 0.4:
            return self.random.choice(SCALARS)
        makers = [self.make_array, self.make_struct, self.make_union, self.make_qualified]
        return self.random.choice(makers)(depth)

    def make_qualified(self, depth):
        base = self.make_any(depth + 1)
        return base._replace(name=self.define(f"{base.name} volatile @", base.size))

    def make_array(self, depth):
        element = array = self.make_any(depth + 1)
        bounds = ""
        for _ in range(self.random.randint(1, 3)):
            count = self.random.randint(1, 3)
            parts = [Part(f"[{i}]", i * array.size, array) for i in range(count)]
            array = Type(None, count * array.size, array.alignment, parts)
            bounds = f"[{count}]{bounds}"
        return array._replace(name=self.define(f"{element.name} @{bounds}", array.size))

    def make_union(self, depth):
        return self.make_struct(depth, is_union=True)

    def make_struct(self, depth, is_union=False):
        packed = self.random.random() < 0.2
        parts, size, alignment = [], 0, 1
        for index in range(self.random.randint(1, 4)):
            member = self.make_any(depth + 1)
            member_alignment = 1 if packed else member.alignment
            offset = 0 if is_union else round_up(size, member_alignment)
            parts.append(Part(f".m{index}", offset, member))
            size = max(size, offset + member.size)
            alignment = max(alignment, member_alignment)
        size = round_up(size, alignment)
        keyword = ("union" if is_union else "struct") + " __attribute__((packed))" * packed
        members = " ".join(f"{part.type.name} {part.step[1:]};" for part in parts)
        name = self.define(f"{keyword} {{ {members} }} @", size)
        return Type(name, size, alignment, parts, is_union)

    def make_load(self, variable, root, label):
        """Statements that load a random scalar in the variable."""
        route, inner = [], root
        while inner.parts:
            route.append((inner, self.random.choice(inner.parts)))
            inner = route[-1][1].type
        path = "".join(part.step for _, part in route)
        offset = sum(part.offset for _, part in route)
        return [
            f'_Static_assert(offsetof(struct {{ {root.name} v; }}, v{path}) == {offset}, "");',
            f"EXPECT_AT(uint{8 * inner.size}_t, (char *)&{variable} + {offset}, "
            f'"{label} {variable}{expected_path(route, offset + inner.size)}");',
        ]


def expected_path(route, end):
    """The path stops at a union in which another member holds the whole access as well."""
    path = ""
    for outer, part in route:
        if outer.is_union and sum(rival.type.size >= end for rival in outer.parts) > 1:
            break
        path += part.step
        end -= part.offset
    return path


def main(seed):
    generator = Generator(int(seed))
    body = []
    for index in range(VARIABLE_COUNT):
        root = (generator.make_struct if index % 3 else generator.make_array)(0)
        storage, label = ("static ", "G GS") if index % 2 else ("", "S LS")
        variable = f"v{index}"
        body += [f"{storage}{root.name} {variable};", f"DECLARE({variable});"]
        for _ in range(LOADS_PER_VARIABLE):
            body += generator.make_load(variable, root, label)
    print('#include "names/report.h"', *generator.definitions, sep="\n")
    print("NOINLINE static void load_members(void)\n{", *body, sep="\n    ")
    print("}\nint main(void)\n{\n    GL_START;\n    load_members();\n    report_print();\n}")


if __name__ == "__main__":
    main(*sys.argv[1:])
