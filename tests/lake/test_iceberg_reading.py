"""Tables that pyiceberg wrote."""

import datetime
import decimal
import json
import shutil
import uuid
from pathlib import Path

import pyarrow
from pyiceberg import manifest, transforms, types
from pyiceberg.schema import Schema

from bench.warehouse import commit_manifests, write_data_file

from .case import ITEMS, LakeCase, items, moment_between_commits

ALL = "SELECT * FROM lake.d.t ORDER BY 1, 2"
POSITIONS = Schema(types.NestedField(2147483546, "file_path", types.StringType(), required=True),
                   types.NestedField(2147483545, "pos", types.LongType(), required=True))


class DeleteManifestWriter(manifest.ManifestWriterV2):
    def content(self):
        return manifest.ManifestContent.DELETES

    @property
    def _meta(self):
        return {**super()._meta, "content": "deletes"}


class IcebergCase(LakeCase):
    def setUp(self):
        super().setUp()
        self.table = self.warehouse.create("t", ITEMS)
        self.table.append(items((1, "a"), (2, "b"), (3, None)))

    def data_files(self):
        return [Path(task.file.file_path) for task in self.warehouse.load("t").scan().plan_files()]

    def add_entry(self, path, content=manifest.DataFileContent.DATA, rows=1, **more):
        file = manifest.DataFile.from_args(**{
            "content": content, "file_path": str(path), "file_format": manifest.FileFormat.PARQUET,
            "partition": manifest.Record(), "record_count": rows, "file_size_in_bytes": 1, **more})
        is_data = content == manifest.DataFileContent.DATA
        commit_manifests(self.warehouse.load("t"), [file],
                         manifest.ManifestWriterV2 if is_data else DeleteManifestWriter)

    def delete(self, schema, rows, content, **more):
        path = self.root / f"d/t/data/{uuid.uuid4()}.parquet"
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, schema.as_arrow()), path)
        self.add_entry(path, content, len(rows), **more)


