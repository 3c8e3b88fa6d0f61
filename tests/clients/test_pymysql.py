"""PyMySQL, which fills in parameters itself and so sends only text."""

import concurrent.futures
import contextlib
import unittest
from datetime import date, datetime, timedelta
from decimal import Decimal

import pymysql

from bench.processes import wait_until

from .shop import DATABASES, ENDLESS, ask, shop

KINDS = {
    "id": 1, "flag": True, "price": Decimal("9.50"), "ratio": 0.5, "weight": 0.1,
    "day": date(2024, 3, 9), "clock": timedelta(hours=21, milliseconds=500),
    "made": datetime(2024, 3, 9, 21, 0, 0, 500000), "seen": datetime(2024, 3, 9, 21),
    "raw": b"\x00\xff'", "doc": '{"a": 1}', "name": "it's é😀\\",
}


class Pymysql(unittest.TestCase):
    def test_carries_every_kind_both_ways(self):
        for database in DATABASES:
            with shop().connect(database) as connection:
                self.assertEqual(ask(connection, "SELECT * FROM kinds ORDER BY id"),
                                 [tuple(KINDS.values()), (2, *[None] * 10, "")])
                for column, value in KINDS.items():
                    with self.subTest(database=database, column=column):
                        query = f"SELECT id FROM kinds WHERE {column} = %s"
                        self.assertEqual(ask(connection, query, [value]), [(1,)])

    def test_sends_its_own_commands(self):
        with shop().connect(None, sql_mode="TRADITIONAL", autocommit=False) as connection:
            connection.ping(reconnect=False)
            connection.select_db("shop")
            connection.set_charset("utf8mb4")
            connection.begin()
            connection.commit()
            connection.rollback()
            self.assertFalse(connection.get_autocommit())
            self.assertEqual(connection.show_warnings(), ())
            self.assertEqual(ask(connection, "SELECT database(), connection_id()"),
                             [("shop", connection.thread_id())])

    def test_describes_the_current_catalog(self):
        query = "SELECT DISTINCT table_catalog, table_schema FROM {} WHERE table_name = 'kinds'"
        with shop().connect() as connection:
            ask(connection, "SWITCH src")
            self.assertEqual(ask(connection, query.format("information_schema.columns")),
                             [("src", "public")])
            self.assertEqual(ask(connection, query.format("internal.information_schema.columns")),
                             [("internal", "shop")])

    def test_gives_a_copy_its_row_count(self):
        query = "SELECT table_rows FROM information_schema.tables WHERE table_name = 'kinds'"
        with shop().connect() as connection:
            wait_until(lambda: ask(connection, query) == [(2,)], "the table's row count")

    def test_streams_rows_until_the_query_is_killed(self):
        with shop().connect() as reader, shop().connect() as killer:
            cursor = reader.cursor(pymysql.cursors.SSCursor)
            cursor.execute(ENDLESS + "SELECT i, hex(zeroblob(500)) FROM n")
            self.assertEqual(cursor.fetchmany(2000)[-1][0], 2000)
            ask(killer, f"KILL QUERY {reader.thread_id()}")
            with self.assertRaisesRegex(pymysql.OperationalError, "1317"):
                cursor.fetchall()
            self.assertEqual(ask(reader, "SELECT 1"), [(1,)])

    def test_kills_a_query_that_gives_no_rows(self):
        with shop().connect() as waiter, shop().connect() as killer, \
                concurrent.futures.ThreadPoolExecutor() as pool:
            answer = pool.submit(ask, waiter, ENDLESS + "SELECT count(*) FROM n")
            while not answer.done():
                ask(killer, f"KILL QUERY {waiter.thread_id()}")
                with contextlib.suppress(TimeoutError):
                    answer.exception(timeout=0.05)
            self.assertEqual(answer.exception().args[0], 1317)

    def test_ends_a_query_at_its_timeout(self):
        with shop().connect(init_command="SET query_timeout = 1") as connection:
            with self.assertRaisesRegex(pymysql.OperationalError, "3024.*query_timeout"):
                ask(connection, ENDLESS + "SELECT count(*) FROM n")
            self.assertEqual(ask(connection, "SELECT 1"), [(1,)])
