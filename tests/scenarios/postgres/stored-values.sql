-- What other programs find in the file, and what the service prints.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, b bool, small numeric(8,2), big numeric(30,2), f float8, ts timestamp, by bytea, tx text);
INSERT INTO t VALUES (1, true, 1.5, 1234567890123456789012.01, 0.1, '2024-03-09 21:00:00.5', 'a', '007'), (2, false, 2, 0.01, 'NaN', NULL, '', '1e3');
--! job
--! equal
--! replica SELECT typeof(b), typeof(small), typeof(big), typeof(f), ts, typeof(by), typeof(tx) FROM t WHERE id = 1 => integer\|real\|text\|real\|2024-03-09 21:00:00\.5\|blob\|text
--! replica SELECT f, typeof(by), tx FROM t WHERE id = 2 => NaN\|blob\|1e3
--! sql SELECT small FROM replica.t ORDER BY id => 1\.50; 2\.00
--! sql SELECT decimal_sum(big) FROM replica.t => 1234567890123456789012\.02
--! sql SELECT Note FROM job_tables() => .*big.*
--! sql USE replica ;; DESC t => id\|(?!.*_millrace).*; tx\|.*
