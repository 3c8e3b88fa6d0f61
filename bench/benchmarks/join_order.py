"""Two joins on data of TPC-H's shape: reordered, as written, in every order, and by SQLite."""

import contextlib
import itertools
import sqlite3
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..figure import Figure
from ..lab import Lab
from ..processes import Stopwatch, output_within
from ..service import Service
from ..tpch import create_tables

# An order is given up once it has taken this much longer than the best so far.
PATIENCE = 1.05


@dataclass(frozen=True)
class Join:
    tables: Sequence[str]
    conditions: str
    speedup_target: float

    def text(self, order: Sequence[str] = (), joiner: str = ", ") -> str:
        return (f"SELECT count(*), sum(l_quantity) FROM {joiner.join(order or self.tables)} "
                f"WHERE {self.conditions}")


JOINS = [
    Join(["region", "nation", "supplier", "lineitem"],
         "r_regionkey = n_regionkey AND n_nationkey = s_nationkey AND s_suppkey = l_suppkey "
         "AND r_name = 'ASIA'", speedup_target=3.2),
    Join(["customer", "orders", "lineitem"],
         "c_custkey = o_custkey AND o_orderkey = l_orderkey AND c_mktsegment = 'BUILDING'",
         speedup_target=1.2),
]


@dataclass(frozen=True)
class Timer:
    """Times one join in various ways, and checks each answer against the source's."""

    service: Service
    join: Join
    answer: str

    def check(self, found: str) -> None:
        if list(map(float, found.split("\t"))) != list(map(float, self.answer.split("|"))):
            raise RuntimeError(f"got {found}, not {self.answer}, for: {self.join.text()}")

    def seconds(self, script: str) -> float:
        watch = Stopwatch()
        self.check(self.service.sql(f"USE replica; {script}"))
        return watch.seconds()

    def hinted(self, order: Sequence[str]) -> str:
        return self.join.text(order, " CROSS JOIN ")

    def seconds_within(self, order: Sequence[str], limit: float) -> float | None:
        watch = Stopwatch()
        found = output_within([*self.service.client, f"USE replica; {self.hinted(order)}"], limit)
        seconds = watch.seconds()
        if found is None:
            self.service.await_idle()
            return None
        self.check(found.rpartition("\n")[2])
        return seconds

    def best_order(self, first_guess: Sequence[str]) -> Sequence[str]:
        best, least = first_guess, self.seconds(self.hinted(first_guess))
        for order in itertools.permutations(self.join.tables):
            if list(order) == list(first_guess):
                continue
            seconds = self.seconds_within(order, least * PATIENCE)
            if seconds is not None and seconds < least:
                best, least = order, seconds
        return best

    def plain_seconds(self, file: Path) -> float:
        watch = Stopwatch()
        with contextlib.closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as connection:
            self.check("\t".join(map(str, connection.execute(self.join.text()).fetchone())))
        return watch.seconds()


def chosen_order(service: Service, join: Join) -> list[str]:
    lines = service.lines(f"USE replica; EXPLAIN {join.text()}")
    if "reorder: applied" not in lines:
        raise RuntimeError(f"the join was not reordered: {lines}")
    return lines[lines.index("reorder: applied") - 1].removeprefix("join order: ").split(", ")


def measure(lab: Lab, service: Service, join: Join) -> Iterator[Figure]:
    timer = Timer(service, join, lab.source.sql(join.text()))
    chosen = chosen_order(service, join)
    best_order = timer.best_order(chosen)
    for label, order in ("written", join.tables), ("chosen", chosen), ("best", best_order):
        print(f"  {label}: {', '.join(order)}", flush=True)
    reordered, best = [], []
    # The margin is narrower than the difference between two runs, so it takes many.
    for _ in range(3 * lab.runs):
        reordered.append(timer.seconds(join.text()))
        best.append(timer.seconds(timer.hinted(best_order)))
    # Once only: they can take as long as all the rest.
    plain = timer.plain_seconds(service.replica)
    written = timer.seconds(f"SET use_join_reorder = off; {join.text()}")

    ours = statistics.median(reordered)
    yield Figure("reordered", reordered, "s")
    yield Figure("as written", [written], "s")
    yield Figure("best of all orders", best, "s")
    yield Figure("plain SQLite", [plain], "s")
    yield Figure("times as fast as written", [written / ours], "x", at_least=join.speedup_target)
    # The two runs of a turn share the machine's drift.
    ratios = [one / other for one, other in zip(reordered, best)]
    yield Figure("times the best order's time", ratios, "x", at_most=1.1)


def run(lab: Lab) -> Iterator[Figure]:
    create_tables(lab)
    with lab.service() as service:
        service.create_job(lab.source.url)
        service.wait_for_job()
        service.await_idle()
        for join in JOINS:
            yield from measure(lab, service, join)
