#!/usr/bin/env bash
# Copies a PostgreSQL shop that is being written to, kills Millrace half-way, and compares the result.
# With --keep, everything then stays up until Ctrl-C.
set -euo pipefail
# shellcheck source=examples/tour.sh
source "$(dirname "$0")/tour.sh"

shop() { "$bin/psql" -XqAt -v ON_ERROR_STOP=1 "$url" "$@"; }

start_source() {
  start_postgres source REPLICATION
  server=$postgres url=$postgres_url
  shop -f examples/shop.sql
}

start_shoppers() {
  "$bin/pgbench" --no-vacuum --rate=100 --time=1000000 --file=- "$url" \
    <<<'CALL place_order()' &>"$work/shoppers.log" &
  shoppers=$!
}

shop_is_quiet() {
  [[ $(shop -c "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'") == 0 ]]
}

install_source() { install_postgres; }
stop_source() { end QUIT "$server"; }
source_rows() { shop -c "SELECT * FROM $1"; }
source_prompt() { echo "psql $url"; }

tour PostgreSQL POSTGRES
