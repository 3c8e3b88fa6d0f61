-- A key column that may take two keys for one is warned of, unless the source's does so too.
--! needs to-postgres
CREATE TABLE same (k char(4) PRIMARY KEY);
CREATE TABLE t (k varchar(4) PRIMARY KEY);
--! replica CREATE TABLE same (k char(4) PRIMARY KEY); CREATE TABLE t (k char(4) PRIMARY KEY)
--! sql CREATE JOB j ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target} ;; SHOW WARNINGS => (?!.*public.same).*key column k of the destination's table public.t is character\(4\).*
