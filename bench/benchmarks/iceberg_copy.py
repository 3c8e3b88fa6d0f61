"""The rows of copy_speed into Iceberg, against psql piped into Arrow and appended by pyiceberg."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import pyarrow.compute
import pyarrow.csv

from ..figure import Figure, speed_ratio
from ..lab import LAKE_MEMORY_TARGET_MEGABYTES, Lab
from ..processes import Stopwatch
from ..warehouse import Warehouse
from .copy_speed import CHECK, load_sales

COLUMNS = pyarrow.schema({
    "id": pyarrow.int32(), "store": pyarrow.int32(), "amount": pyarrow.decimal128(10, 2),
    "sold": pyarrow.timestamp("us"), "note": pyarrow.string()})


def require_whole(lab: Lab, root: Path) -> None:
    rows = Warehouse(root, "d").load("sales").scan().to_arrow()
    summed = rows["id"], rows["store"], pyarrow.compute.utf8_length(rows["note"])
    found = "|".join(map(str, [len(rows), *map(pyarrow.compute.sum, summed)]))
    if found != (wanted := lab.source.sql(CHECK)):
        raise RuntimeError(f"the copy has {found} and the source {wanted}")


def through_pyiceberg(lab: Lab) -> float:
    with lab.scratch() as root:
        watch = Stopwatch()
        with subprocess.Popen(lab.source.dump("sales"), stdout=subprocess.PIPE) as dump:
            rows = pyarrow.csv.read_csv(
                dump.stdout, pyarrow.csv.ReadOptions(column_names=COLUMNS.names),
                pyarrow.csv.ParseOptions(delimiter="\t"),
                pyarrow.csv.ConvertOptions(column_types=COLUMNS))
        Warehouse(root, "d").create("sales", COLUMNS).append(rows)
        seconds = watch.seconds()
        require_whole(lab, root)
        return seconds


def run(lab: Lab) -> Iterator[Figure]:
    load_sales(lab)
    theirs, ours, peaks = [], [], []
    for _ in range(lab.runs):
        theirs.append(through_pyiceberg(lab))
        with lab.scratch() as root, lab.service() as service:
            target = service.create_lake(root)
            watch = Stopwatch()
            service.create_job(lab.source.url, target)
            service.wait_for_job()
            ours.append(watch.seconds())
            peaks.append(service.peak_megabytes())
            require_whole(lab, root)

    yield (peer := Figure("psql | pyiceberg", theirs, "s"))
    yield (millrace := Figure("Millrace", ours, "s"))
    yield speed_ratio(millrace, peer, at_least=2)
    yield Figure("peak memory", [max(peaks)], "MB", at_most=LAKE_MEMORY_TARGET_MEGABYTES)
