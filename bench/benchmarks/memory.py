"""Peak resident memory of one process, over large tables and then over large transactions."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import MEMORY_TARGET_MEGABYTES, Lab
from ..postgres import Postgres

WORK = {
    "copying 1 GB and 5 M rows": None,
    "a transaction of 1 GB": "UPDATE wide SET n = -n, body = concat(body, '.')",
    "a transaction of 5 M rows": "UPDATE narrow SET n = -n",
}
CHECK = "SELECT sum(n), sum(length(body)), (SELECT sum(n) FROM narrow) FROM wide"


def peaks(lab: Lab, destination: Postgres | None = None) -> Iterator[Figure]:
    with lab.service() as service:
        target = service.create_catalog(destination.url) if destination else "replica"
        service.create_job(lab.source.url, target)
        for name, statement in WORK.items():
            if statement:
                lab.source.sql(statement)
            service.wait_for_job()
            lab.require_same(destination or service.replica, CHECK)
            yield Figure(name, [service.peak_megabytes()], "MB", at_most=MEMORY_TARGET_MEGABYTES)


def load_tables(lab: Lab) -> None:
    lab.source.load(f"""
        CREATE TABLE wide (id int PRIMARY KEY, n int, body text);
        INSERT INTO wide SELECT n, n, repeat(md5(n::text), 3200)
        FROM generate_series(1, {lab.scaled(10_000)}) n;
        CREATE TABLE narrow (id int PRIMARY KEY, n int);
        INSERT INTO narrow SELECT n, n FROM generate_series(1, {lab.scaled(5_000_000)}) n""")


def run(lab: Lab) -> Iterator[Figure]:
    load_tables(lab)
    yield from peaks(lab)