class Reading(IcebergCase):
    def test_lists_and_joins(self):
        self.assertEqual(self.sql("SHOW DATABASES FROM lake"), "d")
        self.assertEqual(self.sql("SHOW TABLES FROM lake.d"), "t")
        self.assertEqual(self.sql("""SELECT a.name, b.name FROM lake.d.t a
                                     JOIN lake.d.t b ON b.id = a.id + 1 ORDER BY 1"""),
                         "a|b; b|NULL")
        self.assertEqual(self.estimate("t"), "3|EXACT")

    def test_every_type(self):
        moment = datetime.datetime(1969, 12, 31, 23, 59, 58, 500000)
        cases = [
            (types.BooleanType(), True, "1"),
            (types.IntegerType(), -2**31, "-2147483648"),
            (types.LongType(), 2**63 - 1, "9223372036854775807"),
            (types.DoubleType(), 0.1, "0.1"),
            (types.DecimalType(38, 2), decimal.Decimal("-" + "9" * 36 + ".05"), f"-{'9' * 36}.05"),
            (types.DateType(), moment.date(), "1969-12-31"),
            (types.TimeType(), moment.time(), "23:59:58.5"),
            (types.TimestampType(), moment, "1969-12-31 23:59:58.5"),
            (types.StringType(), "é😀", "é😀"),
            (types.UUIDType(), uuid.UUID(int=255).bytes, str(uuid.UUID(int=255))),
            (types.ListType(99, types.LongType(), element_required=False), [1, None], "[1,null]")]
        table = self.warehouse.create("all", Schema(*(
            types.NestedField(place, f"c{place}", case[0], required=False)
            for place, case in enumerate(cases, 1))))
        row = {f"c{place}": case[1] for place, case in enumerate(cases, 1)}
        table.append(pyarrow.Table.from_pylist([row, {}], table.schema().as_arrow()))
        self.assertEqual(self.sql("SELECT * FROM lake.d.`all` ORDER BY c1 DESC"),
                         "|".join(case[2] for case in cases) + "; " + "|".join(["NULL"] * 11))

    def test_columns_are_matched_by_id(self):
        with self.table.update_schema() as change:
            change.rename_column("id", "number").delete_column("name")
        with self.table.update_schema() as change:
            change.add_column("name", types.StringType())
        self.assertEqual(self.fresh("SELECT number, name FROM lake.d.t WHERE number < 3"),
                         "1|NULL; 2|NULL")

    def test_partitions_that_evolve(self):
        with self.table.update_spec() as change:
            change.add_field("name", transforms.IdentityTransform())
        self.table.append(items((4, "a"), (5, "c/d"), (6, None)))
        self.assertEqual(self.fresh("SELECT id FROM lake.d.t WHERE name = 'a' ORDER BY 1"), "1; 4")
        self.assertEqual(self.sql("SELECT id FROM lake.d.t WHERE name IS NULL ORDER BY 1"), "3; 6")
        self.assertEqual(self.sql("SELECT name FROM lake.d.t WHERE id = 5"), "c/d")

    def test_bounds_spare_files(self):
        first, = self.data_files()
        self.table.append(items((10, "x"), (11, "y")))
        first.unlink()
        self.assertEqual(self.fresh("SELECT name FROM lake.d.t WHERE id > 3 ORDER BY 1"), "x; y")
        self.assertEqual(self.sql("SELECT id FROM lake.d.t WHERE name = 'y'"), "11")
        self.assert_error("SELECT name FROM lake.d.t WHERE id >= 3", first.name)

    def test_position_deletes(self):
        first, = self.data_files()
        self.delete(POSITIONS, [{"file_path": str(first), "pos": 1}],
                    manifest.DataFileContent.POSITION_DELETES)
        self.assertEqual(self.fresh(ALL), "1|a; 3|NULL")
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t WHERE id = 2"), "0")

    def test_equality_deletes_take_only_older_rows(self):
        self.delete(ITEMS.select("name"), [{"name": "a"}, {"name": None}],
                    manifest.DataFileContent.EQUALITY_DELETES, equality_ids=[2])
        table = self.warehouse.load("t")
        commit_manifests(table, [write_data_file(table, [{"id": 4, "name": "a"}])])
        self.assertEqual(self.fresh("SELECT id FROM lake.d.t ORDER BY 1"), "2; 4")
        self.assertEqual(self.estimate("t"), "4|LOW")

    def test_time_travel_tags_and_branches(self):
        first = self.table.current_snapshot().snapshot_id
        between = moment_between_commits()
        self.table.manage_snapshots().create_tag(first, "v1").create_branch(first, "b").commit()
        self.table.append(items((4, "d")))
        self.table.append(items((10, "j")), branch="b")
        for version, total in [("", 10), (f" FOR VERSION AS OF {first}", 6), ("@tag(v1)", 6),
                               (" FOR VERSION AS OF 'v1'", 6), (f" FOR TIME AS OF '{between}'", 6),
                               ("@branch(b)", 16)]:
            self.assertEqual(self.sql(f"SELECT sum(id) FROM lake.d.t{version}"), str(total))
        self.table.append(items((100, "k")), branch="b")
        self.assertEqual(self.sql("SELECT sum(id) FROM lake.d.t@branch(b)"), "116")
        for version in ["@tag(none)", "@branch(v1)", " FOR VERSION AS OF 7",
                        " FOR TIME AS OF '2001-01-01'"]:
            self.assert_error(f"SELECT * FROM lake.d.t{version}", "has no")

    def test_a_table_that_was_moved(self):
        shutil.move(self.root / "d/t", self.root / "d/u")
        self.assertEqual(self.sql("SELECT count(name) FROM lake.d.u"), "2")


