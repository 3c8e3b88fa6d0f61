from tests.program.servers import new_database

from .case import NOTES, LakeCase, moment_between_commits
from .paimon import DELETE, INSERT, PaimonTable

FIELDS = [(0, "id", "BIGINT"), (1, "name", "STRING")]
ALL = "SELECT * FROM lake.d.t ORDER BY 1, 2"


class Paimon(LakeCase):
    CATALOG = {"type": "paimon"}

    def make(self, fields=FIELDS, **more):
        return PaimonTable(self.root / "d.db/t", fields, **more)

    def test_an_append_table_with_partitions(self):
        table = self.make(partition=["name"])
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t"), "0")
        gone = table.file([(9, "a")])
        table.commit(table.file([(1, "a"), (1, "a")]), table.file([(2, "b")]), gone)
        table.commit(removed=[gone])
        self.assertEqual(self.sql("SHOW TABLES FROM lake.d"), "t")
        self.assertEqual(self.fresh(ALL), "1|a; 1|a; 2|b")
        self.assertEqual(self.estimate("t"), "3|EXACT")
        next(table.folder.glob("name=b/*/*")).unlink()
        self.assertEqual(self.sql("SELECT sum(id) FROM lake.d.t WHERE name = 'a'"), "2")

    def test_keys_are_merged_on_read(self):
        table = self.make(key=["id"])
        table.commit(table.file([(1, "a"), (2, "b"), (3, "c")], level=5))
        table.commit(table.file([(1, "x"), (2, "y")], [INSERT, DELETE]))
        table.commit(table.file([(1, "z"), (4, "z")]))
        self.assertEqual(self.sql(ALL), "1|z; 3|c; 4|z")
        self.assertEqual(self.sql("SELECT count(*) FROM lake.d.t WHERE name = 'a'"), "0")
        self.assertEqual(self.estimate("t"), "7|LOW")

    def test_deletion_vectors(self):
        table = self.make(key=["id"], **{"deletion-vectors.enabled": "true"})
        old = table.file([(1, "a"), (2, "b"), (3, "c")], level=5)
        table.commit(old)
        table.mark_deleted(old, [0, 2])
        table.commit(table.file([(1, "x")], level=4))
        self.assertEqual(self.sql(ALL), "1|x; 2|b")
        self.assertEqual(self.estimate("t"), "2|EXACT")
        self.assert_named_when_damaged([*table.folder.glob("index/*"),
                                        *table.folder.glob("manifest/index*")], ALL)

    def test_columns_are_matched_by_id(self):
        table = self.make([(0, "id", "INT"), (1, "name", "STRING"), (2, "gone", "STRING")])
        table.commit(table.file([(1, "a", "old")]))
        table.evolve([(0, "id", "BIGINT"), (1, "title", "STRING"), (3, "gone", "STRING")])
        table.commit(table.file([(2**40, "b", "new")]))
        self.assertEqual(self.sql("SELECT id, title, gone FROM lake.d.t ORDER BY 1"),
                         f"1|a|NULL; {2**40}|b|new")
        self.assertEqual(self.sql("SELECT name, gone FROM lake.d.t FOR VERSION AS OF 1"), "a|old")

    def test_time_travel_tags_and_branches(self):
        table = self.make()
        first = table.commit(table.file([(1, "a")])).read_bytes()
        between = moment_between_commits()
        second = table.commit(table.file([(2, "b")])).read_bytes()
        table.commit(table.file([(4, "c")]))
        table.put("snapshot/LATEST", b"1")
        table.put("tag/tag-v1", first)
        table.put("branch/branch-b/schema/schema-0",
                  (table.folder / "schema/schema-0").read_bytes())
        table.put("branch/branch-b/snapshot/snapshot-1", first)
        for version, total in [("", 7), (" FOR VERSION AS OF 2", 3), ("@tag(v1)", 1),
                               (f" FOR TIME AS OF '{between}'", 1), ("@branch(b)", 1)]:
            self.assertEqual(self.sql(f"SELECT sum(id) FROM lake.d.t{version}"), str(total))
        table.put("branch/branch-b/snapshot/snapshot-2", second)
        self.assertEqual(self.sql("SELECT sum(id) FROM lake.d.t@branch(b)"), "3")
        for version in ["@tag(none)", "@branch(none)", " FOR VERSION AS OF 9"]:
            self.assert_error(f"SELECT * FROM lake.d.t{version}", "has no")

    def test_a_missing_or_damaged_file_is_named(self):
        table = self.make()
        table.commit(table.file([(1, "a")]))
        self.assert_named_when_damaged([*table.folder.glob("manifest/*"),
                                        *table.folder.glob("bucket-0/*")], ALL)

    def test_what_cannot_be_read_is_named(self):
        table = self.make(key=["id"], merge_engine="aggregation")
        first = table.file([(1, "a")])
        table.commit(first)
        self.assert_error(ALL, "merge engine aggregation")
        table.commit(table.file([(1, "a")], level=5, ending="orc"), removed=[first])
        self.assert_error(f"REFRESH CATALOG lake; {ALL}", "ORC")

    def test_it_is_no_destination(self):
        source = new_database(NOTES.format(1))
        self.assert_error(f"""CREATE JOB j ON STREAMING FROM POSTGRES
                              ('url' = '{source.url}') TO DATABASE lake.d""",
                          "only be read")
