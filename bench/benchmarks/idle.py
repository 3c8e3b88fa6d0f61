"""CPU time of a service whose job is LIVE on a quiet source, over spans of 20 s."""

import time
from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..processes import Stopwatch


def run(lab: Lab) -> Iterator[Figure]:
    lab.source.load("CREATE TABLE quiet (id int PRIMARY KEY); INSERT INTO quiet VALUES (1)")
    shares = []
    with lab.service() as service:
        service.create_job(lab.source.url)
        service.wait_for_job()
        for _ in range(lab.runs):
            watch, before = Stopwatch(), service.cpu_seconds()
            time.sleep(lab.scaled(20))
            shares.append(100 * (service.cpu_seconds() - before) / watch.seconds())
        # Not zero: the job still answers the source's keep-alives and looks for schema changes.
        yield Figure("share of one core", shares, "%", at_most=0.5)
        yield Figure("peak memory", [service.peak_megabytes()], "MB")
