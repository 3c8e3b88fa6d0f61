"""How long a join with a catalog that takes 2 s to answer holds its locks."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from ..figure import Figure
from ..lab import Lab
from ..postgres import Postgres
from ..processes import output_of

ROWS = 10_000
DELAY_SECONDS = 2
QUERY = "SELECT count(*) FROM replica.sales JOIN slow.public.shops ON shops.id = sales.shop"


def run(lab: Lab) -> Iterator[Figure]:
    source = Postgres(lab.source.url)
    source.load(f"""
        CREATE TABLE sales (id int PRIMARY KEY, shop int);
        INSERT INTO sales SELECT n, n % 100 FROM generate_series(1, {lab.scaled(ROWS)}) n""")

    with source.database("slow") as slow, lab.service() as service, ThreadPoolExecutor() as pool:
        def milliseconds_held(preload: str) -> float:
            service.sql("REFRESH CATALOG slow")
            # No table can be described until this lock on the server's own catalog is gone.
            delay = pool.submit(
                slow.sql, f"BEGIN; LOCK pg_attribute; SELECT pg_sleep({DELAY_SECONDS}); COMMIT")
            source.await_row("SELECT FROM pg_locks WHERE relation = 'pg_attribute'::regclass "
                             "AND mode = 'AccessExclusiveLock'")
            profile = output_of([*service.client, (
                f"SET enable_preload_external_metadata = {preload}; {QUERY}; SHOW PROFILE")])
            delay.result()
            (held,) = re.findall(r"held for ([\d.]+) ms", profile)
            return float(held)

        slow.load("CREATE TABLE shops AS SELECT id FROM generate_series(0, 99) id")
        service.create_job(source.url)
        service.wait_for_job()
        service.sql(f"CREATE CATALOG slow PROPERTIES ('type' = 'jdbc', 'url' = '{slow.url}')")
        runs = [(milliseconds_held("on"), milliseconds_held("off")) for _ in range(lab.runs)]

    with_preload = Figure("held with preload", [run[0] for run in runs], "ms")
    without = Figure("held without", [run[1] for run in runs], "ms")
    yield with_preload
    yield without
    yield Figure("times less long", [without.value / with_preload.value], "x", at_least=20)
