"""A throw-away MariaDB, as durable as a real one."""

import contextlib
import getpass
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .processes import free_ports, output_of, server, succeeds, wait_until

SETTINGS = ["log-bin=binlog", "binlog-format=ROW", "character-set-server=utf8mb4",
            "innodb-buffer-pool-size=1G", "innodb-log-file-size=1G"]


@dataclass(frozen=True)
class MariaDb:
    port: str

    @property
    def url(self) -> str:
        return f"mysql://root@127.0.0.1:{self.port}/bench"

    def client(self) -> list[str]:
        return ["mariadb", "--no-defaults", "--host=127.0.0.1", f"--port={self.port}",
                "--user=root", "--batch", "--skip-column-names", "--quick"]

    def sql(self, script: str) -> str:
        return output_of([*self.client(), "bench"], stdin=script).replace("\t", "|")

    def load(self, script: str) -> None:
        self.sql(f"SET sql_log_bin = 0; {script}")
        tables = ", ".join(self.sql("SHOW TABLES").split())
        self.sql(f"ANALYZE LOCAL TABLE {tables}; FLUSH TABLES {tables} FOR EXPORT")

    def dump(self, table: str) -> list[str]:
        return [*self.client(), "-e", f"SELECT * FROM bench.{table}"]


@contextlib.contextmanager
def start_mariadb(folder: Path) -> Iterator[MariaDb]:
    options = ["--no-defaults", f"--datadir={folder}", f"--user={getpass.getuser()}"]
    output_of(["mariadb-install-db", *options, "--auth-root-authentication-method=normal",
               "--skip-test-db", "--skip-name-resolve"])
    (port,) = free_ports(1)
    command = ["/usr/sbin/mariadbd", *options, "--bind-address=127.0.0.1", f"--port={port}",
               f"--socket={folder}/socket", f"--server-id={port}",
               *(f"--{setting}" for setting in SETTINGS)]
    with server(command, folder.with_suffix(".log"), signal.SIGKILL):
        mariadb = MariaDb(port)
        create = [*mariadb.client(), "-e", "SET sql_log_bin = 0; CREATE DATABASE bench"]
        wait_until(lambda: succeeds(create), "MariaDB")
        yield mariadb
