"""Peak resident memory over large MariaDB tables, and then over large transactions."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..mariadb import start_mariadb
from .memory import peaks

START_SOURCE = start_mariadb


def run(lab: Lab) -> Iterator[Figure]:
    lab.source.load(f"""
        CREATE TABLE wide (id int PRIMARY KEY, n int, body mediumtext);
        INSERT INTO wide SELECT seq, seq, repeat(md5(seq), 3200) FROM seq_1_to_{lab.scaled(10_000)};
        CREATE TABLE narrow (id int PRIMARY KEY, n int);
        INSERT INTO narrow SELECT seq, seq FROM seq_1_to_{lab.scaled(5_000_000)}""")
    yield from peaks(lab)
