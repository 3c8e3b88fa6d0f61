-- The source keeps no log.
--! options --skip-log-bin
CREATE TABLE t (id int PRIMARY KEY);
--! refused => log.bin
