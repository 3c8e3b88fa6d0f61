-- Names with capitals, keywords, commas, quotes and letters beyond ASCII.
--! also to-postgres to-iceberg
CREATE TABLE "Order, ""Lines""" ("select" text PRIMARY KEY, "a b" int, "it's" text, "größe" int, rowid int);
INSERT INTO "Order, ""Lines""" SELECT g, g, 'x', g, 0 FROM generate_series(1, 20) g;
--! job 'include_tables=public."Order, ""Lines"""' snapshot_split_size=3
--! equal
UPDATE "Order, ""Lines""" SET "select" = "select" || '!', "größe" = 0 WHERE "a b" < 5;
--! equal
--! sql SELECT count(*) FROM {target}.`Order, "Lines"` WHERE `größe` = 0 => 4
