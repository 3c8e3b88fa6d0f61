"""What each benchmark is given."""

import contextlib
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .service import Service, start_service

MEMORY_TARGET_MEGABYTES = 256
LAKE_MEMORY_TARGET_MEGABYTES = 512


class Source(Protocol):
    @property
    def url(self) -> str: ...

    def sql(self, script: str) -> str:
        """The answer, with | between its cells."""

    def load(self, script: str) -> None:
        """Runs the script, then the upkeep that would otherwise disturb a measurement."""

    def dump(self, table: str) -> list[str]:
        """The command that prints the table, with tabs between its values."""


@dataclass(frozen=True)
class Lab:
    folder: Path
    source: Source
    scale: float
    runs: int

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)

    @contextlib.contextmanager
    def service(self, *flags: str) -> Iterator[Service]:
        with self.scratch() as folder, start_service(folder, *flags) as service:
            yield service

    def require_same(self, copy: Path | Source, query: str) -> None:
        """A fast wrong copy counts for nothing. The query must give one row of integers."""
        if isinstance(copy, Path):
            with contextlib.closing(sqlite3.connect(copy)) as connection:
                found = "|".join(str(cell) for cell in connection.execute(query).fetchone())
        else:
            found = copy.sql(query)
        if found != (wanted := self.source.sql(query)):
            raise RuntimeError(f"the copy has {found} and the source {wanted} for: {query}")


@contextlib.contextmanager
def open_lab(start_source: Callable[[Path], contextlib.AbstractContextManager[Source]],
             scale: float, runs: int) -> Iterator[Lab]:
    with tempfile.TemporaryDirectory(prefix="millrace-bench-") as name:
        folder = Path(name)
        folder.chmod(0o711)  # PostgreSQL may run as another user.
        with start_source(folder / "source") as source:
            yield Lab(folder, source, scale, runs)
