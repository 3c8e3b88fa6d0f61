"""Peak resident memory over large tables and large transactions into Iceberg, and their scans."""

from collections.abc import Iterator

from ..figure import Figure
from ..lab import LAKE_MEMORY_TARGET_MEGABYTES, Lab
from .memory import CHECK, WORK, load_tables


def run(lab: Lab) -> Iterator[Figure]:
    load_tables(lab)
    with lab.scratch() as root, lab.service() as service:
        service.create_job(lab.source.url, service.create_lake(root))
        for name, statement in WORK.items():
            if statement:
                lab.source.sql(statement)
            service.wait_for_job()
            found = service.sql(f"USE lake.d; {CHECK}").replace("\t", "|")
            if found != (wanted := lab.source.sql(CHECK)):
                raise RuntimeError(f"the copy has {found} and the source {wanted}")
            yield Figure(name, [service.peak_megabytes()], "MB",
                         at_most=LAKE_MEMORY_TARGET_MEGABYTES)
