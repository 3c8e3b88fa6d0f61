#!/usr/bin/env bash
# Copies a shop that is being written to, kills Millrace half-way, and compares the result.
# With --keep, everything then stays up until Ctrl-C.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

case "$*" in
  '') keep=false ;;
  --keep) keep=true ;;
  *) die "usage: examples/quickstart.sh [--keep]" ;;
esac

step() { printf '\n== %s\n' "$*"; }

# Prints a free port below the range that the kernel gives to outgoing connections.
free_port() {
  local port
  while port=$((10000 + RANDOM % 20000)); do
    grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6} || break
  done
  echo "$port"
}

# await PID LOG COMMAND...: repeats the command until it succeeds, while the process lives.
await() {
  local deadline=$((SECONDS + 60))
  until "${@:3}" &>/dev/null; do
    if ! kill -0 "$1" 2>/dev/null || ((SECONDS > deadline)); then
      die "a server did not start:"$'\n'"$(tail "$2")"
    fi
    sleep 0.1
  done
}

# end SIGNAL PID
end() {
  [[ -n $2 ]] || return 0
  { kill "-$1" "$2" && wait "$2"; } 2>/dev/null || true
}

clean_up() {
  end TERM "${shoppers:-}"
  end TERM "${service:-}"
  end QUIT "${postgres:-}"
  rm -rf "$work"
}

shop() { "$bin/psql" -XqAt -v ON_ERROR_STOP=1 "$url" "$@"; }
copy() { build/millrace sql --port "$port" "$@"; }

start_postgres() {
  local as_owner=() log=$work/postgres.log
  mkdir "$work/postgres"
  if ((EUID == 0)); then # PostgreSQL refuses to run as root.
    chmod o+x "$work"
    chown nobody "$work/postgres"
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  fi
  env -C / "${as_owner[@]}" "$bin/initdb" --no-sync --username=postgres --encoding=UTF8 \
    --locale=C --auth-local=trust --auth-host=scram-sha-256 "$work/postgres" >"$log"
  env -C / "${as_owner[@]}" "$bin/postgres" -D "$work/postgres" -k "$work/postgres" \
    -h 127.0.0.1 -p "$postgres_port" -c wal_level=logical &>>"$log" &
  postgres=$!

  local admin=("$bin/psql" -Xq -h "$work/postgres" -p "$postgres_port" -U postgres -d postgres)
  await "$postgres" "$log" "${admin[@]}" -c 'SELECT 1'
  "${admin[@]}" -c "CREATE ROLE app LOGIN REPLICATION PASSWORD '$password'" \
    -c 'CREATE DATABASE shop OWNER app'
}

start_shoppers() {
  "$bin/pgbench" --no-vacuum --rate=100 --time=1000000 --file=- "$url" \
    <<<'CALL place_order()' &>"$work/shoppers.log" &
  shoppers=$!
}

start_service() {
  build/millrace serve --data-dir "$work/millrace" --port "$port" --http-port "$(free_port)" \
    &>>"$work/millrace.log" &
  service=$!
  await "$service" "$work/millrace.log" copy -e 'SELECT 1'
}

# Prints the progress once a second until the SQL condition holds for the largest table.
watch_until() {
  local line deadline=$((SECONDS + 120))
  while ((SECONDS < deadline)); do
    line=$(copy --format tsv -e "SELECT printf('orders: %-11s %6d rows copied', State, RowsCopied),
                                        $1 FROM job_tables() WHERE SourceTable = 'orders'" | tail -n 1)
    [[ $line != orders:* ]] || echo "${line%$'\t'*}"
    [[ $line != *$'\t'1 ]] || return 0
    sleep 1
  done
  die "the job is stuck: $(copy -e 'SELECT Status, ErrorMsg FROM jobs()')"
}

# compare TABLE COLUMNS: reads the copy with the stock sqlite3, and compares every value.
compare() {
  local table=$1 columns=$2
  shop -c "SELECT * FROM $table" | LC_ALL=C sort >"$work/source.rows"
  sqlite3 -init /dev/null -batch -readonly "$file" "SELECT $columns FROM $table" |
    LC_ALL=C sort >"$work/copy.rows"
  cmp -s "$work/source.rows" "$work/copy.rows" ||
    die "$table differs:"$'\n'"$(diff "$work/source.rows" "$work/copy.rows" | head)"
  printf '%-10s %6d rows, all equal\n' "$table" "$(wc -l <"$work/copy.rows")"
}

step "Building"
scripts/build
install_postgres
install_packages sqlite3

work=$(mktemp -d -t millrace-quickstart-XXXXXX)
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP
export PGCLIENTENCODING=UTF8 PGDATESTYLE=ISO
bin=$(postgres_folder)
postgres_port=$(free_port)
password=$SRANDOM$SRANDOM
url=postgres://app:$password@127.0.0.1:$postgres_port/shop
file=$work/millrace/databases/shop.sqlite

step "Starting a throw-away PostgreSQL with a shop that takes 100 orders a second"
start_postgres
shop -f examples/shop.sql
start_shoppers

step "Starting Millrace and creating a job, slowed down so that you can watch"
port=$(free_port)
start_service
create="CREATE JOB shop ON STREAMING
FROM POSTGRES ('url' = '$url',
               'snapshot_split_size' = '5000', 'snapshot_max_rows_per_second' = '15000')
TO DATABASE shop"
echo "${create/$password/***}"
copy -e "$create" >/dev/null
watch_until 'RowsCopied >= 30000'

step "kill -9 in mid-copy, then starting again"
end KILL "$service"
start_service
watch_until "State = 'LIVE'"

step "Closing the shop, and comparing the copy with the source"
end TERM "$shoppers"
shoppers=
await "$postgres" "$work/postgres.log" shop -c "DO \$\$ BEGIN ASSERT NOT EXISTS (
  SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'); END \$\$"
copy -e 'WAIT FOR JOB shop TIMEOUT 60' >/dev/null
compare customers 'id, name, city'
compare products "sku, printf('%.2f', price), stock"
compare orders 'id, customer, sku, quantity, placed, status'

step "Querying the copy"
copy -e 'SELECT city, count(*) AS orders, sum(quantity) AS items
         FROM shop.orders o JOIN shop.customers c ON c.id = o.customer GROUP BY city'

if $keep; then
  start_shoppers
  step "The shop is open again. Try these in another terminal; Ctrl-C here removes everything"
  echo "$PWD/build/millrace sql --port $port"
  echo "mysql -h 127.0.0.1 -P $port -u root"
  echo "sqlite3 -readonly $file"
  echo "psql $url"
  wait "$service"
fi
