"""A query for one row of a table with 1,000 manifests, with the manifest cache warm and off."""

from collections.abc import Iterator

import pyarrow

from ..figure import Figure, speed_ratio
from ..lab import Lab
from ..warehouse import Warehouse, commit_manifests, write_data_file

QUERY = "SELECT note FROM lake.d.t WHERE id = 0"
LOADS = """SELECT sum(LOAD_SUCCESS_COUNT) FROM information_schema.catalog_meta_cache_statistics
           WHERE ENTRY_NAME = 'manifest'"""


def run(lab: Lab) -> Iterator[Figure]:
    with lab.scratch() as root, lab.service() as service:
        def milliseconds() -> list[float]:
            if service.sql(QUERY) != "note 0":
                raise RuntimeError("the query's answer is wrong")
            return [service.milliseconds_of(QUERY) for _ in range(5 * lab.runs)]

        table = Warehouse(root, "d").create(
            "t", pyarrow.schema({"id": pyarrow.int64(), "note": pyarrow.string()}))
        commit_manifests(table, [write_data_file(table, [{"id": n, "note": f"note {n}"}])
                                 for n in range(lab.scaled(1000))])
        service.create_lake(root)
        service.sql(QUERY)
        loads = int(service.sql(LOADS))
        yield (warm := Figure("warm", milliseconds(), "ms"))
        yield Figure("manifests read when warm", [int(service.sql(LOADS)) - loads], "", at_most=0)
        service.sql("ALTER CATALOG lake SET PROPERTIES ('iceberg.manifest.cache.enable' = 'false')")
        yield (off := Figure("cache off", milliseconds(), "ms"))
        yield speed_ratio(warm, off, at_least=10)
