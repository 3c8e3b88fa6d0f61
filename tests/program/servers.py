"""Sources, shared by the cases of one module. Each case gets a database of its own."""

import atexit
import contextlib
import functools
import itertools
import os
import shutil
import tempfile
from pathlib import Path

from bench.mariadb import start_mariadb
from bench.postgres import Postgres, start_postgres

PASSWORD = "s3cret-word"
ORDERS = """CREATE TABLE orders (id int PRIMARY KEY, total numeric(8, 2));
            INSERT INTO orders SELECT n, n % 2000 FROM generate_series(1, {}) n;"""
ORDERS_CHECK = "SELECT count(*), CAST(sum(id * total) AS bigint) FROM orders"

held = contextlib.ExitStack()
atexit.register(held.close)
numbers = itertools.count(1)


def new_folder():
    folder = Path(tempfile.mkdtemp())
    held.callback(shutil.rmtree, folder, ignore_errors=True)
    folder.chmod(0o755)  # PostgreSQL may run as another user
    return folder


def new_postgres(*settings):
    if "POSTGRES_BIN" not in os.environ:
        installed = Path("/usr/lib/postgresql").glob("*/bin/postgres")
        os.environ["POSTGRES_BIN"] = str(max(installed, key=lambda path: int(path.parts[4])).parent)
    folder = new_folder() / "postgres"
    return held.enter_context(start_postgres(folder, "fsync=off", *settings))


@functools.cache
def postgres():
    server = new_postgres("max_replication_slots=40")
    server.sql(f"CREATE ROLE app LOGIN REPLICATION PASSWORD '{PASSWORD}'")
    return server


@functools.cache
def mariadb():
    return held.enter_context(start_mariadb(new_folder() / "mariadb"))


def address_of(server):
    return server.url.partition("@")[2].partition("/")[0]


def new_database(script=""):
    """It belongs to the ordinary account `app`, whose password is in its URL."""
    name = f"shop{next(numbers)}"
    postgres().sql(f"CREATE DATABASE {name} OWNER app")
    database = Postgres(f"postgres://app:{PASSWORD}@{address_of(postgres())}/{name}")
    database.sql(f"{script}; ANALYZE")
    return database


def left_on(source):
    """How many slots and publications it has."""
    return source.sql("""SELECT count(*), (SELECT count(*) FROM pg_publication)
                         FROM pg_replication_slots WHERE database = current_database()""")
