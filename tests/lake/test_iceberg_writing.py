"""What is Iceberg's own in the destination. The contract tests and scenarios cover the rest."""

import datetime
import decimal
import shutil
import signal
import threading
import time
import uuid
from pathlib import Path

import pyarrow.parquet
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.manifest import DataFileContent
from pyiceberg.types import IntegerType

from bench.processes import wait_until
from bench.warehouse import Warehouse
from tests.program.running import ask_file, run
from tests.program.servers import new_database

from .case import NOTES, LakeCase, rows_of


def live_files(table, content):
    return [entry.data_file for each in table.current_snapshot().manifests(table.io)
            for entry in each.fetch_manifest_entry(table.io) if entry.data_file.content == content]


class WritingCase(LakeCase):
    def follow(self, script=NOTES.format(100), **properties):
        self.source = new_database(script)
        self.start_job(self.source, **properties)
        self.wait()

    def notes(self):
        return self.warehouse.load("notes")

    def change(self, script):
        self.source.sql(script)
        self.wait()

    def assert_equal_copy(self):
        wanted = self.source.sql("SELECT * FROM notes ORDER BY id")
        self.assertEqual(rows_of(self.notes()), wanted)
        self.assertEqual(self.sql("SELECT * FROM lake.d.notes ORDER BY id").replace("NULL", ""),
                         wanted.replace("\n", "; "))

    def await_staged_rows(self):
        staging = next(self.service.data.glob("staging/*/staging.sqlite"))
        wait_until(lambda: ask_file(staging, "SELECT count(*) FROM pending") != "0", "the rows")


