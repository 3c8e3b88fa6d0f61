"""What a query must not see, and what a client must not be able to hold on to."""

import contextlib
import socket
import sqlite3
import unittest

import pymysql

from bench.processes import wait_until

from .shop import ENDLESS, PASSWORD, ask, shop

FLOOD = ENDLESS + "SELECT i, zeroblob(100000) FROM n CROSS JOIN held.t"


class Secrets(unittest.TestCase):
    def test_no_table_or_listing_has_a_password_or_a_path(self):
        with shop().connect() as connection:
            tables = ask(connection, """
                SELECT table_schema || '.' || table_name FROM information_schema.tables UNION
                SELECT name FROM shop.sqlite_schema WHERE type = 'table'""")
            self.assertIn(("_millrace_jobs",), tables)
            statements = [f"SELECT * FROM {table}" for (table,) in tables] + [
                "SELECT * FROM jobs()", "SELECT * FROM tasks()", "SELECT * FROM job_tables()",
                "SELECT * FROM table_stats()", "SHOW PROFILE",
                "SHOW JOB j", "SHOW CREATE JOB j", "SHOW CATALOGS", "SHOW CREATE CATALOG src",
                "SHOW VARIABLES", "EXPLAIN SELECT * FROM kinds JOIN src.public.kinds USING (id)"]
            for statement in statements:
                with self.subTest(statement):
                    answer = str(ask(connection, statement))
                    self.assertNotIn(PASSWORD, answer)
                    self.assertNotIn(str(shop().folder), answer)

    def test_a_query_sends_no_file_as_a_password(self):
        file = shop().folder / "password"
        file.write_text(PASSWORD)
        url = shop().source_url.replace(f":{PASSWORD}", "")
        with shop().connect() as connection, \
                self.assertRaisesRegex(pymysql.OperationalError, "cannot read a file"):
            ask(connection, f"""SELECT * FROM cdc_stream(
                'type' = 'postgres', 'url' = '{url}', 'password_file' = '{file}',
                'table' = 'kinds', 'offset' = 'latest')""")


class Snapshots(unittest.TestCase):
    """SQLite cannot empty a file's write-ahead log while a reader has an older snapshot."""

    def setUp(self):
        self.admin = self.enterContext(shop().connect())
        ask(self.admin, "CREATE DATABASE held")
        self.addCleanup(ask, self.admin, "DROP DATABASE held")
        ask(self.admin, "CREATE TABLE held.t (id int)")
        self.file = self.enterContext(contextlib.closing(sqlite3.connect(
            shop().folder / "data/databases/held.sqlite", timeout=0, isolation_level=None)))
        self.file.execute("INSERT INTO t VALUES (1)")

        self.socket = self.enterContext(socket.create_connection(("127.0.0.1", shop().port)))
        self.client = shop().connect(defer_connect=True)
        self.client.connect(self.socket)

    def is_held(self):
        self.file.execute("UPDATE t SET id = id + 1")
        busy, _, _ = self.file.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return busy == 1

    def start(self, query):
        """Sends the query, and reads nothing."""
        payload = b"\x03" + query.encode()
        self.socket.sendall(len(payload).to_bytes(4, "little") + payload)
        wait_until(self.is_held, "the query to take its snapshot")

    def await_release(self):
        wait_until(lambda: not self.is_held(), "the snapshot's release")

    def test_a_client_that_stops_reading_loses_its_snapshot(self):
        ask(self.client, "SET net_write_timeout = 2")
        self.start(FLOOD)
        self.await_release()

    def test_a_client_that_vanishes_loses_its_snapshot(self):
        self.start(ENDLESS + "SELECT count(*) FROM n CROSS JOIN held.t")
        self.socket.shutdown(socket.SHUT_RDWR)
        self.await_release()

    def test_kill_frees_the_snapshot_of_a_client_that_does_not_read(self):
        ask(self.client, "SET net_write_timeout = 600")
        self.start(FLOOD)
        ask(self.admin, f"KILL {self.client.thread_id()}")
        self.await_release()
