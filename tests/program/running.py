"""The program as a child process."""

import base64
import contextlib
import http.client
import json
import os
import re
import sqlite3
import subprocess
import unittest

from bench.processes import output_of, wait_until

from .servers import new_folder

PROGRAM = os.environ["MILLRACE"]


def run(*arguments, program=PROGRAM, **options):
    options.setdefault("input", "")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, encoding="utf-8",
                          timeout=120, **options)


def ask_file(path, query):
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as connection:
        return "|".join(str(cell) for cell in connection.execute(query).fetchone())


def make_certificate(folder, name="tls"):
    """Gives the files of a self-signed certificate for 127.0.0.1, and of its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    output_of(["openssl", "req", "-x509", "-nodes", "-days", "1", "-newkey", "ec",
               "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=127.0.0.1",
               "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate])
    return certificate, key


class Child:
    """A command that goes on in the background, with its output in a file."""

    def __init__(self, *arguments, program=PROGRAM, **options):
        self.path = new_folder() / "output"
        with self.path.open("wb") as output:
            self.process = subprocess.Popen([program, *map(str, arguments)], stdout=output,
                                            stderr=output, stdin=subprocess.DEVNULL, **options)

    def output(self):
        return self.path.read_text()

    def await_output(self, pattern):
        def has_it():
            ended = self.process.poll() is not None
            found = re.search(pattern, self.output())
            assert found or not ended, f"it ended without {pattern}:\n{self.output()}"
            return found

        wait_until(has_it, pattern)
        return has_it()

    def stop(self):
        self.process.terminate()
        return self.process.wait(10)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Service(Child):
    def __init__(self, data, *flags, **options):
        super().__init__("serve", "--data-dir", data, "--port", 0, "--http-port", 0, *flags,
                         **options)
        self.data = data
        ready = self.await_output(r"SQL on port (\d+), the dashboard at (\S+:(\d+)/)")
        self.port, self.url, self.http_port = int(ready[1]), ready[2], int(ready[3])
        self.login = []

    def attempt(self, statements, *flags):
        return run("sql", "--port", self.port, "-e", statements, *(flags or self.login))

    def sql(self, statements, *flags):
        """The last statement's rows without their heading, as "a|b; c|d"."""
        done = self.attempt(statements, *flags)
        assert done.returncode == 0, done.stderr
        return "; ".join(done.stdout.splitlines()[1:]).replace("\t", "|")

    def create_job(self, source, name="shop", properties=""):
        self.sql(f"""CREATE JOB `{name}` ON STREAMING
                     FROM POSTGRES ('url' = '{source.url}' {properties})
                     TO DATABASE {re.sub('[^a-z]', '', name)}""")

    def get(self, path, login=None, tls=None, **headers):
        """Gives the status and the body."""
        if login:
            headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
        address = "127.0.0.1", self.http_port
        connection = (http.client.HTTPSConnection(*address, context=tls) if tls
                      else http.client.HTTPConnection(*address))
        with contextlib.closing(connection):
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def json(self, path):
        status, body = self.get(path)
        assert status == 200, body
        return json.loads(body)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = new_folder()

    def kept(self, child):
        self.addCleanup(child.kill)
        return child

    def serve(self, *flags, data="data", **options):
        return self.kept(Service(self.folder / data, *flags, **options))

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def assert_done(self, done):
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def assert_refused(self, done, pattern, status=1):
        """With one line that names the cause."""
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertRegex(done.stderr, rf"\Amillrace: .*(?:{pattern}).*\n\Z")
