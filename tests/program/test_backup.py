"""millrace backup, and data folders that earlier builds wrote."""

import os
import stat
import tarfile
import threading
from pathlib import Path

from bench.processes import wait_until

from .running import Case, ask_file, run
from .servers import ORDERS, ORDERS_CHECK, left_on, new_database


class Backup(Case):
    def back_up(self, service, name="backup"):
        self.assert_done(run("backup", self.folder / name, "--data-dir", service.data))

    def assert_catches_up(self, service, source):
        service.sql("WAIT FOR JOB shop TIMEOUT 60")
        self.assertEqual(service.sql(f"USE shop; {ORDERS_CHECK}"), source.sql(ORDERS_CHECK))

    def test_a_backup_in_mid_copy_is_paused_and_then_resumes(self):
        source = new_database(ORDERS.format(3000))
        original = self.serve()
        original.create_job(source, properties=""", 'snapshot_split_size' = '50',
                                                    'snapshot_max_rows_per_second' = '1000'""")
        original.sql("CREATE USER ann IDENTIFIED BY 'a'")
        wait_until(lambda: original.sql("SELECT RowsCopied > 0 FROM job_tables()") == "1", "rows")
        self.back_up(original)
        restored = self.serve(data="backup")
        self.assertEqual(restored.sql("SELECT Status, Health FROM jobs()"), "PAUSED|STOPPED")
        self.assertEqual(restored.sql("SHOW USERS"), "ann|NO|YES; root|YES|NO")
        self.assertEqual(stat.S_IMODE((restored.data / "meta/edits.log").stat().st_mode), 0o600)
        self.assertEqual(original.sql("SELECT Health FROM jobs()"), "OK")
        original.kill()
        source.sql("DELETE FROM orders WHERE id % 3 = 0")
        # The original may have moved the slot on since, past log that held no change.
        restored.sql("RESUME JOB shop")
        if restored.attempt("WAIT FOR JOB shop TIMEOUT 60").returncode != 0:
            self.assertIn("SLOT_REPLACED", restored.sql("SELECT ErrorMsg FROM jobs()"))
            restored.sql("RESYNC JOB shop")
        self.assert_catches_up(restored, source)

    def test_a_backup_of_a_paused_job_resumes_without_a_new_copy(self):
        source = new_database(ORDERS.format(300))
        original = self.serve()
        original.create_job(source)
        original.sql("WAIT FOR JOB shop; PAUSE JOB shop")
        self.back_up(original)
        original.stop()
        source.sql("DELETE FROM orders WHERE id <= 5")
        restored = self.serve(data="backup")
        restored.sql("RESUME JOB shop")
        self.assert_catches_up(restored, source)
        self.assertEqual(
            restored.sql("SELECT json_extract(LoadStatistic, '$.scannedRows') FROM jobs()"), "305")
        restored.sql("DROP JOB shop")
        self.assertEqual(left_on(source), "0|0")

    def test_backups_under_writes_are_whole_and_an_outrun_one_asks_for_a_new_copy(self):
        source = new_database(ORDERS.format(1000))
        total = source.sql("SELECT sum(total)::int FROM orders")
        original = self.serve()
        original.create_job(source)
        original.sql("WAIT FOR JOB shop")
        done = threading.Event()

        def move_money():
            while not done.is_set():
                source.sql("""BEGIN; UPDATE orders SET total = total + 1 WHERE id <= 500;
                              UPDATE orders SET total = total - 1 WHERE id > 500; COMMIT;""" * 5)

        writer = threading.Thread(target=move_money)
        writer.start()
        try:
            for number in range(8):
                self.back_up(original, f"backup{number}")
                copy = self.folder / f"backup{number}/databases/shop.sqlite"
                self.assertEqual(ask_file(copy, "SELECT sum(total) FROM orders"), total)
        finally:
            done.set()
            writer.join()
        source.sql("DELETE FROM orders WHERE id = 1")
        end = source.sql("SELECT pg_current_wal_lsn()")
        wait_until(lambda: source.sql(f"""SELECT confirmed_flush_lsn >= '{end}'
            FROM pg_replication_slots WHERE database = current_database()""") == "t", "the slot")
        original.kill()

        restored = self.serve(data="backup0")
        self.assert_refused(restored.attempt("RESUME JOB shop; WAIT FOR JOB shop"), "RESYNC JOB")
        restored.sql("RESYNC JOB shop")
        self.assert_catches_up(restored, source)
        self.assertEqual(left_on(source), "1|1")

    def test_dropping_a_backups_job_leaves_the_original_its_slot(self):
        source = new_database(ORDERS.format(3))
        original = self.serve()
        original.create_job(source)
        original.sql("WAIT FOR JOB shop")
        original.data.chmod(0o700)
        (self.folder / "backup").mkdir(0o755)
        self.back_up(original)
        restored = self.serve(data="backup")
        self.assertEqual(stat.S_IMODE(restored.data.stat().st_mode), 0o700)
        self.assert_refused(restored.attempt("DROP JOB shop"), "from a backup")
        self.assertIn("pg_drop_replication_slot", restored.sql("DROP JOB shop FORCE"))
        source.sql("DELETE FROM orders WHERE id = 1")
        self.assert_catches_up(original, source)

    def test_refusals_change_nothing(self):
        service = self.serve()
        self.assert_refused(run("backup", self.folder / "new", "--data-dir", self.folder),
                            "not a data folder")
        self.assert_refused(run("backup", self.folder, "--data-dir", service.data), "not an empty")
        self.assertEqual(os.listdir(self.folder), ["data"])

    def test_an_unfinished_backup_is_not_served(self):
        self.back_up(self.serve())
        self.file("backup/unfinished-backup", "")
        done = run("serve", "--data-dir", self.folder / "backup", "--port=0", "--http-port=0")
        self.assert_refused(done, "not finished")


