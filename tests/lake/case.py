"""What the lake's cases share."""

import time
import warnings

import pyarrow
from pyiceberg.schema import Schema
from pyiceberg.types import LongType, NestedField, StringType

from bench.warehouse import Warehouse
from tests.program.running import Case

ITEMS = Schema(NestedField(1, "id", LongType(), required=False),
               NestedField(2, "name", StringType(), required=False))
NOTES = """CREATE TABLE notes (id int PRIMARY KEY, body text);
           INSERT INTO notes SELECT n, 'note ' || n FROM generate_series(1, {}) n"""


def listed(properties):
    return ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())


def items(*pairs):
    return pyarrow.Table.from_pylist([{"id": key, "name": name} for key, name in pairs],
                                     ITEMS.as_arrow())


def rows_of(table, **scan):
    """As pyiceberg reads them, in the order of their ids, and spelt as psql would."""
    rows = table.scan(**scan).to_arrow().sort_by("id").to_pylist()
    return "\n".join("|".join("" if cell is None else str(cell) for cell in row.values())
                     for row in rows)


def moment_between_commits():
    time.sleep(0.01)
    now = time.time()
    time.sleep(0.01)
    return time.strftime("%F %T", time.gmtime(now)) + f".{int(now % 1 * 1000):03}"


class LakeCase(Case):
    """Has a service, whose catalog `lake` is a local warehouse."""

    CATALOG = {"type": "iceberg", "iceberg.catalog.type": "hadoop"}

    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")
        self.root = self.folder / "warehouse"
        self.root.mkdir()
        self.warehouse = Warehouse(self.root, "d")
        self.service = self.serve()
        self.create_catalog("lake", {**self.CATALOG, "warehouse": self.root})

    def sql(self, statements):
        return self.service.sql(statements)

    def create_catalog(self, name, properties):
        self.sql(f"CREATE CATALOG {name} PROPERTIES ({listed(properties)})")

    def fresh(self, query):
        return self.sql(f"REFRESH CATALOG lake; {query}")

    def assert_error(self, statement, pattern):
        done = self.service.attempt(statement)
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertRegex(done.stderr, pattern)

    def cache(self, entry, columns):
        return self.sql(f"""SELECT {columns} FROM information_schema.catalog_meta_cache_statistics
                            WHERE CATALOG_NAME = 'lake' AND ENTRY_NAME = '{entry}'""")

    def estimate(self, table):
        self.fresh(f"SELECT count(*) FROM lake.d.{table}")
        return self.sql(f"""SELECT RowCount, Confidence FROM table_stats()
                            WHERE CatalogName = 'lake' AND TableName = '{table}'""")

    def start_job(self, source, target="lake.d", **properties):
        self.sql(f"""CREATE JOB j {f"PROPERTIES ({listed(properties)})" if properties else ""}
                     ON STREAMING FROM POSTGRES ('url' = '{source.url}') TO DATABASE {target}""")

    def wait(self):
        self.sql("WAIT FOR JOB j TIMEOUT 60")

    def restart(self):
        self.service.kill()
        self.service = self.serve()

    def assert_named_when_damaged(self, files, query):
        """Each file in turn goes missing, is cut short, and is emptied."""
        self.assertTrue(files)
        answer = self.fresh(query)
        for file in files:
            whole = file.read_bytes()
            for content in (None, whole[:-20], b""):
                with self.subTest(file=file.name, size=content and len(content)):
                    if content is None:
                        file.unlink()
                    else:
                        file.write_bytes(content)
                    self.assert_error(f"REFRESH CATALOG lake; {query}", file.name)
            file.write_bytes(whole)
        self.assertEqual(self.fresh(query), answer)
