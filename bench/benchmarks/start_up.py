"""From starting the service on an empty folder until /readyz answers, polled every 10 ms."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..processes import Stopwatch
from ..service import run_service


def run(lab: Lab) -> Iterator[Figure]:
    times, peaks = [], []
    for _ in range(5 * lab.runs):
        with lab.scratch() as folder:
            watch = Stopwatch()
            with run_service(folder) as service:
                times.append(1000 * watch.seconds())
                service.await_idle()
                peaks.append(service.peak_megabytes())

    yield Figure("ready", times, "ms", at_most=100)
    yield Figure("idle memory", [max(peaks)], "MB", at_most=40)