class EarlierFolders(Case):
    """An archive, once committed, is never made again. make_data_folder.py writes a new one."""

    def test_format_1_opens_whole(self):
        with tarfile.open(Path(__file__).with_name("data-folder-1.tar.gz")) as archive:
            archive.extractall(self.folder)
        root = ["--password-file", self.file("root", "root-word")]
        for _ in range(2):  # the first start rewrites the edit log
            service = self.serve()
            for statement, answer in [
                    ("SELECT Name, Status FROM jobs() ORDER BY 1",
                     "large|PAUSED; loading|PAUSED; once|FINISHED; shop|PAUSED"),
                    ("SELECT JobName, SourceTable, State FROM job_tables() ORDER BY 1, 2",
                     "large|orders|LIVE; loading|orders|COPYING; once|orders|LIVE; "
                     "shop|kinds|LIVE; shop|notes|LIVE; shop|orders|LIVE"),
                    ("SELECT * FROM shop.kinds",
                     'é|1|12345678901234567890.50|0.1|2024-03-09 21:00:00.5|0x00ff|{"a": 1}|7'),
                    ("SELECT note, count(*) FROM shop.notes GROUP BY 1", "NULL|1; twice|2"),
                    ("SELECT count(*), sum(id) FROM shop.orders", "299|45149"),
                    ("SELECT count(*) FROM shop.large", "10"),
                    ("SELECT count(*) FROM once.orders", "300"),
                    ("SELECT tbl_name FROM shop.sqlite_schema WHERE name LIKE '%by_total'",
                     "orders"),
                    ("""SELECT json_array_length(chunk_list)
                        FROM __internal_schema.streaming_job_meta
                        WHERE job_id = 1 AND table_name = 'orders'""", "3"),
                    ("SHOW CATALOGS LIKE 'source'", "source|jdbc"),
                    ("SHOW USERS", "ann|NO|YES; root|YES|YES")]:
                with self.subTest(statement):
                    self.assertEqual(service.sql(statement, *root), answer)
            self.assertEqual(service.stop(), 0)
