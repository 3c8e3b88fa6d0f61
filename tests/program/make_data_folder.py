"""Writes an archive of a small data folder, as a crash leaves it, for later builds to open.

    MILLRACE=build/millrace /usr/bin/python3 -B -m tests.program.make_data_folder ARCHIVE
"""

import sys
import tarfile

from bench.postgres import Postgres
from bench.processes import wait_until

from .running import Service
from .servers import ORDERS, new_folder, new_postgres

TABLES = ORDERS.format(300) + r"""
    CREATE TABLE kinds (name text PRIMARY KEY, flag boolean, price numeric(30, 2), ratio float8,
                        seen timestamptz, raw bytea, doc jsonb);
    INSERT INTO kinds VALUES ('é', true, 12345678901234567890.5, 0.1, '2024-03-09 21:00:00.5Z',
                              '\x00ff', '{"a": 1}');
    CREATE TABLE notes (note text);
    ALTER TABLE notes REPLICA IDENTITY FULL;
    INSERT INTO notes VALUES ('twice'), ('twice'), (NULL);
    ANALYZE"""


def fill(service, source, server):
    service.create_job(source, properties=", 'snapshot_split_size' = '100'")
    orders = ", 'include_tables' = 'orders'"
    service.create_job(source, "once", orders + ", 'offset' = 'snapshot'")
    service.sql(f"""
        WAIT FOR JOB shop; WAIT FOR JOB once; CREATE INDEX by_total ON shop.orders (total);
        CREATE JOB large ON STREAMING DO INSERT INTO shop.large SELECT id, total FROM
          cdc_stream('type' = 'postgres', 'url' = '{source.url}', 'table' = 'orders')
          WHERE total > 290;
        CREATE CATALOG source PROPERTIES ('type' = 'jdbc', 'url' = '{source.url}')""")
    server.sql("DELETE FROM orders WHERE id = 1; ALTER TABLE kinds ADD added int DEFAULT 7")
    service.create_job(source, "loading", orders + """, 'snapshot_split_size' = '10',
                                                        'snapshot_max_rows_per_second' = '10'""")
    wait_until(lambda: service.sql("SELECT RowsCopied > 0 FROM job_tables() "
                                   "WHERE JobName = 'loading'") == "1", "a chunk")
    service.sql("""
        PAUSE JOB loading; WAIT FOR JOB shop; PAUSE JOB shop; WAIT FOR JOB large; PAUSE JOB large;
        CREATE USER ann IDENTIFIED BY 'ann-word'; ALTER USER root IDENTIFIED BY 'root-word'""")


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main(path):
    # A paused job still asks its source for the lag. At a socket that is gone, it reaches nobody.
    sockets = new_folder()
    sockets.chmod(0o777)
    server = new_postgres(f"unix_socket_directories={sockets}")
    server.sql(TABLES)
    source = Postgres(server.url.replace("127.0.0.1", str(sockets).replace("/", "%2F")))
    service = Service(new_folder() / "data")
    try:
        fill(service, source, server)
    finally:
        service.kill()
    with tarfile.open(path, "w:gz") as archive:
        archive.add(service.data, "data", filter=anonymous)


if __name__ == "__main__":
    main(sys.argv[1])
