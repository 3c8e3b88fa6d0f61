-- Tables defined as the source's are: a unique index on one partition, and an identity that moves.
--! needs to-postgres
CREATE TABLE p (id int PRIMARY KEY, seat int) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p DEFAULT;
INSERT INTO p VALUES (1, 1), (2, 2);
CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text);
ALTER TABLE t ALTER body SET STORAGE EXTERNAL;
INSERT INTO t (body) VALUES (repeat('x', 9000));
--! replica CREATE TABLE p (id int PRIMARY KEY, seat int) PARTITION BY RANGE (id); CREATE TABLE p1 PARTITION OF p (UNIQUE (seat)) DEFAULT
--! replica CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text)
--! job
--! equal p t
UPDATE p SET seat = 3 - seat;
UPDATE t SET id = DEFAULT;
--! equal p t
