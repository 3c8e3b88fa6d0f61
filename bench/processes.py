"""Running, awaiting and timing things."""

import contextlib
import os
import pwd
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

Command = Sequence[str | Path]

PATIENCE_SECONDS = 60


def output_of(command: Command, stdin: str = "", timeout: float | None = None) -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd="/",
                          timeout=timeout)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr or done.stdout}")
    return done.stdout.strip()


def output_within(command: Command, seconds: float) -> str | None:
    """None if the command had to be killed."""
    try:
        return output_of(command, timeout=seconds)
    except subprocess.TimeoutExpired:
        return None


def succeeds(command: Command) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


@contextlib.contextmanager
def server(command: Command, log: Path, stop: signal.Signals) -> Iterator[int]:
    """Runs the command for the length of the block, and gives its process id."""
    with log.open("ab") as output, \
            subprocess.Popen(command, stdout=output, stderr=output, cwd="/") as process:
        try:
            yield process.pid
        finally:
            process.send_signal(stop)


def unprivileged_owner_of(folder: Path) -> Command:
    """The prefix for commands that refuse to run as root. They get to own the folder."""
    if os.geteuid() != 0:
        return []
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]


def free_ports(count: int) -> list[str]:
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [str(each.getsockname()[1]) for each in sockets]
    return ports


def wait_until(condition: Callable[[], bool], what: str) -> None:
    watch = Stopwatch()
    while not condition():
        if watch.seconds() > PATIENCE_SECONDS:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.01)


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter()

    def seconds(self) -> float:
        return time.perf_counter() - self._start
