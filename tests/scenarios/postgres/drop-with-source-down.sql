-- DROP will not abandon a slot unless forced, and then says how to remove it.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! remember slot SELECT slot_name FROM pg_replication_slots
--! stop_source
--! fails DROP JOB j => FORCE
--! sql SELECT Name FROM jobs() => j
--! sql DROP JOB j FORCE => (?=.*pg_drop_replication_slot.*'{slot}')(?=.*DROP PUBLICATION).*
--! sql SELECT count(*) FROM jobs() => 0
