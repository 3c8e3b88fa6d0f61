"""Warehouses in S3, with and without a REST catalog."""

import concurrent.futures
import itertools
import json
import os
import threading
import time
import urllib.parse

from pyarrow.fs import FileSelector
from pyiceberg.table import StaticTable

from bench.processes import wait_until
from tests.program.running import ask_file
from tests.program.servers import new_database

from .case import NOTES, LakeCase, rows_of
from .servers import KEY, SECRET, Proxy, Request, exchange, seaweed

numbers = itertools.count(1)


class RemoteCase(LakeCase):
    def setUp(self):
        super().setUp()
        self.s3, self.rest = Proxy(self, seaweed().s3_port), Proxy(self, seaweed().rest_port)
        self.space = f"space{next(numbers)}"
        self.login = {"s3.access_key": KEY, "s3.secret_key": SECRET}

    def connect(self, name="far", **more):
        self.create_catalog(name, {"type": "iceberg", "s3.endpoint": self.s3.url,
                                   **self.address(), **self.login, **more})

    def follow(self, **properties):
        self.connect()
        self.source = new_database(NOTES.format(100))
        self.start_job(self.source, f"far.{self.space}", **properties)
        self.wait()

    def wanted(self):
        return self.source.sql("SELECT * FROM notes ORDER BY id")

    def found(self):
        return rows_of(StaticTable.from_metadata(self.metadata_location(), {
            "s3.endpoint": f"http://127.0.0.1:{seaweed().s3_port}", "s3.region": "us-east-1",
            "s3.access-key-id": KEY, "s3.secret-access-key": SECRET}))

    def assert_equal_copy(self):
        self.wait()
        self.assertEqual(self.found(), self.wanted())
        self.assertEqual(self.sql(f"SELECT * FROM far.{self.space}.notes ORDER BY id"),
                         self.wanted().replace("\n", "; "))

    def write(self, step):
        self.source.sql(f"""UPDATE notes SET body = 'step {step}' WHERE id % 10 = {step % 10};
                            DELETE FROM notes WHERE id = {step};
                            INSERT INTO notes VALUES ({1000 + step}, 'new')""")

    def intercept(self, handle):
        self.s3.handle = self.rest.handle = handle


class EitherCatalog:
    def test_a_copy_through_changes(self):
        self.follow()
        self.write(1)
        self.assert_equal_copy()
        self.source.sql("ALTER TABLE notes ADD n int DEFAULT 7; ALTER TABLE notes RENAME body TO b")
        self.assert_equal_copy()
        self.sql("RESYNC JOB j")
        self.assert_equal_copy()
        self.assertRegex(self.sql("VERIFY JOB j"), r"^notes\|OK")
        self.assertEqual(self.sql(f"SHOW TABLES FROM far.{self.space}"), "notes")
        self.sql("DROP JOB j")
        self.assertEqual(self.found(), self.wanted())

    def test_throttling_and_hang_ups_are_borne(self):
        faults = itertools.cycle([(503, b"<Code>SlowDown</Code>"), True, True, True, None, True,
                                  True, True, (429, b""), True, True, True])
        self.intercept(lambda request: request.forward() if (fault := next(faults)) is True
                       else fault)
        self.follow()
        self.write(1)
        self.assert_equal_copy()

    def test_a_write_whose_answer_is_lost_counts_once(self):
        seen = set()

        def lose_first_answer(request):
            response, identity = request.forward(), (request.path, request.body)
            if request.command == "GET" or identity in seen:
                return response
            seen.add(identity)
            return 500, b""

        self.intercept(lose_first_answer)
        self.follow()
        for step in range(1, 3):
            self.write(step)
            self.assert_equal_copy()

    def test_a_kill_after_any_write_of_a_commit_leaves_a_valid_table(self):
        self.follow()
        for step in itertools.count(1):
            before, writes, killed = self.wanted(), itertools.count(1), threading.Event()

            def kill_in_time(request):
                response = request.forward()
                if request.command != "GET" and next(writes) == step:
                    killed.set()
                    self.service.kill()
                return response

            self.intercept(kill_in_time)
            self.write(step)
            self.service.attempt("WAIT FOR JOB j TIMEOUT 60")
            self.intercept(Request.forward)
            self.assertIn(self.found(), [before, self.wanted()])
            self.restart()
            self.assert_equal_copy()
            if not killed.is_set():
                break
        self.assertGreater(step, 5)

    def test_an_outage_pauses_the_job_and_fails_queries(self):
        self.follow()
        self.intercept(lambda _: (500, b"<Code>InternalError</Code>"))
        self.write(1)
        self.assert_error(f"SELECT * FROM far.{self.space}.notes", "500")
        self.service.attempt("WAIT FOR JOB j TIMEOUT 5")
        self.intercept(Request.forward)
        self.assert_equal_copy()


