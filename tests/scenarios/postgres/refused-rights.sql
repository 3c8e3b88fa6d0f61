-- Each missing right is named, and one refusal reports them all.
CREATE TABLE good (id int PRIMARY KEY);
CREATE TABLE unreadable (id int PRIMARY KEY);
REVOKE SELECT ON unreadable FROM app;
CREATE TABLE filtered (id int PRIMARY KEY);
ALTER TABLE filtered ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
--! refused include_tables=unreadable => GRANT SELECT.*unreadable
--! refused include_tables=filtered => (?i)(?=.*filtered)(?=.*row.level security)
--! admin ALTER ROLE app NOREPLICATION
--! refused include_tables=good => REPLICATION
--! refused include_tables=good,unreadable,filtered,absent => (?=.*REPLICATION)(?=.*unreadable)(?=.*filtered)(?=.*absent)
