"""2 M rows from MariaDB into PostgreSQL until durable and LIVE, against pgloader."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..mariadb import start_mariadb
from ..postgres import Postgres
from ..processes import Stopwatch, output_of
from ..to_postgres import race_to_postgres
from .copy_speed import CHECK
from .mariadb_copy_speed import load_sales

START_SOURCE = start_mariadb


def pgloader(lab: Lab, copy: Postgres) -> float:
    """It puts the tables in a schema of their own, and that on the database's search path."""
    with lab.scratch() as folder:
        watch = Stopwatch()
        output_of(["pgloader", "--root-dir", folder, lab.source.url, copy.url])
        return watch.seconds()


def run(lab: Lab) -> Iterator[Figure]:
    load_sales(lab)
    yield from race_to_postgres(lab, {"pgloader": pgloader}, CHECK, at_least=3)
