"""Flags, config files, scripts and the prompt."""

import json
import re
import socket
from pathlib import Path

from .running import Case, make_certificate, run
from .servers import ORDERS, new_database
from .terminal import Terminal

COMMANDS = ["sync", "serve", "sql", "backup"]
ROOT = Path(__file__).parents[2]


def saved_forms(text):
    """The same lines, as different people and editors save them."""
    return {"byte-order mark": "\ufeff" + text, "CRLF": text.replace("\n", "\r\n"),
            "no last newline": text.rstrip(), "upper case": text.upper(),
            "blank lines and spaces": "\n" + text.replace("\n", " \t\n\n")}


class CommandLine(Case):
    def test_every_command_has_a_version_and_examples(self):
        for command in COMMANDS:
            self.assertRegex(run(command, "--version").stdout, r"\Amillrace \d+\.\d+\.\d+\n\Z")
            self.assertIn(f"Examples:\n  millrace {command}", run(command, "--help").stdout)
            self.assertIn(command, run("--help").stdout)

    def test_every_flag_is_in_the_manual_and_the_man_page(self):
        manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
        man_page = (ROOT / "packaging/millrace.1").read_text()
        for command in COMMANDS:
            for flag in re.findall(r"--([a-z-]+)", run(command, "--help").stdout):
                self.assertTrue(f"`--{flag}" in manual and f"Fl -{flag}" in man_page, flag)

    def test_a_wrong_command_line_gives_status_2(self):
        for arguments, cause in [(["srve"], "'srve' is not known"),
                                 (["serve", "--port", "70000"], "70000"),
                                 (["serve", "--log-level", "loud"], "loud"),
                                 (["sync", "postgres://app@db/shop"], "TARGET"),
                                 (["backup", "a", "postgres://app:word@db"], "one too many")]:
            with self.subTest(cause):
                self.assert_refused(run(*arguments), cause, status=2)


class Starting(Case):
    def refused(self, cause, *flags):
        defaults = {"--data-dir": self.folder / "data", "--port": 0, "--http-port": 0}
        rest = [f"{flag}={value}" for flag, value in defaults.items() if flag not in flags]
        self.assert_refused(run("serve", *rest, *flags), cause)

    def test_a_port_in_use(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for flag in ["--port", "--http-port"]:
                self.refused(f"in use.*{flag}", flag, taken.getsockname()[1])

    def test_a_folder_that_cannot_be_made(self):
        self.refused("cannot create the folder", "--data-dir", self.file("file", "") / "data")

    def test_a_bad_certificate(self):
        certificate, key = make_certificate(self.folder)
        other_key = make_certificate(self.folder, "other")[1]
        self.refused("junk", "--tls-cert", self.file("junk", "junk"), "--tls-key", key)
        self.refused("absent", "--tls-cert", certificate, "--tls-key", self.folder / "absent")
        self.refused("other.key", "--tls-cert", certificate, "--tls-key", other_key)
        self.refused("--tls-key", "--tls-cert", certificate)

    def test_an_open_address_without_a_password(self):
        self.refused("root has no password", "--bind", "0.0.0.0")
        self.refused("empty", "--root-password-file", self.file("password", "\n"))
        self.assertFalse((self.folder / "data").exists())

    def test_a_config_file_in_any_saved_form(self):
        text = "# Settings\nidle-timeout = 77\nlog_format = 'json'  # or text\nport = 1\n"
        forms = saved_forms(text) | {end: text.replace("77", "77" + end) for end in ",;"}
        for form, content in forms.items():
            with self.subTest(form):
                service = self.serve("--config", self.file("conf", content), data=form)
                self.assertEqual(service.sql("SELECT @@wait_timeout"), "77")
                self.assertEqual(json.loads(service.output().splitlines()[0])["level"], "info")

    def test_the_sample_config_file(self):
        service = self.serve("--config", ROOT / "packaging/millrace.conf")
        self.assertEqual(service.sql("SELECT @@wait_timeout"), "28800")

    def test_a_bad_config_file(self):
        for content, cause in [("\nidle-timeot = 1", "line 2.*Did you mean 'idle-timeout'"),
                               ("idle-timeout: 1", "line 1.*name = value"),
                               ("idle-timeout = soon", "line 1.*soon"),
                               ("bind = '::1", "quote"),
                               ("log-level = off\nlog-level = info", "twice"),
                               ("log-level = off".encode("utf-16"), "UTF-16")]:
            with self.subTest(cause):
                self.refused(cause, "--config", self.file("conf", content))


class Client(Case):
    def test_a_script_in_any_saved_form(self):
        service = self.serve()
        text = "-- A note\nset @@query_timeout = 5;\nselect 1 as A,\n  @@query_timeout as B;\n"
        for form, content in (saved_forms(text) | {"semicolons": text.replace(";", ";;")}).items():
            with self.subTest(form):
                done = run("sql", "--port", service.port, "-f", self.file("script", content))
                self.assertEqual((done.stdout, done.stderr), ("A\tB\n1\t5\n", ""))
        self.assert_refused(
            run("sql", "--port", service.port, "-f", self.file("script", text.encode("utf-16"))),
            "UTF-16")

    def test_warnings_come_with_a_result_too_but_not_twice(self):
        source = new_database(ORDERS.format(1))
        service = self.serve()
        service.create_job(source)
        source.sql("CREATE TABLE keyless (n int)")
        self.assertIn("keyless", service.attempt("FINISH JOB shop").stderr)
        done = service.attempt("CREATE USER IF NOT EXISTS root IDENTIFIED BY 'p'; SHOW WARNINGS")
        self.assertEqual((done.stdout.count("exists"), done.stderr.count("exists")), (1, 1))

    def test_the_prompt_asks_for_a_password_and_has_editing_and_history(self):
        service = self.serve("--root-password-file", self.file("password", "hush-hush\n"))
        terminal = self.kept(Terminal("sql", "--port", service.port, home=self.folder))
        terminal.expect("Password for root: ")
        terminal.type("hush-hush\r")
        self.assertNotIn("hush", terminal.expect("> "))
        for keys, shown in [("SELECT 6 * 8;\x02\x7f7\r", r"\| +42 \|"),  # left, erase, 7
                            ("\x10\r", r"\| +42 \|"),  # the previous line
                            ("SELEC;\r", "error: "),
                            ("CREATE USER u IDENTIFIED BY 'hidden';\r", "OK")]:
            terminal.type(keys)
            terminal.expect(rf"(?s){shown}.*> ")
        terminal.type("exit\r")
        self.assertEqual(terminal.process.wait(10), 0)
        history = (self.folder / ".millrace_history").read_text()
        self.assertTrue("SELEC;" in history and "hidden" not in history, history)
