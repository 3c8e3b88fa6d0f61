"""How soon a job starts on 20 M rows whose text keys crowd under one prefix."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import Lab
from ..processes import Stopwatch, wait_until


def run(lab: Lab) -> Iterator[Figure]:
    lab.source.load(f"""
        CREATE TABLE events AS
        SELECT CASE WHEN n % 20 = 0 THEN md5(n::text) ELSE 'tenant-7/' || n END AS path, n
        FROM generate_series(1, {lab.scaled(20_000_000)}) n;
        SET maintenance_work_mem = '1GB';
        ALTER TABLE events ADD PRIMARY KEY (path)""")
    created, copying = [], []
    for _ in range(lab.runs):
        with lab.service() as service:
            watch = Stopwatch()
            service.create_job(lab.source.url)
            created.append(watch.seconds())
            wait_until(lambda: service.sql("SELECT sum(RowsCopied) > 0 FROM job_tables()") == "1",
                       "the first rows")
            copying.append(watch.seconds())

    yield Figure("CREATE JOB returns", created, "s", at_most=1)
    yield Figure("first rows are committed", copying, "s", at_most=2)
