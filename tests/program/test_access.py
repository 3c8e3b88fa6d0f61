"""Users, logins, TLS and limits, on both ports."""

import os
import shutil
import ssl
import stat
import time

import pymysql

from bench.processes import wait_until

from .running import Case, make_certificate, run
from .servers import ORDERS, PASSWORD, new_database

ROOT_PASSWORD = "r00t-word"
ANN_PASSWORD = "ann's: wörd"
CREATE_ANN = f'CREATE USER ann IDENTIFIED BY "{ANN_PASSWORD}"'
# MariaDB's, and MySQL's if it is installed.
CLIENTS = ["mariadb", *(f"{folder}/bin/mysql"
                        for folder in [os.environ.get("MILLRACE_MYSQL_CLIENT")] if folder)]


class Guarded(Case):
    def serve_guarded(self, *flags):
        root = self.file("root", f"\ufeff{ROOT_PASSWORD}\r\n")
        service = self.serve("--root-password-file", root, *flags)
        service.login = ["--password-file", root]
        return service

    def as_ann(self):
        return "--user", "ann", "--password-file", self.file("ann", ANN_PASSWORD)

    def connect(self, service, user="root", password=ROOT_PASSWORD):
        connection = pymysql.connect(host="127.0.0.1", port=service.port, user=user,
                                     password=password.encode())
        self.addCleanup(lambda: connection.open and connection.close())
        return connection

    def run_stock(self, client, service, password, *flags):
        return run("--no-defaults", "--host=127.0.0.1", f"--port={service.port}", "--user=root",
                   "--execute=SELECT 1", *flags, program=client,
                   env=os.environ | {"MYSQL_PWD": password})


class Users(Guarded):
    def test_only_an_admin_changes_anything(self):
        service = self.serve_guarded()
        source = new_database(ORDERS.format(3))
        service.create_job(source)
        service.sql(CREATE_ANN)
        self.assertEqual(
            service.sql("WAIT FOR JOB shop; SELECT count(*) FROM shop.orders", *self.as_ann()), "3")
        job = f"JOB j ON STREAMING FROM POSTGRES ('url' = '{source.url}') TO DATABASE d"
        for statement in [
                f"CREATE {job}", f"EXPLAIN CREATE {job}", "PAUSE JOB shop", "RESUME JOB shop",
                "DROP JOB shop", "ALTER JOB shop PROPERTIES ('max_interval' = '1')",
                "VERIFY JOB shop REPAIR", "RESYNC JOB shop", "FINISH JOB shop", "CREATE DATABASE d",
                "DROP DATABASE shop", "CREATE INDEX i ON shop.orders (total)", "DROP CATALOG c",
                "CREATE USER bob IDENTIFIED BY 'b'", "ALTER USER root IDENTIFIED BY 'b'",
                "GRANT ADMIN TO ann", "DROP USER ann", "SHOW USERS",
                f"KILL {self.connect(service).thread_id()}",
                f"SELECT * FROM cdc_stream('type' = 'postgres', 'url' = '{source.url}')"]:
            with self.subTest(statement):
                self.assert_refused(service.attempt(statement, *self.as_ann()), "an admin")

    def test_changes_reach_open_connections(self):
        service = self.serve_guarded()
        service.sql(f"{CREATE_ANN}; GRANT ADMIN TO ann")
        ann = self.connect(service, "ann", ANN_PASSWORD)
        ann.query("CREATE DATABASE d")
        service.sql("REVOKE ADMIN FROM ann")
        self.assertRaisesRegex(pymysql.OperationalError, "1227", ann.query, "DROP DATABASE d")
        service.sql(f"DROP USER ann; {CREATE_ANN}")
        self.assertRaisesRegex(pymysql.OperationalError, "dropped", ann.query, "SELECT 1")

    def test_users_outlast_a_kill_and_root_stays_an_admin(self):
        service = self.serve_guarded()
        service.sql(f"""{CREATE_ANN}; CREATE USER 'bob'@'%' IDENTIFIED BY 'old'; GRANT ADMIN TO bob;
                        ALTER USER bob IDENTIFIED BY 'new'; DROP USER ann""")
        login = service.login
        service.kill()
        service = self.serve()
        self.assertEqual(service.sql("SHOW USERS", *login), "bob|YES|YES; root|YES|YES")
        self.connect(service, "bob", "new").query("SELECT 1")
        for user, password in [("bob", "old"), ("ann", ANN_PASSWORD), ("root", "")]:
            self.assertRaisesRegex(pymysql.OperationalError, "1045",
                                   self.connect, service, user, password)
        for statement in ["DROP USER root", "REVOKE ADMIN FROM root"]:
            self.assert_refused(service.attempt(statement, *login), "root cannot")

    def test_stock_clients_log_in_at_first_and_from_the_cache(self):
        self.serve_guarded().stop()
        for client in CLIENTS:
            service = self.serve()
            flags = [] if client == "mariadb" else ["--get-server-public-key"]
            for _ in range(2):
                self.assert_done(self.run_stock(client, service, ROOT_PASSWORD, *flags))
            self.assertIn("1045", self.run_stock(client, service, "guess", *flags).stderr)
            service.stop()

    def test_failed_logins_delay_the_next_on_both_ports(self):
        service = self.serve_guarded()
        for _ in range(3):
            self.assertEqual(service.get("/", "root:guess")[0], 401)
        began = time.monotonic()
        self.connect(service)
        self.assertGreaterEqual(time.monotonic() - began, 1)

    def test_no_secret_is_shown_and_only_the_owner_can_read_one(self):
        service = self.serve_guarded("--log-level", "debug")
        source = new_database(ORDERS.format(3))
        service.create_job(source)
        service.sql(f"""{CREATE_ANN}; CREATE USER twin IDENTIFIED BY "{ANN_PASSWORD}";
                        CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'url' = '{source.url}');
                        WAIT FOR JOB shop""")
        service.get("/", f"{ROOT_PASSWORD}:root")
        shown = [service.attempt(statement).stderr for statement in [
            f"CREATE USER u IDENTIFIED BY {ROOT_PASSWORD}", f"ALTER USER u '{ROOT_PASSWORD}'",
            f"CREATE USER u IDENTIFIED BY 'a' '{ROOT_PASSWORD}'",
            f"CREATE USER u IDENTIFIED BY '{ROOT_PASSWORD}"]]
        shown += [service.get(path, f"root:{ROOT_PASSWORD}")[1]
                  for path in ["/api/jobs", "/api/jobs/shop", "/metrics"]]
        for text in [*shown, service.output()]:
            self.assertNotRegex(text, rf"\A\Z|{PASSWORD}|r00t|wörd")
        files = [path for path in service.data.rglob("*") if path.is_file()]
        for path in files:
            self.assertNotRegex(path.read_bytes(), "r00t|wörd".encode())
        holders = [path for path in files if PASSWORD.encode() in path.read_bytes()]
        self.assertEqual([(path.name, stat.S_IMODE(path.stat().st_mode)) for path in holders],
                         [("edits.log", 0o600)])
        hashes = holders[0].read_bytes().split(b"pbkdf2-sha256$")[1:]
        self.assertEqual(len({text.partition(b'"')[0] for text in hashes}), 3)


