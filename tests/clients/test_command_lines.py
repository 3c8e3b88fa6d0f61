"""MySQL's and MariaDB's own command-line clients."""

import os
import subprocess
import unittest

from .shop import ENDLESS, TABLES, shop

MYSQL_CLIENT = os.environ.get("MILLRACE_MYSQL_CLIENT")


class CommandLine:
    program = None

    def run_client(self, *arguments, script=""):
        login = ["--no-defaults", "--host=127.0.0.1", f"--port={shop().port}", "--user=root",
                 "--default-character-set=utf8mb4", "--skip-column-names"]
        return subprocess.run([self.program, *login, *arguments], input=script, encoding="utf-8",
                              capture_output=True, timeout=60)

    def lines(self, *arguments, script=""):
        done = self.run_client(*arguments, script=script)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout.splitlines()

    def test_runs_a_script(self):
        script = """SET NAMES utf8mb4; SET autocommit = 0;
                    SELECT price, made, name FROM kinds ORDER BY id; COMMIT; ROLLBACK;
                    SHOW TABLES; SELECT @@autocommit;"""
        self.assertEqual(self.lines("--raw", "shop", script=script),
                         ["9.50\t2024-03-09 21:00:00.5\tit's é😀\\", "NULL\tNULL\t", *TABLES, "0"])

    def test_switches_catalogs(self):
        script = """SWITCH src;
                    USE public
                    SELECT item FROM order_lines WHERE line = 2;
                    USE internal.shop
                    SELECT database();"""
        self.assertEqual(self.lines(script=script), ["ink", "shop"])

    def test_shows_its_status(self):
        status = "\n".join(self.lines("shop", "--execute=status"))
        self.assertRegex(status, r"(?s)Current database:\s+shop.*Server characterset:\s+utf8mb4")

    def test_takes_the_options_that_set_variables(self):
        self.assertEqual(self.lines("--safe-updates", "--select-limit=2",
                                    script=ENDLESS + "SELECT i FROM n"), ["1", "2"])

    def test_reports_an_error(self):
        done = self.run_client("shop", script="DELETE FROM kinds")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "ERROR 1290 .*read-only")


class Mariadb(CommandLine, unittest.TestCase):
    program = "mariadb"


# Debian lacks it. scripts/test says if it could not install it, and in CI then fails.
@unittest.skipUnless(MYSQL_CLIENT, "no installation of MySQL's client is configured")
class Mysql(CommandLine, unittest.TestCase):
    program = f"{MYSQL_CLIENT}/bin/mysql"
