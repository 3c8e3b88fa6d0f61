"""millrace sync."""

import os
import shlex
import signal
import sqlite3

from bench.processes import wait_until

from .running import Case, Child, ask_file, run
from .servers import (ORDERS, ORDERS_CHECK, PASSWORD, left_on, mariadb, new_database, new_folder,
                      new_postgres, postgres)
from .terminal import Terminal

SLOWLY = ["--set", "snapshot_max_rows_per_second=1000", "--set", "snapshot_split_size=100"]
CHANGES = """UPDATE orders SET total = total + 1 WHERE id % 7 = 0;
             DELETE FROM orders WHERE id % 11 = 0"""


class Sync(Case):
    def setUp(self):
        super().setUp()
        self.source = new_database(ORDERS.format(3000))
        self.copy = self.folder / "shop.sqlite"

    def sync(self, *flags):
        return run("sync", self.source.url, self.copy, *flags)

    def start(self, *flags):
        return self.kept(Child("sync", self.source.url, self.copy, *flags))

    def is_equal(self):
        return ask_file(self.copy, ORDERS_CHECK) == self.source.sql(ORDERS_CHECK)

    def await_first_rows(self):
        def has_rows():
            try:
                return ask_file(self.copy, "SELECT count(*) FROM orders") != "0"
            except sqlite3.OperationalError:
                return False

        wait_until(has_rows, "the first rows")

    def test_once_leaves_only_the_copy(self):
        self.source.sql("CREATE TABLE other (id int PRIMARY KEY)")
        done = self.sync("--once", "--tables", "orders")
        self.assert_done(done)
        self.assertIn("orders: LIVE, 3,000 rows", done.stdout)
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(os.listdir(self.folder), ["shop.sqlite"])
        self.assertTrue(self.is_equal())
        self.assertEqual(ask_file(self.copy, "SELECT sum(name = 'other') FROM sqlite_schema"), "0")
        self.assertEqual(left_on(self.source), "0|0")

    def test_resumes_after_a_kill_in_the_copy_and_one_in_the_log(self):
        first = self.start(*SLOWLY)
        self.await_first_rows()
        first.kill()
        self.source.sql(CHANGES)
        second = self.start()
        second.await_output("Live: 1 table")
        second.kill()
        self.source.sql(CHANGES + "; INSERT INTO orders VALUES (0, 1)")
        third = self.start()
        wait_until(self.is_equal, "an equal copy")
        self.assertEqual(third.stop(), 0)
        self.assertEqual(left_on(self.source), "1|1")

    def test_an_interrupted_run_names_its_slot_and_a_command_that_drops_it(self):
        child = self.start("--once", *SLOWLY)
        self.await_first_rows()
        child.process.send_signal(signal.SIGINT)
        self.assertEqual(child.process.wait(10), 130)
        slot = self.source.sql(
            "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()")
        self.assertIn(f"The slot {slot} stays", child.output())
        self.assertNotIn(PASSWORD, child.output())
        self.assert_done(run(*shlex.split(child.await_output("millrace (sync .* --drop)")[1])))
        self.assertEqual(left_on(self.source), "0|0")
        self.assertEqual(os.listdir(self.folder), ["shop.sqlite"])

    def test_a_lost_slot_stops_it_until_resync(self):
        child = self.start()
        child.await_output("Live")
        child.stop()
        wait_until(lambda: postgres().sql("SELECT count(*) FROM pg_stat_replication") == "0",
                   "the slot's release")
        self.source.sql(f"""SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots
                            WHERE database = current_database(); {CHANGES}""")
        done = self.sync()
        self.assertEqual(done.returncode, 1)
        self.assertIn("--resync", done.stderr)
        self.assert_done(self.sync("--resync", "--once"))
        self.assertTrue(self.is_equal())

    def test_copies_again_if_its_file_is_gone(self):
        child = self.start()
        child.await_output("Live")
        child.stop()
        self.copy.unlink()
        self.assert_done(self.sync("--once"))
        self.assertTrue(self.is_equal())

    def test_keeps_the_rows_of_a_file_unless_told_otherwise(self):
        self.assert_done(self.sync("--once"))
        self.source.sql(CHANGES)
        self.assert_refused(self.sync("--once"), "existing_tables")
        self.assertEqual(ask_file(self.copy, "SELECT count(*) FROM orders"), "3000")
        self.assert_done(self.sync("--once", "--set", "existing_tables=replace"))
        self.assertTrue(self.is_equal())

    def test_remembers_what_it_must_leave_out(self):
        self.source.sql("CREATE TABLE other (id int PRIMARY KEY)")
        child = self.start("--tables", "orders", "--set", "table.orders.exclude_columns=total")
        child.await_output("Live")
        child.stop()
        self.assert_done(self.sync("--once"))
        self.assertEqual(ask_file(self.copy, "SELECT * FROM orders WHERE id = 7"), "7")
        self.assertEqual(ask_file(self.copy, "SELECT sum(name = 'other') FROM sqlite_schema"), "0")

    def test_takes_the_word_for_the_systems_authorities_as_no_path(self):
        self.assert_refused(
            self.sync("--once", "--set", "ssl_rootcert=system", "--set", "ssl_mode=require"),
            "ssl_rootcert is system, which needs ssl_mode verify-full")

    def test_drop_finds_the_slot_after_a_run_against_the_wrong_server(self):
        child = self.start()
        child.await_output("Live")
        child.stop()
        name = self.source.url.rpartition("/")[2]
        with new_postgres().database(name) as other:
            other.sql(ORDERS.format(1))
            self.assertIn("another PostgreSQL", run("sync", other.url, self.copy).stderr)
            self.assertIn("another server", run("sync", other.url, self.copy, "--drop").stderr)
        self.assert_refused(run("sync", new_database().url, self.copy, "--drop"), name)
        self.assertEqual(left_on(self.source), "1|1")
        self.assert_done(self.sync("--drop"))
        self.assertEqual(left_on(self.source), "0|0")

    def test_a_job_whose_state_is_lost_can_be_dropped(self):
        for target in [self.copy, new_database().url]:
            command = ["sync", self.source.url, target, "--data-dir"]
            child = self.kept(Child(*command, new_folder()))
            child.await_output("Live")
            child.kill()
            for flags in [[], ["--drop"]]:
                self.assert_refused(run(*command, new_folder(), *flags), "--drop --force")
            self.assert_done(run(*command, new_folder(), "--drop", "--force"))
            self.assertEqual(left_on(self.source), "0|0")
            self.assertIn("nothing to drop", run(*command, new_folder(), "--drop").stdout)
            self.assert_done(
                run(*command, new_folder(), "--once", "--set", "existing_tables=replace"))

    def test_touches_no_other_file_and_is_not_backed_up_without_its_own(self):
        neighbour = self.file("shop.sqlite.new", "mine")
        self.start().await_output("Live")
        self.assertEqual(neighbour.read_text(), "mine")
        self.assert_refused(
            run("backup", self.folder / "backup", "--data-dir", f"{self.copy}.millrace"), "sqlite3")

    def test_refuses_a_second_run_on_one_file(self):
        self.start().await_output("Live")
        self.assert_refused(self.sync(), "another")

    def test_follows_into_postgres(self):
        target = new_database()
        command = ["sync", self.source.url, target.url]
        environment = {"HOME": str(self.folder)}
        child = self.kept(Child(*command, env=environment))
        child.await_output("Live")
        child.kill()
        self.source.sql(CHANGES)
        command[1] = command[1].replace("127.0.0.1", "localhost")
        self.assert_done(run(*command, "--once", env=environment))
        self.assertEqual(target.sql(ORDERS_CHECK), self.source.sql(ORDERS_CHECK))
        self.assertEqual(left_on(self.source), "0|0")

    def test_takes_a_password_from_a_file_and_then_encoded_in_the_url(self):
        mariadb().sql("""CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (5);
                         CREATE USER odd@'127.0.0.1' IDENTIFIED BY 'p@ss/w:rd%#?';
                         GRANT ALL ON *.* TO odd@'127.0.0.1'""")
        password = self.file("password", "p@ss/w:rd%#?")
        command = ["sync", mariadb().url.replace("root@", "odd@"), self.copy]
        # The second run starts in another folder, and must remember the file.
        for flags, folder in [(["--set", "password_file=password"], self.folder), ([], "/")]:
            child = self.kept(Child(*command, *flags, cwd=folder))
            child.await_output("lag 0 s")
            child.stop()
        password.unlink()
        url = mariadb().url.replace("root@", "odd:p%40ss%2Fw%3Ard%25%23%3F@")
        self.assert_done(run("sync", url, self.copy, "--once"))
        self.assertEqual(ask_file(self.copy, "SELECT sum(id) FROM t"), "6")

    def test_takes_an_ipv6_host(self):
        # It stands for 127.0.0.1, and so also works where loopback has no IPv6 address.
        server = new_postgres()
        server.sql(ORDERS.format(5))
        url = server.url.replace("127.0.0.1", "[::ffff:127.0.0.1]")
        self.assert_done(run("sync", url, self.copy, "--once"))
        self.assertEqual(ask_file(self.copy, "SELECT count(*) FROM orders"), "5")

    def test_draws_bars_on_a_terminal(self):
        terminal = self.kept(
            Terminal("sync", self.source.url, self.copy, *SLOWLY, home=self.folder))
        terminal.expect(r"orders (█)+(░)+ +\d+% +[\d,]+ rows +[\d,]+/s +\d+ s left")
        terminal.expect("Live: 1 table, lag 0 s")
        terminal.type("\x03")
        terminal.expect("--drop")
        self.assertEqual(terminal.process.wait(10), 0)

    def test_bad_input_leaves_nothing_behind(self):
        notes = self.file("notes.txt", "not a database")
        url = self.source.url
        for arguments, cause in [(["db/shop", self.copy], "SOURCE_URL"),
                                 ([url, notes], "not a SQLite file"),
                                 ([url, self.folder], "is a folder"),
                                 ([url, self.folder / "no/shop.sqlite"], "no folder"),
                                 ([url, mariadb().url], "TARGET"),
                                 ([url, url.replace("//", "/")], "TARGET"),
                                 ([url, self.copy, "--set", PASSWORD], "KEY=VALUE"),
                                 ([url, self.copy, "--set", "ofset=latest"], "offset"),
                                 ([url, self.copy, "--tables", "absent"], "absent")]:
            with self.subTest(cause):
                done = run("sync", *arguments)
                self.assert_refused(done, cause)
                self.assertNotIn(PASSWORD, done.stderr)
                self.assertEqual(os.listdir(self.folder), ["notes.txt"])
        self.assertEqual((notes.read_text(), left_on(self.source)), ("not a database", "0|0"))
