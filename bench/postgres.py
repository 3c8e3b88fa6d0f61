"""A throw-away PostgreSQL, as durable as a real one."""

import contextlib
import os
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .processes import free_ports, output_of, server, succeeds, unprivileged_owner_of, wait_until

# Autovacuum is off so that it cannot fall into one contender's turn.
SETTINGS = ["wal_level=logical", "shared_buffers=512MB", "max_wal_size=4GB", "autovacuum=off",
            # Or a subscription may idle for up to 5 s before it starts.
            "wal_retrieve_retry_interval=10ms"]


def program(name: str) -> Path:
    return Path(os.environ["POSTGRES_BIN"]) / name


@dataclass(frozen=True)
class Postgres:
    url: str

    def psql(self) -> list[str]:
        return [str(program("psql")), "-XqAt", "--set=ON_ERROR_STOP=1", self.url]

    def sql(self, script: str) -> str:
        return output_of(self.psql(), stdin=script)

    def load(self, script: str) -> None:
        self.sql(f"{script}; VACUUM (FREEZE, ANALYZE); CHECKPOINT")

    def dump(self, table: str) -> list[str]:
        return [*self.psql(), "-c", f"COPY {table} TO STDOUT"]

    @contextlib.contextmanager
    def database(self, name: str) -> Iterator["Postgres"]:
        """A new database, on a server that has nothing left to write out."""
        self.sql(f"CREATE DATABASE {name}; CHECKPOINT")
        yield Postgres(f"{self.url.rpartition('/')[0]}/{name}")
        self.sql(f"DROP DATABASE {name} WITH (FORCE)")

    def await_row(self, query: str) -> None:
        """Polls inside the server, which takes less from the contenders than a client would."""
        self.sql(f"""SET statement_timeout = '30 min'; DO $$ BEGIN
            WHILE NOT EXISTS ({query}) LOOP COMMIT; PERFORM pg_sleep(0.01); END LOOP; END $$""")


@contextlib.contextmanager
def start_postgres(folder: Path, *settings: str) -> Iterator[Postgres]:
    folder.mkdir()
    as_owner = unprivileged_owner_of(folder)
    output_of([*as_owner, program("initdb"), "--no-sync", "--username=postgres", "--auth=trust",
               "--encoding=UTF8", "--locale=C", folder])
    (port,) = free_ports(1)
    command = [*as_owner, program("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", port,
               "-k", "", *(f"--{setting}" for setting in [*SETTINGS, *settings])]
    with server(command, folder.with_suffix(".log"), signal.SIGQUIT):
        postgres = Postgres(f"postgres://postgres@127.0.0.1:{port}/postgres")
        wait_until(lambda: succeeds([*postgres.psql(), "-c", "SELECT 1"]), "PostgreSQL")
        yield postgres