class Files(WritingCase):
    def test_they_have_ids_bounds_and_only_position_deletes(self):
        self.follow()
        self.change("UPDATE notes SET body = 'new' WHERE id = 7; DELETE FROM notes WHERE id > 90")
        self.assert_equal_copy()
        table = self.notes()
        self.assertEqual(table.format_version, 2)
        self.assertEqual(table.schema().identifier_field_names(), {"id"})
        self.assertIn("millrace.position", table.current_snapshot().summary.additional_properties)
        self.assertTrue(live_files(table, DataFileContent.POSITION_DELETES))
        self.assertFalse(live_files(table, DataFileContent.EQUALITY_DELETES))
        for file in live_files(table, DataFileContent.DATA):
            path = Path(file.file_path.removeprefix("file:"))
            rows = pyarrow.parquet.read_table(path)
            self.assertEqual([field.metadata[b"PARQUET:field_id"] for field in rows.schema],
                             [b"1", b"2"])
            self.assertEqual(file.file_size_in_bytes, path.stat().st_size)
            self.assertEqual(int.from_bytes(file.lower_bounds[1], "little"),
                             min(rows["id"].to_pylist()))
            self.assertEqual(file.upper_bounds[2].decode(), max(rows["body"].to_pylist()))
        self.assertEqual(rows_of(table, row_filter="body = 'new'"), "7|new")

    def test_types_are_native(self):
        self.follow("""
            CREATE TABLE notes (id uuid PRIMARY KEY, a bool, b smallint, c numeric(38, 2),
                                d numeric, e real, f date, g time, h timestamptz, i bytea, j int[],
                                k jsonb);
            INSERT INTO notes VALUES ('00000000-0000-0000-0000-0000000000ff', true, -3, -1.5, 1e40,
                                      0.5, '1969-12-31', '01:02:03.4', '2025-01-01 01:00+01',
                                      '\\x00ff', '{1,NULL}', '{"a": 1}')""")
        row, = self.notes().scan().to_arrow().to_pylist()
        self.assertEqual(list(row.values()), [
            uuid.UUID(int=255), True, -3, decimal.Decimal("-1.50"), str(10**40), 0.5,
            datetime.date(1969, 12, 31), datetime.time(1, 2, 3, 400000),
            datetime.datetime(2025, 1, 1, tzinfo=datetime.UTC), b"\0\xff", [1, None], '{"a": 1}'])

    def test_arrays_are_lists(self):
        self.follow("""
            CREATE TABLE notes (id int PRIMARY KEY, a numeric(30, 2)[], b date[], c time(3)[],
                                d timestamp[], e timestamptz[], f bytea[], g inet[], h numeric[]);
            INSERT INTO notes VALUES (1, '{1234567890123456789012345.67,NULL,-0.5}', '{1969-12-31}',
                '{01:02:03.4}', '{2025-01-01 01:00}', '{2025-01-01 01:00+01}',
                ARRAY['\\x00ff'::bytea, ''], '{10.0.0.1/8}', '{1.10}')""")
        row, = self.notes().scan().to_arrow().to_pylist()
        self.assertEqual(list(row.values()), [
            1, [decimal.Decimal("1234567890123456789012345.67"), None, decimal.Decimal("-0.50")],
            [datetime.date(1969, 12, 31)], [datetime.time(1, 2, 3, 400000)],
            [datetime.datetime(2025, 1, 1, 1)],
            [datetime.datetime(2025, 1, 1, tzinfo=datetime.UTC)],
            [b"\0\xff", b""], ["10.0.0.1/8"], "[1.10]"])
        self.change("""INSERT INTO notes VALUES (2, '{}', '{0044-03-15 BC,12345-01-01}', '{NULL}',
            '{0044-03-15 12:00 BC}', '{0044-03-15 12:00:00.25+00 BC}', '{}', '{}', '{}')""")
        for column in "abcdefg":
            self.assertEqual(
                self.sql(f"SELECT {column} FROM lake.d.notes ORDER BY id").replace("\\\\", "\\"),
                self.source.sql(f"SET TimeZone = UTC; SELECT to_json({column}) FROM notes "
                                "ORDER BY id").replace("\n", "; "))
        self.assertIn("|OK|2|", self.sql("VERIFY JOB j"))

    def test_an_array_in_a_string_column_stays_there_through_a_new_copy(self):
        self.follow("""CREATE TABLE notes (id int PRIMARY KEY, days text);
                       INSERT INTO notes VALUES (1, '{infinity}')""")
        self.change("ALTER TABLE notes ALTER days TYPE date[] USING days::date[]")
        self.sql("RESYNC JOB j")
        self.wait()
        self.assertEqual(self.notes().schema().find_field("days").field_id, 2)
        self.assertEqual(rows_of(self.notes()), '1|["infinity"]')

    def test_a_value_that_does_not_fit_stops_the_job(self):
        self.follow("CREATE TABLE notes (id int PRIMARY KEY, due date)")
        self.source.sql("INSERT INTO notes VALUES (1, 'infinity')")
        self.assert_error("WAIT FOR JOB j TIMEOUT 60", "due.*text_columns")
        self.sql("""ALTER JOB j FROM POSTGRES ('table.notes.text_columns' = 'due')
                    TO DATABASE lake.d; RESUME JOB j""")
        self.wait()
        self.assert_equal_copy()

    def test_columns_evolve_with_no_file_written(self):
        self.follow()
        files = set(self.root.glob("d/notes/data/*"))
        self.change("""ALTER TABLE notes RENAME body TO text; ALTER TABLE notes ADD more int""")
        self.assertEqual([(field.field_id, field.name) for field in self.notes().schema().fields],
                         [(1, "id"), (2, "text"), (3, "more")])
        self.assertEqual(set(self.root.glob("d/notes/data/*")), files)

    def test_small_files_are_compacted_and_old_ones_removed(self):
        self.follow(snapshot_retention="1s")
        stranger = self.root / "d/notes/data/not-ours.parquet"
        stranger.touch()
        for step in range(1, 41):
            self.change(f"UPDATE notes SET body = 'step {step}' WHERE id = {step}")
        for step in range(3):
            time.sleep(1.1)
            self.change(f"UPDATE notes SET body = 'late {step}' WHERE id = 1")
        self.sql("PAUSE JOB j")  # or snapshots would expire while they are read
        self.assert_equal_copy()
        table = self.notes()
        self.assertLess(len(live_files(table, DataFileContent.DATA)), 16)
        self.assertLess(len(live_files(table, DataFileContent.POSITION_DELETES)), 16)
        self.assertLess(len(table.snapshots()), 5)
        self.assertLess(len(list(self.root.glob("d/notes/data/*"))), 32)
        self.assertTrue(stranger.exists())
        for snapshot in table.snapshots():
            self.assertEqual(table.scan(snapshot_id=snapshot.snapshot_id).count(), 100)

    def test_a_left_out_column_leaves_a_table_that_does_not_change(self):
        self.follow(snapshot_retention="1s")
        self.sql("""ALTER JOB j FROM POSTGRES ('table.notes.exclude_columns' = 'body')
                    TO DATABASE lake.d""")
        self.wait()
        wait_until(lambda: len(list(self.root.glob("d/notes/data/*"))) == 1, "the removal")
        file, = self.root.glob("d/notes/data/*")
        self.assertEqual(pyarrow.parquet.read_table(file).column_names, ["id"])
        table = self.notes()
        snapshot, = table.snapshots()
        self.assertEqual({column for each in snapshot.manifests(table.io)
                          for entry in each.fetch_manifest_entry(table.io, discard_deleted=False)
                          for column in entry.data_file.lower_bounds or ()}, {1})
        version = self.warehouse.version("notes")
        time.sleep(2.5)
        self.assertEqual(self.warehouse.version("notes"), version)
        self.change("DELETE FROM notes WHERE id > 1")
        self.assertEqual(rows_of(self.notes()), "1")

    def test_snapshots_of_an_earlier_run_expire_with_no_change(self):
        self.follow()
        self.change("UPDATE notes SET body = 'new' WHERE id = 2")
        self.assertGreater(len(self.notes().snapshots()), 1)
        self.sql("ALTER JOB j PROPERTIES ('snapshot_retention' = '1s')")
        wait_until(lambda: len(self.notes().snapshots()) == 1, "the expiry")
        self.restart()
        self.wait()
        self.assert_equal_copy()

    def test_a_tag_outlives_the_retention(self):
        self.follow(snapshot_retention="1s")
        table = self.notes()
        before = rows_of(table)
        table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "kept").commit()
        for step in range(3):
            time.sleep(1.1)
            self.change(f"UPDATE notes SET body = 'step {step}'")
        table = self.notes()
        self.assertEqual(rows_of(table, snapshot_id=table.refs()["kept"].snapshot_id), before)


