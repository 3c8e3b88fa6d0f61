"""A scan of 500,000 rows after 1,000 small commits, against a fresh copy of the same rows."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import LAKE_MEMORY_TARGET_MEGABYTES, Lab
from ..processes import Stopwatch

QUERY = "SELECT count(*), sum(id), sum(v), sum(length(note)) FROM {}"


def run(lab: Lab) -> Iterator[Figure]:
    rows, commits = lab.scaled(500_000), lab.scaled(1000)
    lab.source.load(f"""
        CREATE TABLE t (id int PRIMARY KEY, v int, note text);
        INSERT INTO t SELECT n, 0, md5(n::text) FROM generate_series(1, {rows}) n""")
    with lab.scratch() as root, lab.service() as service:
        service.create_job(lab.source.url, service.create_lake(root))
        service.wait_for_job()
        watch = Stopwatch()
        for step in range(1, commits + 1):
            scattered = ", ".join(str((10 * step + n) * 7919 % rows) for n in range(10))
            lab.source.sql(f"""UPDATE t SET v = v + 1 WHERE id IN ({scattered});
                               DELETE FROM t WHERE id = {step * 104729 % rows};
                               INSERT INTO t VALUES ({rows + step}, 0, 'new')""")
            service.wait_for_job()
        yield Figure("a write and its commit", [watch.seconds() * 1000 / commits], "ms")
        service.create_job(lab.source.url, "lake.fresh", "again")
        service.sql("WAIT FOR JOB again TIMEOUT 600; DROP JOB again")

        worn, fresh = QUERY.format("lake.d.t"), QUERY.format("lake.fresh.t")
        answers = {service.sql(query).replace("\t", "|") for query in (worn, fresh)}
        if answers != {lab.source.sql(QUERY.format("t"))}:
            raise RuntimeError(f"the copies differ from the source: {answers}")
        runs = [(service.milliseconds_of(worn), service.milliseconds_of(fresh))
                for _ in range(5 * lab.runs)]
        yield (after := Figure("after the commits", [run[0] for run in runs], "ms"))
        yield (anew := Figure("fresh", [run[1] for run in runs], "ms"))
        yield Figure("times as long", [after.value / anew.value], "x", at_most=2)
        yield Figure("peak memory", [service.peak_megabytes()], "MB",
                     at_most=LAKE_MEMORY_TARGET_MEGABYTES)
