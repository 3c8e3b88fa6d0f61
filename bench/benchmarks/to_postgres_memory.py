"""Peak resident memory over large tables and large transactions, into a second PostgreSQL."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..postgres import start_postgres
from .memory import load_tables, peaks


def run(lab: Lab) -> Iterator[Figure]:
    load_tables(lab)
    with start_postgres(lab.folder / "destination") as destination:
        yield from peaks(lab, destination)