class Commits(WritingCase):
    def test_they_come_by_themselves_and_only_with_a_change(self):
        self.follow(max_interval=1)
        self.source.sql("DELETE FROM notes WHERE id > 1")
        wait_until(lambda: rows_of(self.notes()) == "1|note 1", "the commit")
        self.wait()
        version = self.warehouse.version("notes")
        self.change("CREATE SCHEMA other; CREATE TABLE other.t AS SELECT 1")
        time.sleep(2.5)
        self.restart()
        self.wait()
        self.assertEqual(self.warehouse.version("notes"), version)

    def test_changes_wait_for_the_interval_and_outlive_a_kill(self):
        self.follow(max_interval=3600)
        version = self.warehouse.version("notes")
        for step in range(5):
            self.source.sql(f"UPDATE notes SET body = 'step {step}' WHERE id < 5")
            time.sleep(0.2)
        self.assertEqual(self.warehouse.version("notes"), version)
        self.restart()
        self.wait()
        self.assert_equal_copy()

    def test_a_pause_commits_what_is_staged(self):
        self.follow(max_interval=3600)
        self.source.sql("UPDATE notes SET body = 'new' WHERE id = 2")
        self.await_staged_rows()
        self.assertNotIn("2|new", rows_of(self.notes()))
        self.sql("PAUSE JOB j")
        wait_until(lambda: "2|new" in rows_of(self.notes()), "the commit")
        self.assertEqual(self.sql("SELECT Status, Health FROM jobs()"), "PAUSED|STOPPED")
        self.source.sql("DELETE FROM notes WHERE id = 2")
        self.sql("RESUME JOB j")
        self.wait()
        self.assert_equal_copy()

    def test_another_engine_may_compact(self):
        self.follow(NOTES.format(100) + "; CREATE TABLE bag AS SELECT id % 3 AS id FROM notes;"
                    "ALTER TABLE bag REPLICA IDENTITY FULL", max_interval=3600)
        for step in range(3):
            self.source.sql(f"""UPDATE notes SET body = 'step {step}' WHERE id % 7 = {step};
                                DELETE FROM notes WHERE id % 11 = {step};
                                DELETE FROM bag WHERE ctid IN (SELECT ctid FROM bag LIMIT 10)""")
            time.sleep(0.5)
            for table in map(self.warehouse.load, ["notes", "bag"]):
                table.overwrite(table.scan().to_arrow().sort_by([("id", "descending")]))
            self.wait()
            self.assert_equal_copy()
            self.assertEqual(rows_of(self.warehouse.load("bag")),
                             self.source.sql("SELECT id FROM bag ORDER BY id"))

    def test_a_lost_race_is_run_again(self):
        self.follow()
        done, won = threading.Event(), []

        def compete():
            while not done.wait(0.01):
                try:
                    self.notes().transaction().set_properties(rival=len(won)).commit_transaction()
                    won.append(1)
                except (FileExistsError, FileNotFoundError, CommitFailedException):
                    continue

        rival = threading.Thread(target=compete)
        rival.start()
        self.addCleanup(done.set)
        for step in range(1, 16):
            self.change(f"UPDATE notes SET body = 'step {step}' WHERE id % 15 = {step - 1}")
        done.set()
        rival.join()
        self.assert_equal_copy()
        self.assertEqual(self.notes().properties["rival"], str(len(won) - 1))


