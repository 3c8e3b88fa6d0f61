"""The dry run, the metrics, the JSON routes and the log."""

import json
import os
import re
import urllib.parse
from pathlib import Path

from bench.processes import wait_until

from .running import Case, run
from .servers import ORDERS, left_on, mariadb, new_database, postgres

PROMTOOL = os.environ["MILLRACE_PROMTOOL"]
ALERTS = Path(__file__).parents[2] / "packaging/alerts.yml"


def lose_publication(service, source, job):
    source.sql(f"""DROP PUBLICATION {source.sql('SELECT pubname FROM pg_publication')};
                   UPDATE orders SET total = 0""")
    wait_until(lambda: service.sql(f"SELECT Health FROM jobs() WHERE Name = '{job}'")
               == "NEEDS_ACTION", "the job to stop")


class Explain(Case):
    def explain(self, source):
        service = self.serve()
        done = service.attempt(f"EXPLAIN CREATE JOB j ON STREAMING FROM {source} TO DATABASE d",
                               "--format", "json")
        self.assert_done(done)
        self.assertEqual(service.sql("SELECT count(*) FROM jobs()"), "0")
        self.assertEqual(os.listdir(service.data / "databases"), [])
        service.stop()
        return json.loads(done.stdout)

    def test_lists_tables_and_retention_and_makes_nothing(self):
        source = new_database(ORDERS.format(3000))
        table, warning = self.explain(f"POSTGRES ('url' = '{source.url}',)")
        self.assertGreater(table.pop("BytesEstimated"), 3000 * 8)
        self.assertEqual(table, {
            "Kind": "TABLE", "SourceSchema": "public", "SourceTable": "orders",
            "TargetTable": "orders", "RowsEstimated": 3000, "KeyColumns": "id",
            "Columns": "id integer, total numeric(8,2)", "Note": ""})
        self.assertRegex(f"{warning['Kind']} {warning['Note']}", "WARNING max_slot_wal_keep_size")
        self.assertEqual(left_on(source), "0|0")

    def test_lists_the_missing_rights_on_postgres(self):
        source = new_database(ORDERS.format(3))
        postgres().sql("CREATE ROLE weak LOGIN")
        rows = self.explain(f"POSTGRES ('url' = '{source.url}', 'user' = 'weak')")
        problems = " ".join(row["Note"] for row in rows if row["Kind"] == "PROBLEM")
        for remedy in ["ALTER ROLE .*weak.* REPLICATION", "GRANT CREATE ON DATABASE",
                       "GRANT (SELECT|.*app)"]:
            self.assertRegex(problems, remedy)

    def test_lists_the_missing_rights_and_short_retention_on_mariadb(self):
        mariadb().sql("""CREATE TABLE seen (id int PRIMARY KEY); CREATE USER weak@'127.0.0.1';
                         GRANT SELECT ON bench.* TO weak@'127.0.0.1';
                         SET GLOBAL binlog_expire_logs_seconds = 3600""")
        rows = self.explain(f"MYSQL ('url' = '{mariadb().url}', 'user' = 'weak')")
        text = "\n".join(f"{row['Kind']} {row['SourceTable']} {row['Note']}" for row in rows)
        for line in ["TABLE seen", "WARNING .*only 3600 s", "PROBLEM .*GRANT REPLICATION"]:
            self.assertRegex(text, line)


class Watching(Case):
    def test_metrics(self):
        service = self.serve()
        source, failing = new_database(ORDERS.format(300)), new_database(ORDERS.format(1))
        service.create_job(source, 'a"b\\c')
        service.create_job(failing)
        service.sql(f"""CREATE CATALOG c PROPERTIES ('type' = 'jdbc', 'url' = '{source.url}');
                        SELECT * FROM c.public.orders; WAIT FOR JOB `a"b\\c`; WAIT FOR JOB shop""")
        lose_publication(service, failing, "shop")
        wait_until(lambda: "source_retained_bytes{" in service.get("/metrics")[1], "a probe")
        text = service.get("/metrics")[1]
        self.assert_done(run("check", "metrics", program=PROMTOOL, input=text))
        odd = r'job_name="a\"b\\c"'
        for line in [f"millrace_job_health{{{odd}}} 0", f"millrace_rows_total{{{odd}}} 300",
                     f'millrace_tables{{{odd},state="LIVE"}} 1',
                     f'millrace_tables{{{odd},state="SKIPPED"}} 0',
                     'millrace_job_health{job_name="shop"} 3',
                     'millrace_job_error{job_name="shop",reason="PUBLICATION_CHANGED"} 1',
                     'millrace_cache_misses_total{catalog="c",entry="schema"} 1']:
            self.assertIn(line, text.splitlines())
        self.assertEqual(service.get("/readyz")[0], 200)

        self.assert_done(run("check", "rules", ALERTS, program=PROMTOOL))
        names = set(re.findall(r"# TYPE (\w+)", text))
        self.assertLessEqual(set(re.findall(r"millrace_\w+", ALERTS.read_text())), names)
        manual = (ALERTS.parents[1] / "docs/monitoring.md").read_text()
        self.assertEqual(set(re.findall(r"`((?:millrace|process)_\w+)", manual)), names)

    def test_json_routes(self):
        service = self.serve()
        name = "é /?%"
        service.create_job(new_database(ORDERS.format(3) + "CREATE TABLE b (id int PRIMARY KEY)"),
                           "shop" + name)
        service.sql(f"WAIT FOR JOB `shop{name}`")
        (job,) = service.json("/api/jobs")
        columns = service.attempt("SELECT * FROM jobs()").stdout.splitlines()[0].split("\t")
        self.assertEqual(list(job), [*columns, "TableCounts", "RowsCopied", "RowsEstimated"])
        self.assertEqual((job["Health"], job["ErrorMsg"], job["TableCounts"], job["RowsCopied"]),
                         ("OK", None, {"LIVE": 2}, 3))
        path = urllib.parse.quote("shop" + name, safe="")
        for query, tables in [("", ["b", "orders"]), ("?limit=1", ["b"]),
                              ("?match=ORD", ["orders"])]:
            one = service.json(f"/api/jobs/{path}{query}")
            self.assertEqual([table["SourceTable"] for table in one["Tables"]], tables)
        self.assertEqual(sum(task["LoadStatistic"]["scannedRows"] for task in one["Tasks"]), 3)
        self.assertEqual(service.get(f"/api/jobs/{path}?limit=few")[0], 400)
        self.assertEqual(service.get("/api/jobs/absent")[0], 404)
        wait_until(lambda: [sample["Rows"] for sample in service.json(f"/api/history/{path}")][-1:]
                   == [3], "a sample")

    def test_the_log_says_what_a_job_did_and_why_it_stopped(self):
        service = self.serve("--log-format", "json")
        source = new_database(ORDERS.format(3))
        service.create_job(source)
        service.sql("WAIT FOR JOB shop")
        source.sql("ALTER TABLE orders ADD note text")
        service.sql("WAIT FOR JOB shop; VERIFY JOB shop")
        lose_publication(service, source, "shop")
        service.stop()
        lines = [json.loads(line) for line in service.output().splitlines()]
        story = "\n".join(line["message"] for line in lines if line.get("job") == "shop")
        self.assertRegex(story, "(?s)created.*orders as LIVE.*change.*verified.*RESYNC JOB")
        self.assertEqual([line["reason"] for line in lines if line["level"] == "error"],
                         ["PUBLICATION_CHANGED"])