class Caches(IcebergCase):
    def test_the_snapshot_stays_until_a_refresh(self):
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t"), "3")
        self.table.append(items((4, "d")))
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t"), "3")
        self.assertEqual(self.cache("table", "LOAD_SUCCESS_COUNT"), "1")
        self.assertEqual(self.sql("REFRESH TABLE lake.d.t; SELECT count(*) FROM lake.d.t"), "4")
        self.assertEqual(self.cache("manifest", "LOAD_SUCCESS_COUNT"), "2")

    def test_a_warm_scan_reads_no_manifest(self):
        answer = self.sql(ALL)
        for file in self.root.glob("d/t/metadata/*.avro"):
            file.unlink()
        self.assertEqual(self.sql(ALL), answer)

    def test_without_caches_each_query_reads_anew(self):
        self.sql("""ALTER CATALOG lake SET PROPERTIES ('iceberg.manifest.cache.enable' = 'false',
                                                       'iceberg.table.meta.cache.ttl-second' = '0')
                 """)
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t"), "3")
        self.table.append(items((4, "d")))
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t"), "4")
        self.assertIn(self.cache("manifest", "HIT_COUNT"), ["", "0"])

    def test_manifests_are_evicted_by_weight(self):
        self.sql("ALTER CATALOG lake SET PROPERTIES ('iceberg.manifest.cache.capacity-mb' = '1')")
        files = [write_data_file(self.table, [{"id": n, "name": "x"}]) for n in range(30)]
        for file in files:
            file.upper_bounds[2] = b"x" * 100_000
        commit_manifests(self.table, files)
        self.assertEqual(self.sql("SELECT count(name) FROM lake.d.t"), "32")
        self.assertEqual(self.cache("manifest", "ESTIMATED_SIZE <= CAPACITY, EVICTION_COUNT > 18"),
                         "1|1")

    def test_time_travel_does_not_warm_the_latest_snapshot(self):
        first = self.table.current_snapshot().snapshot_id
        self.table.append(items((4, "d")))
        Path(self.table.current_snapshot().manifest_list).unlink()
        self.sql("CREATE DATABASE own; CREATE TABLE own.e (id INTEGER PRIMARY KEY)")
        self.assertEqual(self.sql(f"""SELECT count(*) FROM lake.d.t FOR VERSION AS OF {first}
                                      LEFT JOIN own.e USING (id)"""), "3")
        self.assertEqual(self.cache("manifest", "LOAD_SUCCESS_COUNT"), "1")

    def test_the_module_is_loaded_on_first_use(self):
        self.restart()
        maps = Path(f"/proc/{self.service.process.pid}/maps")
        self.assertNotIn("duckdb", maps.read_text())
        self.sql(ALL)
        self.assertIn("duckdb", maps.read_text())


class BadInput(IcebergCase):
    def test_a_missing_or_damaged_file_is_named(self):
        self.delete(ITEMS.select("id"), [{"id": 1}], manifest.DataFileContent.EQUALITY_DELETES,
                    equality_ids=[1])
        snapshot = self.warehouse.load("t").current_snapshot()
        manifests = [each.manifest_path for each in snapshot.manifests(self.table.io)]
        self.assert_named_when_damaged([*self.root.glob("d/t/data/*"),
                                        *map(Path, [snapshot.manifest_list, *manifests])], ALL)

    def test_a_manifest_that_ends_after_its_header(self):
        for file in self.root.glob("d/t/metadata/*.avro"):
            whole = file.read_bytes()
            file.write_bytes(whole[:whole.index(whole[-16:]) + 16])
            self.assert_error(f"REFRESH CATALOG lake; {ALL}", file.name)
            file.write_bytes(whole)

    def test_a_data_file_with_fewer_rows_than_recorded(self):
        first, = self.data_files()
        pyarrow.parquet.write_table(items((1, "a")), first)
        self.assert_error(ALL, first.name)

    def test_damaged_metadata_is_not_passed_over(self):
        (self.root / "d/t/metadata/v3.metadata.json").write_text("{")
        self.assert_error(ALL, "v3.metadata.json")

    def test_what_cannot_be_read_is_named(self):
        self.add_entry(self.root / "d/t/data/x.orc", file_format=manifest.FileFormat.ORC)
        self.assert_error(ALL, "ORC")
        file = self.root / "d/t/metadata/v3.metadata.json"
        file.write_text(json.dumps({**json.loads(file.read_text()), "format-version": 3}))
        self.assert_error(f"REFRESH CATALOG lake; {ALL}", "format.*3")

    def test_a_path_may_not_leave_the_warehouse(self):
        outside = Path(shutil.copy(self.data_files()[0], self.folder / "outside.parquet"))
        (self.root / "d/t/data/link.parquet").symlink_to(outside)
        for path in [outside, self.root / "d/t/../../../outside.parquet",
                     self.root / "d/t/data/link.parquet"]:
            with self.subTest(path):
                self.add_entry(path, rows=3)
                self.assert_error(f"REFRESH CATALOG lake; {ALL}", "warehouse")
                (self.root / "d/t/metadata/v3.metadata.json").unlink()