class Hadoop(EitherCatalog, RemoteCase):
    def address(self):
        return {"iceberg.catalog.type": "hadoop", "warehouse": f"s3://lake/{self.space}"}

    def metadata_location(self):
        files = seaweed().files().get_file_info(
            FileSelector(f"lake/{self.space}/{self.space}/notes/metadata"))
        versions = [file.path for file in files if file.path.endswith(".metadata.json")]
        return "s3://" + max(versions, key=lambda path: (len(path), path))

    def test_a_store_that_hangs_holds_up_neither_a_pause_nor_a_stop(self):
        self.follow(max_interval=3600)
        self.write(1)
        staging = next(self.service.data.glob("staging/*/staging.sqlite"))
        wait_until(lambda: ask_file(staging, "SELECT count(*) FROM pending") != "0", "the rows")
        asked, over = threading.Event(), threading.Event()
        self.addCleanup(over.set)

        def hang(_):
            asked.set()
            over.wait()

        self.intercept(hang)
        began = time.monotonic()
        self.sql("PAUSE JOB j")
        self.assertLess(time.monotonic() - began, 5)
        self.assertTrue(asked.wait(10))
        began = time.monotonic()
        self.assertEqual(self.service.stop(), 0)
        self.assertLess(time.monotonic() - began, 5)
        self.intercept(Request.forward)
        self.restart()
        self.sql("RESUME JOB j")
        self.assert_equal_copy()

    def test_a_listing_of_many_pages(self):
        files, names = seaweed().files(), [f"a&b {n:04}" for n in range(1100)]
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: files.open_output_stream(
                f"lake/{self.space}/{name}/x").close(), names))
        self.connect()
        self.assertEqual(self.sql("SHOW DATABASES FROM far"), "; ".join(names))

    def test_credentials_may_come_from_the_environment(self):
        self.service = self.serve(data="other", env={
            **os.environ, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET})
        self.login = {}
        self.follow()
        self.assert_equal_copy()

    def test_a_wrong_secret_is_reported_and_not_shown(self):
        with self.assertRaisesRegex(AssertionError, "was not created.*credentials") as refusal:
            self.connect(**{"s3.secret_key": "wr0ng-" + SECRET})
        self.connect()
        self.assertNotIn(SECRET, self.sql("SHOW CREATE CATALOG far") + self.service.output()
                         + str(refusal.exception))

    def test_a_missing_bucket_is_no_empty_one(self):
        with self.assertRaisesRegex(AssertionError, "was not created.*NoSuchBucket"):
            self.connect(warehouse="s3://no-such-bucket/x")


class Rest(EitherCatalog, RemoteCase):
    def address(self):
        return {"iceberg.catalog.type": "rest", "iceberg.rest.uri": self.rest.url}

    def metadata_location(self):
        _, body = exchange(seaweed().rest_port, "GET", f"/v1/namespaces/{self.space}/tables/notes")
        return json.loads(body)["metadata-location"]

    def test_pages_and_tokens_that_expire(self):
        """SeaweedFS has neither, so the proxy answers by itself."""
        tokens = []

        def answer(request):
            url = urllib.parse.urlsplit(request.path)
            if url.path == "/v1/oauth/tokens":
                form = urllib.parse.parse_qs(request.body.decode())
                if (form["client_id"], form["client_secret"]) != (["me"], ["a&b"]):
                    return 401, b"{}"
                tokens.append(f"token{len(tokens)}")
                return 200, json.dumps({"access_token": tokens[-1]}).encode()
            if request.headers["Authorization"] != f"Bearer {tokens[-1]}":
                return 401, b"{}"
            tokens.append("that one has expired")
            page = {("/v1/config", ""): {"overrides": {"prefix": "p"}},
                    ("/v1/p/namespaces", ""): {"namespaces": [["a"]], "next-page-token": "2"},
                    ("/v1/p/namespaces", "pageToken=2"): {"namespaces": [], "next-page-token": "3"},
                    ("/v1/p/namespaces", "pageToken=3"): {"namespaces": [["b"]]}}
            return 200, json.dumps(page[url.path, url.query]).encode()

        self.rest.handle = answer
        self.connect(**{"iceberg.rest.oauth2.credential": "me:a&b"})
        self.assertEqual(self.sql("SHOW DATABASES FROM far"), "a; b")
        with self.assertRaisesRegex(AssertionError, "was not created.*log in"):
            self.connect("wrong", **{"iceberg.rest.oauth2.credential": "me:other"})

    def test_a_token_that_the_server_repeats_is_not_shown(self):
        self.rest.handle = lambda request: (401, json.dumps(
            {"error": {"message": f"{request.headers['Authorization']} is stale"}}).encode())
        with self.assertRaisesRegex(AssertionError, r"Bearer \*\*\* is stale"):
            self.connect(**{"iceberg.rest.oauth2.token": "hush"})

    def test_a_server_cannot_point_at_local_files(self):
        self.follow()

        def misdirect(request):
            status, body = request.forward()
            return status, body.replace(b"s3://", f"file://{self.folder}/".encode())

        self.rest.handle = misdirect
        self.assert_error(f"REFRESH CATALOG far; SELECT * FROM far.{self.space}.notes", "not in S3")
