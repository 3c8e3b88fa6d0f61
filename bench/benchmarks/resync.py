"""How long another table's changes wait while 2 M rows are copied again."""

import contextlib
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from ..figure import Figure
from ..lab import MEMORY_TARGET_MEGABYTES, Lab
from ..processes import Stopwatch, wait_until
from ..service import Service
from .copy_speed import CHECK, load_sales


def seconds_to_arrive(lab: Lab, service: Service) -> float:
    with contextlib.closing(sqlite3.connect(service.replica)) as copy:
        watch = Stopwatch()
        beat = int(lab.source.sql("UPDATE pulse SET beat = beat + 1 RETURNING beat"))
        wait_until(lambda: copy.execute("SELECT beat FROM pulse").fetchall() == [(beat,)],
                   "a change to the other table")
        return watch.seconds()


def resync(service: Service) -> float:
    watch = Stopwatch()
    service.sql("RESYNC JOB j TABLE sales")
    service.wait_for_job()
    return watch.seconds()


def run(lab: Lab) -> Iterator[Figure]:
    lab.source.sql("""CREATE TABLE pulse (id int PRIMARY KEY, beat int);
                      INSERT INTO pulse VALUES (1, 0)""")
    load_sales(lab)
    durations, lags = [], []
    with lab.service() as service, ThreadPoolExecutor(1) as pool:
        service.create_job(lab.source.url)
        service.wait_for_job()
        for _ in range(lab.runs):
            copying = pool.submit(resync, service)
            lags.append(seconds_to_arrive(lab, service))
            while not copying.done():
                lags.append(seconds_to_arrive(lab, service))
            durations.append(copying.result())
            lab.require_same(service.replica, CHECK)

        yield Figure("RESYNC", durations, "s")
        yield Figure("longest lag of the other table", [max(lags)], "s", at_most=3)
        yield Figure("peak memory", [service.peak_megabytes()], "MB",
                     at_most=MEMORY_TARGET_MEGABYTES)
