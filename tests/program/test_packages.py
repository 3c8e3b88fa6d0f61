"""The program, installed away from its checkout."""

import os
import re
from pathlib import Path

from bench.processes import output_of

from .running import Case
from .servers import ORDERS, ORDERS_CHECK, new_database

BUILD = Path(os.environ["MILLRACE_BUILD"])


class Packages(Case):
    def assert_runs_its_main_job(self, prefix):
        for file in ["share/man/man1/millrace.1", "lib/systemd/system/millrace.service",
                     "share/millrace/alerts.yml", "share/doc/millrace/docs/operations.md"]:
            self.assertTrue((prefix / file).is_file(), file)
        self.assertEqual(list(prefix.rglob("*.h")), [])
        source = new_database(ORDERS.format(100))
        service = self.serve("--config", prefix / "share/millrace/millrace.conf",
                             program=prefix / "bin/millrace", cwd="/", env={})
        service.create_job(source)
        source.sql("DELETE FROM orders WHERE id < 9")
        self.assertEqual(service.sql(f"WAIT FOR JOB shop; USE shop; {ORDERS_CHECK}"),
                         source.sql(ORDERS_CHECK))
        self.assertEqual(service.get("/main.js")[0], 200)

        service.sql(f"""CREATE CATALOG lake PROPERTIES ('type' = 'iceberg',
                            'iceberg.catalog.type' = 'hadoop', 'warehouse' = '{self.folder}/lake');
                        CREATE JOB j ON STREAMING FROM POSTGRES ('url' = '{source.url}')
                        TO DATABASE lake.shop""")
        self.assertEqual(service.sql(f"WAIT FOR JOB j; USE lake.shop; {ORDERS_CHECK}"),
                         source.sql(ORDERS_CHECK))
        self.assertIn(str(prefix / "lib/millrace/libduckdb.so"),
                      Path(f"/proc/{service.process.pid}/maps").read_text())

        (prefix / "lib/millrace/millrace-lake.so").unlink()
        service.kill()
        service = self.serve(program=prefix / "bin/millrace")
        self.assert_refused(service.attempt("SHOW DATABASES FROM lake"), "millrace-lake.so")
        self.assertEqual(service.sql("WAIT FOR JOB shop; SELECT count(*) FROM shop.orders"), "92")
        self.assert_refused(service.attempt("DROP JOB j"), "millrace-lake.so")
        service.sql("DROP JOB j FORCE")
        self.assertEqual(list(service.data.glob("staging/*")), [])
        self.assertEqual(source.sql("SELECT count(*) FROM pg_replication_slots "
                                    "WHERE database = current_database()"), "1")

    def test_cmake_install(self):
        output_of(["cmake", "--install", BUILD, "--prefix", self.folder / "prefix"])
        self.assert_runs_its_main_job(self.folder / "prefix")

    def test_the_debian_package(self):
        output_of(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder])
        (package,) = self.folder.glob("millrace_*.deb")
        root = self.folder / "root"
        output_of(["dpkg-deb", "--raw-extract", package, root])
        self.assertTrue((root / (root / "DEBIAN/conffiles").read_text().strip("/\n")).is_file())
        depends = output_of(["dpkg-deb", "--field", package, "Depends"])
        dynamic = output_of(["readelf", "--dynamic", root / "usr/bin/millrace"])
        libraries = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
        self.assertIn("libpq.so.5", libraries)
        for library in libraries:
            owners = output_of(["dpkg", "--search", f"*/{library}"]).splitlines()
            self.assertTrue(any(owner.partition(":")[0] in depends for owner in owners), library)
        self.assert_runs_its_main_job(root / "usr")
