-- The targets follow a column that is replaced, and columns that outgrow their types.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, price decimal(10,2), code int, v int);
INSERT INTO t VALUES (1, 1.5, 1, 1);
--! sql CREATE DATABASE replica ;; CREATE TABLE replica.feed (price decimal(10,2), code int NOT NULL, origin varchar(5) DEFAULT 'shop')
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.made SELECT id, price, code, v FROM cdc_stream({stream}, 'table' = 't')
--! sql CREATE JOB k ON STREAMING DO INSERT INTO replica.feed (price, code) SELECT price, code FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB k TIMEOUT 60 ;; CREATE INDEX by_code ON replica.made (code)
ALTER TABLE t DROP v, ADD v int DEFAULT 7;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM made => 7
ALTER TABLE t MODIFY price decimal(30,2);
UPDATE t SET price = 123456789012345678.91;
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB k TIMEOUT 60
--! replica SELECT price FROM made => 123456789012345678\.91
ALTER TABLE t MODIFY code varchar(9);
UPDATE t SET code = '007';
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB k TIMEOUT 60
--! replica SELECT id, code FROM made INDEXED BY by_code WHERE code = '007' => 1\|007
--! replica SELECT * FROM feed ORDER BY rowid => 1\.5\|1\|shop; 123456789012345678\.91\|1\|shop; .*\|007\|shop
