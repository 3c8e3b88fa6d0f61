"""Iceberg through pyiceberg, which has no catalog of the `hadoop` kind of its own."""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet
from pyiceberg import manifest
from pyiceberg.catalog import Catalog
from pyiceberg.io.pyarrow import PyArrowFileIO, parquet_file_to_data_file, schema_to_pyarrow
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.serializers import FromInputFile
from pyiceberg.table import CommitTableResponse, Table, snapshots, update
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER


class Warehouse:
    """One namespace in a local folder. It is the catalog of the tables that it gives."""

    def __init__(self, root: Path, namespace: str) -> None:
        self.folder = root / namespace
        self.io = PyArrowFileIO()

    def names(self) -> list[str]:
        return sorted({path.parts[-3] for path in self.folder.glob("*/metadata/v*.json")})

    def version(self, name: str) -> int:
        files = (self.folder / name).glob("metadata/v*.metadata.json")
        return max((int(path.name[1:].partition(".")[0]) for path in files), default=0)

    def load(self, name: str) -> Any:
        path = str(self._file(name, self.version(name)))
        metadata = FromInputFile.table_metadata(self.io.new_input(path))
        return Table((self.folder.name, name), metadata, path, self.io, self)

    def create(self, name: str, schema: Any) -> Any:
        """The schema is pyiceberg's or Arrow's."""
        (self.folder / name / "metadata").mkdir(parents=True)
        self._publish(name, 1, new_table_metadata(
            Catalog._convert_schema_if_needed(schema), UNPARTITIONED_PARTITION_SPEC,
            UNSORTED_SORT_ORDER, str(self.folder / name), {}))
        return self.load(name)

    def commit_table(self, table: Any, requirements: Any, updates: Any) -> Any:
        """Raises FileExistsError if another writer was first."""
        name = table.name()[-1]
        version = self.version(name)
        base = self.load(name).metadata
        for requirement in requirements:
            requirement.validate(base)
        metadata = update.update_table_metadata(base, updates)
        path = self._publish(name, version + 1, metadata)
        return CommitTableResponse(metadata=metadata, metadata_location=str(path))

    def supports_server_side_planning(self) -> bool:
        return False

    def _delete_old_metadata(self, *_: Any) -> None:
        """pyiceberg calls this after each commit. Every version is kept."""

    def _file(self, name: str, version: int) -> Path:
        return self.folder / name / f"metadata/v{version}.metadata.json"

    def _publish(self, name: str, version: int, metadata: Any) -> Path:
        path = self._file(name, version)
        draft = path.with_name(f".{uuid.uuid4()}")
        draft.write_text(metadata.model_dump_json(exclude_none=True))
        os.link(draft, path)
        draft.unlink()
        return path


def write_data_file(table: Any, rows: Sequence[dict[str, Any]], schema: Any = None) -> Any:
    """Gives its entry for a manifest. `schema` may have only some of the table's columns."""
    path = Path(table.location()) / f"data/{uuid.uuid4()}.parquet"
    path.parent.mkdir(exist_ok=True)
    arrow_schema = schema_to_pyarrow(schema or table.schema())
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, arrow_schema), path)
    return parquet_file_to_data_file(table.io, table.metadata, str(path))


def commit_manifests(table: Any, files: Sequence[Any],
                     writer_type: Any = manifest.ManifestWriterV2) -> None:
    """Adds a snapshot that has a new manifest for each of the files."""
    parent = table.current_snapshot()
    number, sequence = table.metadata.new_snapshot_id(), table.metadata.next_sequence_number()
    manifests = list(parent.manifests(table.io)) if parent else []
    for file in files:
        output = table.io.new_output(f"{table.location()}/metadata/{uuid.uuid4()}.avro")
        with writer_type(table.spec(), table.schema(), output, number, "deflate") as writer:
            writer.add(manifest.ManifestEntry.from_args(
                status=manifest.ManifestEntryStatus.ADDED, snapshot_id=number, data_file=file))
        manifests.append(writer.to_manifest_file())
    parent_id = parent and parent.snapshot_id
    path = f"{table.location()}/metadata/snap-{number}.avro"
    with manifest.write_manifest_list(2, table.io.new_output(path), number, parent_id, sequence,
                                      "deflate") as writer:
        writer.add_manifests(manifests)
    snapshot = snapshots.Snapshot(
        snapshot_id=number, parent_snapshot_id=parent_id, sequence_number=sequence,
        manifest_list=path, schema_id=table.schema().schema_id,
        summary=snapshots.Summary(snapshots.Operation.OVERWRITE))
    table.catalog.commit_table(table, [], [
        update.AddSnapshotUpdate(snapshot=snapshot),
        update.SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=number)])
