"""The one service that all the cases share, with shop.sql copied and as a catalog."""

import functools
from dataclasses import dataclass
from pathlib import Path

import pymysql

from bench.service import start_service
from tests.program.servers import held, new_folder, new_postgres

PASSWORD = "s3cret-word"
TABLES = ["kinds", "order_lines", "orderxlines"]
# The copy, and the source through its catalog.
DATABASES = ["shop", "src.public"]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@dataclass(frozen=True)
class Shop:
    port: int
    folder: Path
    source_url: str

    def connect(self, database="shop", **options):
        return pymysql.connect(host="127.0.0.1", port=self.port, user="root", database=database,
                               read_timeout=60, **options)


def ask(connection, statement, parameters=None):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall())


@functools.cache
def shop():
    folder = new_folder()
    source = new_postgres()
    source.sql(Path(__file__).with_name("shop.sql").read_text())

    url = source.url.replace("postgres@", f"app:{PASSWORD}@")
    service = held.enter_context(start_service(folder))
    service.create_job(url, "shop")
    service.sql(f"CREATE CATALOG src PROPERTIES ('type' = 'jdbc', 'url' = '{url}')")
    service.wait_for_job()
    service.sql("CREATE INDEX by_item ON shop.order_lines (item DESC, line)")
    return Shop(service.port, folder, url)
