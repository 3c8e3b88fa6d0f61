#!/usr/bin/env bash
# Copies a PostgreSQL shop that is being written to, kills Millrace half-way, and compares the result.
# With --keep, everything then stays up until Ctrl-C.
set -euo pipefail
# shellcheck source=examples/tour.sh
source "$(dirname "$0")/tour.sh"

export PGCLIENTENCODING=UTF8 PGDATESTYLE=ISO

shop() { "$bin/psql" -XqAt -v ON_ERROR_STOP=1 "$url" "$@"; }

start_source() {
  source_port=$(free_port)
  local as_owner=() log=$work/source.log
  bin=$(postgres_folder)
  url=postgres://app:$password@127.0.0.1:$source_port/shop
  mkdir "$work/postgres"
  if ((EUID == 0)); then # PostgreSQL refuses to run as root.
    chmod o+x "$work"
    chown nobody "$work/postgres"
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  fi
  env -C / "${as_owner[@]}" "$bin/initdb" --no-sync --username=postgres --encoding=UTF8 \
    --locale=C --auth-local=trust --auth-host=scram-sha-256 "$work/postgres" >"$log"
  env -C / "${as_owner[@]}" "$bin/postgres" -D "$work/postgres" -k "$work/postgres" \
    -h 127.0.0.1 -p "$source_port" -c wal_level=logical &>>"$log" &
  server=$!

  local admin=("$bin/psql" -Xq -h "$work/postgres" -p "$source_port" -U postgres -d postgres)
  await "$server" "$log" "${admin[@]}" -c 'SELECT 1'
  "${admin[@]}" -c "CREATE ROLE app LOGIN REPLICATION PASSWORD '$password'" \
    -c 'CREATE DATABASE shop OWNER app'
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
