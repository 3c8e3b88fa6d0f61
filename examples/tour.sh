# shellcheck shell=bash
# The tour that the examples share. Before calling `tour`, an example defines:
#   install_source
#   start_source     starts a server with the shop in it, and sets `url` and `server`
#   stop_source
#   start_shoppers   keeps placing orders, and sets `shoppers`
#   shop_is_quiet    succeeds once the source has ended the shoppers' connection
#   source_rows T    prints a table, with | between the values
#   source_prompt    prints the command for an SQL prompt on the source

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

case "$*" in
  '') keep=false ;;
  --keep) keep=true ;;
  *) die "usage: examples/${0##*/} [--keep]" ;;
esac

url='' server='' shoppers='' service='' postgres=''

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

# start_postgres NAME RIGHTS: starts a server whose database shop belongs to the account app, and
# sets `bin`, `postgres` and `postgres_url`.
start_postgres() {
  local as_owner=() folder=$work/$1 log=$work/$1.log own_port
  own_port=$(free_port)
  bin=$(postgres_folder)
  # shellcheck disable=SC2034 # The examples use it.
  postgres_url=postgres://app:$password@127.0.0.1:$own_port/shop
  mkdir "$folder"
  if ((EUID == 0)); then # PostgreSQL refuses to run as root.
    chmod o+x "$work"
    chown nobody "$folder"
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  fi
  env -C / "${as_owner[@]}" "$bin/initdb" --no-sync --username=postgres --encoding=UTF8 \
    --locale=C --auth-local=trust --auth-host=scram-sha-256 "$folder" >"$log"
  env -C / "${as_owner[@]}" "$bin/postgres" -D "$folder" -k "$folder" \
    -h 127.0.0.1 -p "$own_port" -c wal_level=logical &>>"$log" &
  postgres=$!

  local admin=("$bin/psql" -Xq -h "$folder" -p "$own_port" -U postgres -d postgres)
  await "$postgres" "$log" "${admin[@]}" -c 'SELECT 1'
  "${admin[@]}" -c "CREATE ROLE app LOGIN $2 PASSWORD '$password'" \
    -c 'CREATE DATABASE shop OWNER app'
  export PGCLIENTENCODING=UTF8 PGDATESTYLE=ISO
}

clean_up() {
  end TERM "$shoppers"
  end TERM "$service"
  stop_source
  [[ $postgres == "$server" ]] || end QUIT "$postgres"
  rm -rf "$work"
}

copy() { build/millrace sql --port "$port" "$@"; }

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
  source_rows "$table" | LC_ALL=C sort >"$work/source.rows"
  sqlite3 -init /dev/null -batch -readonly "$file" "SELECT $columns FROM $table" |
    LC_ALL=C sort >"$work/copy.rows"
  cmp -s "$work/source.rows" "$work/copy.rows" ||
    die "$table differs:"$'\n'"$(diff "$work/source.rows" "$work/copy.rows" | head)"
  printf '%-10s %6d rows, all equal\n' "$table" "$(wc -l <"$work/copy.rows")"
}

# open_shop TITLE: builds, and starts the source and its shoppers.
open_shop() {
  step "Building"
  scripts/build
  install_source

  work=$(mktemp -d -t millrace-example-XXXXXX)
  trap clean_up EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM HUP
  password=$SRANDOM$SRANDOM

  step "Starting a throw-away $1 with a shop that takes 100 orders a second"
  start_source
  start_shoppers
}

close_shop() {
  end TERM "$shoppers"
  shoppers=
  await "$server" "$work/source.log" shop_is_quiet
}

# tour TITLE FAMILY: the server's name, and the word after FROM in CREATE JOB.
tour() {
  local family=$2 create
  install_packages sqlite3
  open_shop "$1"
  file=$work/millrace/databases/shop.sqlite

  step "Starting Millrace and creating a job, slowed down so that you can watch"
  port=$(free_port)
  start_service
  printf -v create '%s\n' 'CREATE JOB shop ON STREAMING' "FROM $family (" "  'url' = '$url'," \
    "  'snapshot_split_size' = '5000', 'snapshot_max_rows_per_second' = '15000'" ') TO DATABASE shop'
  echo -n "${create/$password/***}"
  copy -e "$create" >/dev/null
  watch_until 'RowsCopied >= 30000'

  step "kill -9 in mid-copy, then starting again"
  end KILL "$service"
  start_service
  watch_until "State = 'LIVE'"

  step "Closing the shop, and comparing the copy with the source"
  close_shop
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
    source_prompt
    wait "$service"
  fi
}
