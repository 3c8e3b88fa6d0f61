CREATE TABLE a (id int PRIMARY KEY);
CREATE TABLE b (id int PRIMARY KEY);
--! job include_tables=a
--! ignore b
--! equal
--! connection 2
BEGIN; INSERT INTO b VALUES (1);
--! sql ALTER JOB j FROM POSTGRES ("include_tables" = "a, b") TO DATABASE replica
--! sleep 2
INSERT INTO b VALUES (2); COMMIT;
INSERT INTO b VALUES (3);
--! ignore
--! equal
