"""Lets the C++ tests use SQL on Iceberg tables, with pyiceberg as the only reader and writer.

Usage: outsider WAREHOUSE NAMESPACE SQLITE_FILE PORT. A connection sends one line. "pull" fills the
file with the tables, spelling values as the embedded store does. "push" applies to the tables what
has been done to the file since. The answer is empty, or "overtaken" if a table has had another
commit meanwhile, or says what went wrong.
"""

import collections
import contextlib
import datetime
import json
import shutil
import socketserver
import sqlite3
import sys
import traceback
from pathlib import Path

import pyarrow
from pyiceberg import types
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.schema import Schema

from bench.warehouse import Warehouse

DAYS_IN_400_YEARS = 146097
MICROS_IN_A_DAY = 86400 * 10**6
DECLARED = {"long": "bigint", "int": "int", "boolean": "int", "float": "real", "double": "real",
            "binary": "blob"}
FROM_DECLARED = {"bigint": types.LongType(), "int": types.IntegerType(), "text": types.StringType()}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def clock_text(micros):
    return (datetime.datetime.min + datetime.timedelta(microseconds=micros)).strftime(
        "%H:%M:%S.%f").rstrip("0").rstrip(".")


def date_text(days, clock=""):
    """Python's own dates have only the years 1 to 9999, but the calendar repeats."""
    cycles, day = divmod(days, DAYS_IN_400_YEARS)
    date = datetime.date(1970, 1, 1) + datetime.timedelta(day)
    year = date.year + 400 * cycles
    return f"{year if year > 0 else 1 - year:04}-{date:%m-%d}{clock}{'' if year > 0 else ' BC'}"


def moment_text(micros):
    days, rest = divmod(micros, MICROS_IN_A_DAY)
    return date_text(days, " " + clock_text(rest))


def spelt(column, kind):
    """The column's values, as SQLite is to hold them."""
    name = str(kind).partition("(")[0].partition("<")[0]
    if name in ("date", "time", "timestamp", "timestamptz"):
        column = column.cast(pyarrow.int32() if name == "date" else pyarrow.int64())
    spell = {"date": date_text, "time": clock_text, "timestamp": moment_text,
             "timestamptz": moment_text, "decimal": "{:f}".format, "uuid": str,
             "list": lambda items: json.dumps(items, default=str, ensure_ascii=False),
             "float": real_value, "double": real_value}.get(name, lambda value: value)
    return [None if value is None else spell(value) for value in column.to_pylist()]


def real_value(number):
    return "NaN" if number != number else number


class Mirror:
    def __init__(self, warehouse, file):
        self.warehouse, self.file = warehouse, file
        self.tables, self.pulled = {}, {}

    def pull(self, database):
        for name in self.contents(database):
            database.execute(f"DROP TABLE {quoted(name)}")
        for name in self.warehouse.names():
            table = self.tables[name] = self.warehouse.load(name)
            fields, rows = table.schema().fields, table.scan().to_arrow()
            columns = [f"{quoted(field.name)} {DECLARED.get(str(field.field_type), 'text')}"
                       for field in fields]
            database.execute(f"CREATE TABLE {quoted(name)} ({', '.join(columns)})")
            database.executemany(
                f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(fields))})",
                zip(*(spelt(rows[field.name], field.field_type) for field in fields)))
        self.pulled = self.contents(database)

    def push(self, database):
        contents = self.contents(database)
        for name in self.pulled.keys() - contents.keys():
            shutil.rmtree(self.warehouse.folder / name)
        for name, (columns, rows) in contents.items():
            old_columns, old_rows = self.pulled.get(name, (None, None))
            if columns != old_columns:
                self.create(name, columns)
            if rows != (old_rows if columns == old_columns else {}):
                self.overwrite(self.tables[name], list(rows.elements()))

    def create(self, name, columns):
        shutil.rmtree(self.warehouse.folder / name, ignore_errors=True)
        fields = [types.NestedField(place + 1, column, FROM_DECLARED[kind.lower()], bool(key))
                  for place, column, kind, _, _, key in columns]
        keys = [field.field_id for field in fields if field.required]
        self.tables[name] = self.warehouse.create(name, Schema(*fields, identifier_field_ids=keys))

    @staticmethod
    def overwrite(table, rows):
        schema = schema_to_pyarrow(table.schema())
        columns = [pyarrow.array([row[place] for row in rows]).cast(field.type)
                   for place, field in enumerate(schema)]
        table.overwrite(pyarrow.Table.from_arrays(columns, schema=schema))

    @staticmethod
    def contents(database):
        names = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: (database.execute(f"PRAGMA table_info({quoted(name)})").fetchall(),
                       collections.Counter(database.execute(f"SELECT * FROM {quoted(name)}")))
                for name, in names}

    def obey(self, command):
        with contextlib.closing(sqlite3.connect(self.file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            {"pull": self.pull, "push": self.push}[command](database)


def main(root, namespace, file, port):
    mirror = Mirror(Warehouse(Path(root), namespace), file)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            try:
                mirror.obey(self.rfile.readline().decode().strip())
            except (CommitFailedException, FileExistsError):
                self.wfile.write(b"overtaken")
            except Exception:
                self.wfile.write(traceback.format_exc().encode())

    socketserver.TCPServer.allow_reuse_address = True
    with socketserver.TCPServer(("127.0.0.1", int(port)), Handler) as server:
        print("listening", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
