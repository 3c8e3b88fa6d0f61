"""Runs the ```sql blocks of the README and the manual, page by page and in order.

A block goes to the service, unless its first line is `-- On PostgreSQL` or `-- On MySQL`. Only the
hosts in its URLs are replaced.
"""

import re
from pathlib import Path

from bench.postgres import Postgres

from .running import Case
from .servers import ORDERS, address_of, mariadb, new_postgres

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
URL = re.compile(r"(?P<start>(?P<scheme>\w+)://([^/@]+@)?)(?P<host>[\w.-]+)(:\d+)?/")
TARGET_HOSTS = ["new-db", "db2"]
JOB = """CREATE JOB shop ON STREAMING FROM POSTGRES ('url' = 'postgres://app@db/shop')
         TO DATABASE {}; WAIT FOR JOB shop"""
# What a page takes for granted.
GIVEN = {"catalogs.md": JOB.format("replica"), "operations.md": JOB.format("shop")}


def start_shop_server():
    server = new_postgres()
    server.sql("""CREATE ROLE app LOGIN REPLICATION; CREATE ROLE writer LOGIN SUPERUSER;
                  CREATE ROLE shop_owner ROLE app; CREATE DATABASE shop OWNER app;
                  CREATE DATABASE reports""")
    return Postgres(server.url.rpartition("/")[0] + "/shop")


class Manual(Case):
    def setUp(self):
        super().setUp()
        self.source, self.target = start_shop_server(), start_shop_server()
        customers = "CREATE TABLE customers (id int PRIMARY KEY, name text);"
        self.source.sql(f"""GRANT CREATE ON SCHEMA public TO shop_owner; SET ROLE shop_owner;
                            {ORDERS.format(1500)} {customers}""")
        mariadb().sql(f"""CREATE DATABASE shop; USE shop; {customers}
                          CREATE USER app IDENTIFIED BY 'secret'; GRANT ALL ON *.* TO app;
                          DELETE FROM mysql.global_priv WHERE user = ''; FLUSH PRIVILEGES""")

    def with_real_hosts(self, block):
        def replace(url):
            server = (mariadb() if url["scheme"] == "mysql"
                      else self.target if url["host"] in TARGET_HOSTS else self.source)
            return f"{url['start']}{address_of(server)}/"

        return URL.sub(replace, block)

    def play(self, page, blocks):
        # The source is prepared first, wherever the page has that.
        servers = {"-- On PostgreSQL": self.source, "-- On MySQL": mariadb()}
        for block in list(blocks):
            if server := servers.get(block.splitlines()[0]):
                server.sql(block)
                blocks.remove(block)
        service = self.serve(data=page.name)
        for block in filter(None, [GIVEN.get(page.name), *blocks]):
            service.sql(self.with_real_hosts(block))
            if password := re.search("USER root IDENTIFIED BY '(.*)'", block):
                service.login = ["--password-file", self.file("root", password[1])]
        for job in filter(None, service.sql("SELECT Name FROM jobs()").split("; ")):
            service.sql(f"WAIT FOR JOB {job} TIMEOUT 60; DROP JOB {job}")
        service.stop()

    def test_its_sql_runs(self):
        count = 0
        for page in PAGES:
            if blocks := re.findall(r"(?ms)^```sql\n(.*?)^```", page.read_text()):
                count += len(blocks)
                with self.subTest(page.name):
                    self.play(page, blocks)
        self.assertGreater(count, len(PAGES) / 2)


class Links(Case):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                               for heading in headings])
