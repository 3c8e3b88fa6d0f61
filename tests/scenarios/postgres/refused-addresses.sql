-- The host's name has an empty label, so it fails without a question to any name server.
CREATE TABLE t (id int PRIMARY KEY);
--! refused jdbc_url=jdbc:postgresql://no..such.invalid/shop => no\.\.such\.invalid
--! refused jdbc_url=nonsense => (?i)url
--! refused user=stranger => stranger
--! refused schema=absent => absent
--! stop_source
--! fails CREATE JOB j ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target} => 127\.0\.0\.1
--! sql SELECT count(*) FROM jobs() => 0