class Http(Guarded):
    def test_checks_the_host_until_root_has_a_password_and_then_the_login(self):
        service = self.serve()
        for host, status in [("localhost:1", 200), ("[::1]", 200), ("example.com", 403),
                             ("127.0.0.1.example.com", 403)]:
            self.assertEqual(service.get("/api/jobs", Host=host)[0], status, host)
        service.sql(f"{CREATE_ANN}; ALTER USER root IDENTIFIED BY '{ROOT_PASSWORD}'")
        for path in ["/", "/metrics", "/api/jobs", "/api/caches"]:
            self.assertEqual(service.get(path)[0], 401)
            self.assertEqual(service.get(path, f"ann:{ANN_PASSWORD}", Host="example.com")[0], 200)
        self.assertEqual(service.get("/", "root:")[0], 401)
        for path in ["/healthz", "/readyz"]:
            self.assertEqual(service.get(path, Host="example.com"), (200, "ok\n"))


class Tls(Guarded):
    def setUp(self):
        super().setUp()
        self.certificate, self.key = make_certificate(self.folder)

    def serve_tls(self, *flags):
        return self.serve_guarded("--tls-cert", self.certificate, "--tls-key", self.key, *flags)

    def test_the_sql_port(self):
        service = self.serve_tls("--require-tls")
        verify = [*service.login, "--ssl-mode", "verify-full", "--ssl-ca"]
        self.assertEqual(len(service.sql("SELECT hex(zeroblob(99999))", *verify, self.certificate)),
                         2 * 99999)
        other = make_certificate(self.folder, "other")[0]
        self.assert_refused(service.attempt("SELECT 1", *verify, other), "--ssl-ca")
        self.assert_refused(service.attempt("SELECT 1", *verify, f"{other}.absent"), "--ssl-ca")
        unverified = service.attempt("SELECT 1", *service.login, "--ssl-ca", other)
        self.assert_done(unverified)
        self.assertIn("warning: --ssl-ca has no effect", unverified.stderr)
        self.assert_refused(service.attempt("SELECT 1", *service.login, "--ssl-mode", "disable"),
                            "only TLS")
        for client in CLIENTS:
            self.assert_done(
                self.run_stock(client, service, ROOT_PASSWORD, f"--ssl-ca={self.certificate}"))

    def test_a_client_that_requires_it_never_goes_without(self):
        service = self.serve_guarded()
        self.assert_refused(service.attempt("SELECT 1", *service.login, "--ssl-mode", "require"),
                            "no TLS")

    def test_the_http_port_and_a_renewed_certificate(self):
        service = self.serve_tls()
        self.assertEqual(service.get("/healthz")[0], 400)
        for _ in range(2):
            context = ssl.create_default_context(cafile=self.certificate)
            self.assertEqual(service.get("/api/jobs", f"root:{ROOT_PASSWORD}", context),
                             (200, "[]\n"))
            for new, old in zip(make_certificate(self.folder, "new"), [self.certificate, self.key]):
                shutil.move(new, old)


class Limits(Guarded):
    def test_connections_and_idle_time(self):
        service = self.serve("--max-connections", 1)
        idler = self.connect(service, "root", "")
        idler.query("SET wait_timeout = 60")
        self.assertRaisesRegex(pymysql.OperationalError, "1040", self.connect, service, "root", "")
        idler.query("SET wait_timeout = 1")
        wait_until(lambda: service.attempt("SELECT 1").returncode == 0, "the idler's place")
        self.assertRaises(pymysql.MySQLError, idler.query, "SELECT 1")
