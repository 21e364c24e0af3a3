"""Seeded input for the real programs among the workloads."""

import itertools
import random
from collections.abc import Iterator

LETTERS = "etaoinshrdlcumwfgypbvk"
VOCABULARY_SIZE = 8000

SCHEMA = """\
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, day INTEGER,
                    cents INTEGER, note TEXT);
CREATE INDEX orders_by_customer ON orders(customer);
"""
QUERIES = """\
SELECT city, count(*), sum(cents) FROM orders
    JOIN customers ON customers.id = customer
    GROUP BY city ORDER BY 3 DESC, 1 LIMIT 10;
SELECT day / 30, avg(cents) FROM orders WHERE note LIKE '%te%' GROUP BY 1;
UPDATE orders SET cents = cents * 9 / 10 WHERE day % 7 = 0;
DELETE FROM orders WHERE cents < 500;
SELECT count(DISTINCT customer), sum(cents) FROM orders;
"""


class Words:
    """Made-up words whose frequencies follow Zipf's law, as real ones do."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        letter_weights = range(len(LETTERS), 0, -1)
        ranks = range(1, VOCABULARY_SIZE + 1)
        self._words = [
            "".join(chance.choices(LETTERS, letter_weights,
                                   k=chance.randint(1, 3)
                                   + rank.bit_length() // 2))
            for rank in ranks]
        self._weights = list(itertools.accumulate(1 / rank for rank in ranks))

    def phrase(self, count: int) -> str:
        return " ".join(self._chance.choices(
            self._words, cum_weights=self._weights, k=count))


def prose(sentences: int) -> Iterator[str]:
    chance = random.Random(1)
    words = Words(chance)
    for _ in range(sentences):
        yield words.phrase(chance.randint(4, 20)).capitalize() + ".\n"


def shop_script(orders: int) -> Iterator[str]:
    """SQL that loads a shop's orders, then joins, groups and updates them."""
    chance = random.Random(1)
    words = Words(chance)
    customers = orders // 10 + 1
    yield SCHEMA + "BEGIN;\n"
    for customer in range(customers):
        yield (f"INSERT INTO customers VALUES({customer}, "
               f"'{words.phrase(2)}', '{words.phrase(1)}');\n")
    for order in range(orders):
        yield (f"INSERT INTO orders VALUES({order}, "
               f"{chance.randrange(customers)}, {chance.randrange(365)}, "
               f"{round(chance.lognormvariate(8, 1))}, "
               f"'{words.phrase(chance.randint(1, 6))}');\n")
    yield "COMMIT;\n" + QUERIES
