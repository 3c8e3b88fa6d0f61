"""600 tables of 100 rows, from CREATE JOB until all are LIVE."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import MEMORY_TARGET_MEGABYTES, Lab
from ..processes import Stopwatch


def run(lab: Lab) -> Iterator[Figure]:
    names = [f"t{number}" for number in range(lab.scaled(600))]
    lab.source.load(";".join(
        f"""CREATE TABLE {name} (id int PRIMARY KEY, label text);
            INSERT INTO {name} SELECT n, md5(n::text) FROM generate_series(1, 100) n"""
        for name in names))
    check = "SELECT " + ", ".join(f"(SELECT sum(id) FROM {name})" for name in names)
    times, peaks = [], []
    for _ in range(lab.runs):
        with lab.service() as service:
            watch = Stopwatch()
            service.create_job(lab.source.url)
            service.wait_for_job()
            times.append(watch.seconds())
            peaks.append(service.peak_megabytes())
            lab.require_same(service.replica, check)

    yield Figure("all tables LIVE", times, "s", at_most=20)
    yield Figure("peak memory", [max(peaks)], "MB", at_most=MEMORY_TARGET_MEGABYTES)
