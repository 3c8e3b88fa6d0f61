"""A copy of 2 M rows while its status and the metrics are read 5 times a second, against none."""

import threading
from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..processes import Stopwatch
from .copy_speed import CHECK, load_sales


def timed_copy(lab: Lab, polled: bool) -> float:
    with lab.service() as service:
        done = threading.Event()

        def poll() -> None:
            while not done.wait(0.2) and polled:
                service.get("/api/jobs/j")
                service.get("/metrics")

        watch = Stopwatch()
        service.create_job(lab.source.url)
        poller = threading.Thread(target=poll)
        poller.start()
        try:
            service.wait_for_job()
            seconds = watch.seconds()
        finally:
            done.set()
            poller.join()
        lab.require_same(service.replica, CHECK)
        return seconds


def run(lab: Lab) -> Iterator[Figure]:
    load_sales(lab)
    times: dict[bool, list[float]] = {False: [], True: []}
    for turn in range(3 * lab.runs):
        for polled in sorted(times, reverse=turn % 2 == 1):
            times[polled].append(timed_copy(lab, polled))

    yield (alone := Figure("time alone", times[False], "s"))
    yield (watched := Figure("time while polled", times[True], "s"))
    yield Figure("added time", [100 * (watched.value / alone.value - 1)], "%", at_most=5)
