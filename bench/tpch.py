"""Tables with the columns, sizes and spread of TPC-H's, made in PostgreSQL. The text is filler."""

from .lab import Lab


def spread(salt: int, count: int, of: str = "n") -> str:
    """A number below `count` that looks random, and is the same in every run."""
    return f"(hashint4({of} * 16 + {salt}) & 2147483647) % {count}"


def one_of(salt: int, *words: str) -> str:
    return f"(ARRAY{list(words)})[1 + {spread(salt, len(words))}]"


def filler(length: int) -> str:
    return f"rpad(n::text, {length}, ' slyly final')"


def create_tables(lab: Lab) -> None:
    suppliers, customers, orders = lab.scaled(10_000), lab.scaled(150_000), lab.scaled(1_500_000)
    ordered = f"date '1992-01-01' + {spread(1, 2406, 'o')}"
    lab.source.load(f"""
        CREATE TABLE region AS SELECT n - 1 AS r_regionkey,
            (ARRAY['AFRICA', 'AMERICA', 'ASIA', 'EUROPE', 'MIDDLE EAST'])[n] AS r_name,
            {filler(70)} AS r_comment
          FROM generate_series(1, 5) n;
        CREATE TABLE nation AS SELECT n AS n_nationkey, 'NATION ' || n AS n_name,
            n % 5 AS n_regionkey, {filler(70)} AS n_comment
          FROM generate_series(0, 24) n;
        CREATE TABLE supplier AS SELECT n AS s_suppkey, {filler(18)} AS s_name,
            {filler(25)} AS s_address, {spread(2, 25)} AS s_nationkey, {filler(15)} AS s_phone,
            ({spread(3, 999_999)} * 0.01)::numeric(15, 2) AS s_acctbal, {filler(62)} AS s_comment
          FROM generate_series(1, {suppliers}) n;
        CREATE TABLE customer AS SELECT n AS c_custkey, {filler(18)} AS c_name,
            {filler(25)} AS c_address, {spread(4, 25)} AS c_nationkey, {filler(15)} AS c_phone,
            ({spread(5, 999_999)} * 0.01)::numeric(15, 2) AS c_acctbal,
            {one_of(6, "AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY")}
              AS c_mktsegment,
            {filler(72)} AS c_comment
          FROM generate_series(1, {customers}) n;
        CREATE TABLE orders AS SELECT o AS o_orderkey, 1 + {spread(7, customers)} AS o_custkey,
            {one_of(8, "F", "O")} AS o_orderstatus,
            ({spread(9, 50_000_000)} * 0.01)::numeric(15, 2) AS o_totalprice,
            {ordered} AS o_orderdate,
            {one_of(10, "1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW")}
              AS o_orderpriority,
            {filler(15)} AS o_clerk, 0 AS o_shippriority, {filler(48)} AS o_comment
          FROM generate_series(1, {orders}) AS keys(o), LATERAL (SELECT o) AS seeds(n);
        CREATE TABLE lineitem AS SELECT o AS l_orderkey,
            1 + {spread(2, 20 * suppliers)} AS l_partkey, 1 + {spread(3, suppliers)} AS l_suppkey,
            line AS l_linenumber, (1 + {spread(4, 50)})::numeric(15, 2) AS l_quantity,
            ({spread(5, 10_000_000)} * 0.01)::numeric(15, 2) AS l_extendedprice,
            ({spread(6, 11)} * 0.01)::numeric(15, 2) AS l_discount,
            ({spread(11, 9)} * 0.01)::numeric(15, 2) AS l_tax,
            {one_of(12, "A", "N", "R")} AS l_returnflag, {one_of(13, "F", "O")} AS l_linestatus,
            {ordered} + 1 + {spread(14, 121)} AS l_shipdate,
            {ordered} + 30 + {spread(15, 61)} AS l_commitdate,
            {ordered} + 16 + {spread(14, 121)} AS l_receiptdate, {filler(12)} AS l_shipinstruct,
            {one_of(10, "AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK")} AS l_shipmode,
            {filler(26)} AS l_comment
          FROM generate_series(1, {orders}) AS keys(o),
            generate_series(1, 1 + {spread(0, 7, 'o')}) line,
            LATERAL (SELECT o * 8 + line) AS seeds(n);
        ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
        ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
        ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
        ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
        ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
        ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber)""")
