"""Changes that are followed in place, on 10 thousand rows and on 10 M."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..processes import Stopwatch

SIZES = {"small": 10_000, "large": 10_000_000}
# In this order, each finds the column that the one before left.
CHANGES = {
    "add": "ADD added{run} varchar(5) DEFAULT 'x'",
    "widen": "ALTER added{run} TYPE varchar(50)",
    "rename": "RENAME added{run} TO renamed{run}",
}
# Starting the client and syncing a commit vary by about this much.
NOISE_SECONDS = 0.1


def run(lab: Lab) -> Iterator[Figure]:
    for table, rows in SIZES.items():
        lab.source.load(f"""
            CREATE TABLE {table} (id int PRIMARY KEY, n int);
            INSERT INTO {table} SELECT n, n FROM generate_series(1, {lab.scaled(rows)}) n""")

    with lab.service() as service:
        def seconds_to_follow(table: str, change: str) -> float:
            lab.source.sql(f"ALTER TABLE {table} {change}")
            watch = Stopwatch()
            service.wait_for_job()
            return watch.seconds()

        service.create_job(lab.source.url)
        service.wait_for_job()
        for name, change in CHANGES.items():
            small, large = (
                Figure(f"{name}, {table} table",
                       [seconds_to_follow(table, change.format(run=run))
                        for run in range(lab.runs)], "s")
                for table in SIZES)
            yield small
            yield large
            yield Figure(f"{name}, difference", [large.value - small.value], "s",
                         at_most=NOISE_SECONDS)
        for table in SIZES:
            lab.require_same(service.replica, f"SELECT sum(n), count(renamed0) FROM {table}")

        # SQLite rewrites each row to erase a column, so this has no target.
        for table in SIZES:
            drops = [seconds_to_follow(table, f"DROP renamed{run}") for run in range(lab.runs)]
            yield Figure(f"drop, {table} table", drops, "s")
