"""Writes small Paimon tables from the format's specification.

Only whole numbers and short strings can be keys, partitions or bounds.
"""

import json
import struct
import time
import uuid
import zlib

import fastavro
import pyarrow.parquet
import pyroaring

INSERT, DELETE = 0, 3
ARROW_TYPES = {"BIGINT": pyarrow.int64(), "INT": pyarrow.int32(), "STRING": pyarrow.string()}
BITMAP_MAGIC = 1581511376


def record(name, **fields):
    return {"type": "record", "name": name,
            "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


BOUNDS = record("bounds", _MIN_VALUES="bytes", _MAX_VALUES="bytes",
                _NULL_COUNTS={"type": "array", "items": ["null", "long"]})
ENTRY = record("entry", _KIND="int", _PARTITION="bytes", _BUCKET="int", _FILE=record(
    "file", _FILE_NAME="string", _FILE_SIZE="long", _ROW_COUNT="long", _VALUE_STATS=BOUNDS,
    _SCHEMA_ID="long", _LEVEL="int", _DELETE_ROW_COUNT=["null", "long"]))
MANIFEST = record("manifest", _FILE_NAME="string", _NUM_ADDED_FILES="long",
                  _NUM_DELETED_FILES="long")
RANGE = record("range", f0="string", f1="int", f2="int", _CARDINALITY=["null", "long"])
INDEX = record("index", _KIND="int", _INDEX_TYPE="string", _FILE_NAME="string",
               _DELETIONS_VECTORS_RANGES={"type": "array", "items": RANGE})


def binary_row(values):
    slots = [struct.pack("<q", value) if isinstance(value, int)
             else value.encode().ljust(7, b"\0") + bytes([0x80 | len(value.encode())])
             for value in values]
    return struct.pack(">i", len(values)) + bytes(8) + b"".join(slots)


class PaimonTable:
    def __init__(self, folder, fields, key=(), partition=(), **options):
        """Each field is (id, name, type)."""
        self.folder, self.key, self.partition = folder, list(key), list(partition)
        self.options = {name.replace("_", "-"): value for name, value in options.items()}
        self.schema_id = self.snapshot_id = -1
        self.sequence = 0
        self.manifests, self.index_manifest = [], None
        self.evolve(fields)

    def evolve(self, fields):
        self.fields = fields
        self.schema_id += 1
        self.put(f"schema/schema-{self.schema_id}", json.dumps({
            "version": 3, "id": self.schema_id, "primaryKeys": self.key, "options": self.options,
            "fields": [dict(zip(("id", "name", "type"), field)) for field in fields],
            "partitionKeys": self.partition}).encode())

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def avro(self, schema, records):
        path = self.put(f"manifest/{schema['name']}-{uuid.uuid4()}", b"")
        with path.open("wb") as file:
            fastavro.writer(file, schema, records, codec="deflate")
        return path.name

    def file(self, rows, kinds=None, level=0, ending="parquet"):
        """Writes rows of one partition, and gives their entry for a manifest."""
        columns = {name: pyarrow.array([row[place] for row in rows], ARROW_TYPES[kind])
                   for place, (_, name, kind) in enumerate(self.fields)}
        values = [column.to_pylist() for column in columns.values()]
        partition = {name: columns[name][0].as_py() for name in self.partition}
        kinds = kinds or [INSERT] * len(rows)
        if self.key:
            self.sequence += len(rows)
            columns = {**{f"_KEY_{name}": columns[name] for name in self.key},
                       "_SEQUENCE_NUMBER": range(self.sequence - len(rows), self.sequence),
                       "_VALUE_KIND": pyarrow.array(kinds, pyarrow.int8()), **columns}
        folders = "".join(f"{name}={value}/" for name, value in partition.items())
        path = self.put(f"{folders}bucket-0/data-{uuid.uuid4()}.{ending}", b"")
        pyarrow.parquet.write_table(pyarrow.table(columns), path)
        return {"_KIND": 0, "_PARTITION": binary_row(partition.values()), "_BUCKET": 0, "_FILE": {
            "_FILE_NAME": path.name, "_FILE_SIZE": path.stat().st_size, "_ROW_COUNT": len(rows),
            "_SCHEMA_ID": self.schema_id, "_LEVEL": level, "_DELETE_ROW_COUNT": kinds.count(DELETE),
            "_VALUE_STATS": {"_MIN_VALUES": binary_row([min(each) for each in values]),
                             "_MAX_VALUES": binary_row([max(each) for each in values]),
                             "_NULL_COUNTS": [0] * len(values)}}}

    def mark_deleted(self, entry, positions):
        vector = struct.pack(">i", BITMAP_MAGIC) + pyroaring.BitMap(positions).serialize()
        path = self.put(f"index/index-{uuid.uuid4()}", b"\1" + struct.pack(">i", len(vector))
                        + vector + struct.pack(">I", zlib.crc32(vector)))
        self.index_manifest = self.avro(INDEX, [{
            "_KIND": 0, "_INDEX_TYPE": "DELETION_VECTORS", "_FILE_NAME": path.name,
            "_DELETIONS_VECTORS_RANGES": [{"f0": entry["_FILE"]["_FILE_NAME"], "f1": 1,
                                           "f2": len(vector), "_CARDINALITY": len(positions)}]}])

    def commit(self, *added, removed=()):
        """Gives the snapshot's file."""
        entries = [*({**entry, "_KIND": 1} for entry in removed), *added]
        delta = {"_FILE_NAME": self.avro(ENTRY, entries), "_NUM_ADDED_FILES": len(added),
                 "_NUM_DELETED_FILES": len(removed)}
        self.snapshot_id = max(self.snapshot_id, 0) + 1
        snapshot = {"version": 3, "id": self.snapshot_id, "schemaId": self.schema_id,
                    "baseManifestList": self.avro(MANIFEST, self.manifests),
                    "deltaManifestList": self.avro(MANIFEST, [delta]),
                    "indexManifest": self.index_manifest, "timeMillis": int(time.time() * 1000)}
        self.manifests.append(delta)
        return self.put(f"snapshot/snapshot-{self.snapshot_id}", json.dumps(snapshot).encode())
