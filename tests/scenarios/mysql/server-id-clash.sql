-- Two readers with one id would displace each other for ever, so the displaced one stops.
CREATE TABLE t (id int PRIMARY KEY);
--! job server_id=77
--! equal
--! sql CREATE JOB k ON STREAMING FROM MYSQL ({login}, 'server_id' = '77') TO DATABASE other
--! until SELECT Status, ErrorMsg ->> 'reason' FROM jobs() WHERE Name = 'j' => PAUSED\|SERVER_ID_CLASH
--! sql DROP JOB k
INSERT INTO t VALUES (1);
--! sql RESUME JOB j
--! equal
