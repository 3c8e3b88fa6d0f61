"""SQLAlchemy's reflection, and a query built on it."""

import unittest
import warnings
from datetime import datetime
from decimal import Decimal

import sqlalchemy

from .shop import TABLES, shop

TYPES = {
    "id": "BIGINT", "flag": "TINYINT(1)", "price": "DECIMAL(10, 2)", "ratio": "FLOAT",
    "weight": "DOUBLE", "day": "DATE", "clock": "TIME(6)", "made": "DATETIME(6)",
    "seen": "TIMESTAMP(6)", "raw": "BLOB", "doc": "JSON", "name": "TEXT",
}


class Reflection:
    database = None
    indexes = None
    required = None

    def setUp(self):
        # It only warns of a line or a type that it cannot read.
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", sqlalchemy.exc.SAWarning)
        self.engine = sqlalchemy.create_engine(
            f"mysql+pymysql://root@127.0.0.1:{shop().port}/{self.database}", pool_pre_ping=True)
        self.addCleanup(self.engine.dispose)
        self.inspector = sqlalchemy.inspect(self.engine)

    def test_lists_schemas_and_tables(self):
        schema = self.database.rpartition(".")[2]
        self.assertEqual(self.inspector.default_schema_name, schema)
        self.assertIn(schema, self.inspector.get_schema_names())
        self.assertEqual(self.inspector.get_table_names(), TABLES)
        self.assertEqual(self.inspector.get_view_names(), [])
        self.assertTrue(self.inspector.has_table("kinds"))
        self.assertFalse(self.inspector.has_table("absent"))
        self.assertRaises(sqlalchemy.exc.NoSuchTableError, self.inspector.get_columns, "absent")

    def test_reads_columns(self):
        columns = self.inspector.get_columns("kinds")
        self.assertEqual([(column["name"], column["type"].compile(self.engine.dialect))
                          for column in columns], list(TYPES.items()))
        self.assertEqual([column["name"] for column in columns if not column["nullable"]],
                         self.required)

    def test_reads_keys_and_indexes(self):
        key_of = self.inspector.get_pk_constraint
        self.assertEqual([key_of(table)["constrained_columns"] for table in TABLES],
                         [["id"], ["order_id", "line"], []])
        self.assertEqual({index["name"]: index["column_names"]
                          for index in self.inspector.get_indexes("order_lines")}, self.indexes)
        self.assertEqual(self.inspector.get_indexes("orderxlines"), [])
        self.assertEqual(self.inspector.get_foreign_keys("order_lines"), [])

    def test_queries_reflected_tables(self):
        metadata = sqlalchemy.MetaData()
        metadata.reflect(self.engine)
        kinds, lines = metadata.tables["kinds"], metadata.tables["order_lines"]
        query = (sqlalchemy.select(kinds.c.price, kinds.c.doc, lines.c.item)
                 .join_from(kinds, lines, kinds.c.id <= lines.c.line)
                 .where(kinds.c.made == datetime(2024, 3, 9, 21, 0, 0, 500000),
                        kinds.c.name.contains("é"))
                 .order_by(lines.c.line).limit(1).offset(1))
        with self.engine.begin() as connection, connection.begin_nested():
            self.assertEqual(connection.execute(query).all(), [(Decimal("9.50"), {"a": 1}, "ink")])


class OfCopies(Reflection, unittest.TestCase):
    database = "shop"
    indexes = {"by_item": ["item", "line"]}
    required = ["id"]


class OfCatalog(Reflection, unittest.TestCase):
    database = "src.public"
    indexes = {}
    required = ["id", "name"]
