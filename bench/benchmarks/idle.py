"""CPU time of a service with 1 and with 50 LIVE jobs on a quiet source, over spans of 20 s."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from ..figure import Figure
from ..lab import Lab
from ..postgres import Postgres, start_postgres
from ..processes import Stopwatch
from ..service import Service


def start_roomy_postgres(folder: Path) -> contextlib.AbstractContextManager[Postgres]:
    return start_postgres(folder, "max_replication_slots=60", "max_wal_senders=60",
                          "max_connections=300")


START_SOURCE = start_roomy_postgres


def share_of_a_core(service: Service, seconds: int) -> float:
    watch, before = Stopwatch(), service.cpu_seconds()
    time.sleep(seconds)
    return 100 * (service.cpu_seconds() - before) / watch.seconds()


def run(lab: Lab) -> Iterator[Figure]:
    lab.source.load("CREATE TABLE quiet (id int PRIMARY KEY); INSERT INTO quiet VALUES (1)")
    with lab.service() as service:
        for first, jobs, most in [(0, 1, 0.5), (1, 50, 2)]:
            for number in range(first, jobs):
                service.create_job(lab.source.url, f"replica{number}", f"j{number}")
                service.sql(f"WAIT FOR JOB j{number}")
            shares = [share_of_a_core(service, lab.scaled(20)) for _ in range(lab.runs)]
            # Not zero: a job still answers the source's keep-alives and looks for schema changes.
            yield Figure(f"share of one core with {jobs}", shares, "%", at_most=most)
            yield Figure(f"peak memory with {jobs}", [service.peak_megabytes()], "MB")