class Losses(WritingCase):
    def stage(self, script):
        """Gives the file that a large change is staged in."""
        files = set(self.root.glob("d/notes/data/*"))
        self.source.sql(script)
        wait_until(lambda: ask_file(next(self.service.data.glob("staging/*/staging.sqlite")),
                                    "SELECT count(unpublished) FROM files") == "1", "the file")
        staged, = set(self.root.glob("d/notes/data/*")) - files
        return staged

    def assert_mended_by_resync(self, cause=""):
        self.source.sql("DELETE FROM notes WHERE id = 1")
        self.assert_error("WAIT FOR JOB j TIMEOUT 60", f"{cause}.*RESYNC")
        self.sql("RESYNC JOB j")
        self.wait()
        self.assert_equal_copy()

    def test_a_dropped_table(self):
        self.follow()
        shutil.rmtree(self.root / "d/notes")
        self.assert_mended_by_resync()

    def test_a_table_that_was_rolled_back(self):
        self.follow()
        first = self.notes().current_snapshot().snapshot_id
        self.change("UPDATE notes SET body = 'new' WHERE id = 2")
        self.notes().manage_snapshots().rollback_to_snapshot(first).commit()
        self.assert_mended_by_resync()

    def lose_staging_file(self):
        self.follow()
        self.change("UPDATE notes SET body = 'new' WHERE id = 2")
        self.service.stop()
        shutil.rmtree(self.service.data / "staging")
        self.restart()

    def test_a_lost_staging_file(self):
        self.lose_staging_file()
        self.assert_mended_by_resync()
        self.assertNotIn("0", [each.summary["total-records"] for each in self.notes().snapshots()])

    def test_a_job_that_lost_its_staging_file_still_lets_go(self):
        self.lose_staging_file()
        self.assert_error("WAIT FOR JOB j TIMEOUT 60", "RESYNC")
        self.sql("DROP JOB j")
        self.assertNotIn("millrace.job", self.notes().properties)

    def test_a_data_folder_that_is_one_commit_behind(self):
        self.follow(max_interval=3600)
        self.stage("INSERT INTO notes SELECT n, 'new' FROM generate_series(101, 6000) n")
        self.service.stop()
        shutil.copytree(self.service.data, self.folder / "earlier")
        self.restart()
        wait_until(lambda: self.notes().scan().count() == 6000, "the commit")
        self.service.stop()
        self.service = self.serve(data="earlier")
        self.assert_mended_by_resync("another run")

    def back_up(self):
        self.assert_done(run("backup", self.folder / "backup", "--data-dir", self.service.data))

    def test_a_backup_has_what_was_staged(self):
        self.follow(max_interval=3600)
        self.stage("INSERT INTO notes SELECT n, 'new' FROM generate_series(101, 6000) n")
        self.sql("PAUSE JOB j")
        self.back_up()
        self.service.stop()
        self.service = self.serve(data="backup")
        self.sql("RESUME JOB j")
        self.change("DELETE FROM notes WHERE id = 1")
        self.assert_equal_copy()

    def test_a_backup_that_the_table_has_outrun(self):
        self.follow()
        self.back_up()
        self.change("UPDATE notes SET body = 'new' WHERE id = 2")
        self.service.stop()
        self.service = self.serve(data="backup")
        self.sql("RESUME JOB j")
        self.assert_mended_by_resync("another run")

    def test_dropping_a_backups_job_removes_only_its_own_staging_file(self):
        self.follow()
        self.back_up()
        restored = self.serve(data="backup")
        self.assertEqual(len(list(restored.data.glob("staging/*/staging.sqlite"))), 1)
        restored.sql("DROP JOB j FORCE")
        self.assertEqual(list(restored.data.glob("staging/*")), [])
        self.change("DELETE FROM notes WHERE id = 1")
        self.assert_equal_copy()

    def test_a_staged_file_that_was_taken_for_an_orphan(self):
        self.follow(max_interval=3600)
        staged = self.stage("INSERT INTO notes SELECT n, 'new' FROM generate_series(101, 6000) n")
        self.service.stop()
        staged.unlink()
        self.restart()
        self.assert_mended_by_resync(staged.name)

    def test_a_column_of_another_engine(self):
        self.follow()
        self.notes().update_schema().add_column("score", IntegerType()).commit()
        self.notes().overwrite(pyarrow.Table.from_pylist(
            [{"id": 2, "body": "note 2", "score": 7}], self.notes().schema().as_arrow()))
        self.source.sql("ALTER TABLE notes ADD price int")
        self.assert_mended_by_resync("given columns")
        self.assertEqual(self.sql("SELECT count(price) FROM lake.d.notes"), "0")

    def test_a_missing_manifest_list(self):
        self.follow()
        Path(self.notes().current_snapshot().manifest_list.removeprefix("file:")).unlink()
        self.source.sql("DELETE FROM notes WHERE id = 2")
        self.assert_error("WAIT FOR JOB j TIMEOUT 2", "snap-.*drop the table")
        shutil.rmtree(self.root / "d/notes")
        self.assert_mended_by_resync()

    def test_verify_counts_rows_that_are_there_twice(self):
        self.follow()
        self.notes().append(self.notes().scan(row_filter="id <= 3").to_arrow())
        self.assertRegex(self.sql("VERIFY JOB j"), r"^notes\|DIFFERENT\|100\|0\|3\|0")
        self.wait()
        self.assert_equal_copy()

    def test_rows_that_were_there_twice_stay_once_through_a_compaction(self):
        self.follow(max_interval=3600, snapshot_retention="3s")
        self.change("UPDATE notes SET body = 'new' WHERE id = 50")
        # The expiry of a snapshot meets the repeats, and leaves their removal staged.
        self.service.process.send_signal(signal.SIGSTOP)
        self.notes().append(self.notes().scan(row_filter="id <= 3").to_arrow())
        self.service.process.send_signal(signal.SIGCONT)
        staging = next(self.service.data.glob("staging/*/staging.sqlite"))
        wait_until(lambda: ask_file(staging, "SELECT count(*) FROM doomed") == "3", "the repeats")
        self.notes().overwrite(self.notes().scan().to_arrow())
        self.change("DELETE FROM notes WHERE id = 60")
        self.assert_equal_copy()


class Sync(WritingCase):
    def test_one_line_makes_a_warehouse(self):
        self.source = new_database(NOTES.format(50))
        self.assert_done(run("sync", self.source.url, "iceberg:made", "--once", cwd=self.folder))
        namespace, = (path for path in (self.folder / "made").iterdir() if path.name[0] != ".")
        table = Warehouse(namespace.parent, namespace.name).load("notes")
        self.assertEqual(rows_of(table), self.source.sql("SELECT * FROM notes ORDER BY id"))
        self.assertNotIn("millrace.job", table.properties)
