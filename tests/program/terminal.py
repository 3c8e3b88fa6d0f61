"""The program on a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios

from bench.processes import wait_until

from .running import PROGRAM


class Terminal:
    def __init__(self, *arguments, home):
        self.keyboard, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        environment = {"TERM": "xterm", "LANG": "C.UTF-8", "HOME": str(home)}
        self.process = subprocess.Popen(["setsid", "--ctty", PROGRAM, *map(str, arguments)],
                                        stdin=device, stdout=device, stderr=device, env=environment)
        os.close(device)
        self.unread = b""

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def expect(self, pattern):
        """Gives what was shown since the last call, up to the end of the match."""
        def find():
            with contextlib.suppress(OSError):  # once the program has ended
                if select.select([self.keyboard], [], [], 0)[0]:
                    self.unread += os.read(self.keyboard, 65536)
            return re.search(pattern.encode(), self.unread)

        try:
            wait_until(find, pattern)
        except TimeoutError as error:
            raise AssertionError(self.unread) from error
        end = find().end()
        shown, self.unread = self.unread[:end], self.unread[end:]
        return shown.decode()

    def kill(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
