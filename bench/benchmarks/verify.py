"""VERIFY of 2 M rows, against their first copy."""

from collections.abc import Iterator

from ..figure import Figure, speed_ratio
from ..lab import MEMORY_TARGET_MEGABYTES, Lab
from ..processes import Stopwatch
from .copy_speed import load_sales


def run(lab: Lab) -> Iterator[Figure]:
    rows = load_sales(lab)
    copies, verifies, peaks = [], [], []
    for _ in range(lab.runs):
        with lab.service() as service:
            watch = Stopwatch()
            service.create_job(lab.source.url)
            service.wait_for_job()
            copies.append(watch.seconds())

            watch = Stopwatch()
            verdict = service.sql("VERIFY JOB j")
            verifies.append(watch.seconds())
            peaks.append(service.peak_megabytes())
            if verdict.split("\t")[1:3] != ["OK", str(rows)]:
                raise RuntimeError(f"VERIFY of {rows} equal rows said: {verdict}")

    yield (copy := Figure("first copy", copies, "s"))
    yield (verify := Figure("VERIFY", verifies, "s"))
    yield speed_ratio(verify, copy, at_least=1)
    yield Figure("peak memory", [max(peaks)], "MB", at_most=MEMORY_TARGET_MEGABYTES)
