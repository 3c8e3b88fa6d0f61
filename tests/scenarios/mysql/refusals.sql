-- Each refusal names what to change.
CREATE TABLE t (id int PRIMARY KEY);
--! remember id SELECT @@server_id
--! refused server_id={id} => server_id
--! refused server_id=some => server_id
--! refused password=wrong => (?i)password
--! refused include_tables=t,absent => absent
--! refused slot_name=s => slot_name
SET GLOBAL binlog_format = 'MIXED';
--! refused => binlog_format.*ROW
SET GLOBAL binlog_format = 'STATEMENT';
--! refused include_tables=t,absent => (?=.*binlog_format.*ROW)(?=.*absent)
SET GLOBAL binlog_format = 'ROW';
--! job server_id=100-110
--! equal
