-- A destination that goes away pauses the job, which resumes by itself. A restored one stops it.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! cut_replica
INSERT INTO t VALUES (1);
--! equal
--! crash_replica
INSERT INTO t VALUES (2);
--! until SELECT Health, ErrorMsg ->> 'reason' FROM jobs() => RETRYING\|DESTINATION_UNREACHABLE
--! start_replica
--! replica_until SELECT count(*) FROM t => 2
--! back_up_replica
INSERT INTO t VALUES (3);
--! equal
--! restore_replica
--! replica_admin SELECT count(*) FROM t => 2
--! fails FINISH JOB j => restored.*RESYNC JOB
--! sql RESYNC JOB j
--! equal
