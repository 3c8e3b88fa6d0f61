-- Each missing right is named, and one refusal reports them all.
CREATE TABLE t (id int PRIMARY KEY);
REVOKE REPLICATION SLAVE ON *.* FROM app@'127.0.0.1';
--! refused => REPLICATION SLAVE
REVOKE REPLICATION CLIENT ON *.* FROM app@'127.0.0.1';
--! refused => (?=.*REPLICATION SLAVE)(?=.*(REPLICATION CLIENT|BINLOG MONITOR))
GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO app@'127.0.0.1'; REVOKE SELECT ON *.* FROM app@'127.0.0.1';
--! refused => SELECT
GRANT SELECT ON shop.* TO app@'127.0.0.1'; REVOKE LOCK TABLES ON *.* FROM app@'127.0.0.1';
--! refused => LOCK TABLES
GRANT LOCK TABLES ON shop.* TO app@'127.0.0.1';
--! job
INSERT INTO t VALUES (1);
--! equal
