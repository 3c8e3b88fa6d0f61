"""MariaDB's JDBC driver. The checks are in JdbcChecks.java."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from .shop import shop

DRIVER = "/usr/share/java/mariadb-java-client.jar"
# For a run this short, the optimising compiler costs more than it saves.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


class Jdbc(unittest.TestCase):
    def run_program(self, *command):
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_passes_the_checks(self):
        classes = self.enterContext(tempfile.TemporaryDirectory())
        self.run_program("javac", *(f"-J{option}" for option in QUICK_START), "-Xlint:all",
                         "-Werror", "-encoding", "UTF-8", "-d", classes,
                         Path(__file__).with_name("JdbcChecks.java"))
        self.run_program("java", *QUICK_START, "-Duser.timezone=UTC", "-classpath",
                         f"{classes}:{DRIVER}", "JdbcChecks", str(shop().port))
