#!/usr/bin/env bash
# Moves a MariaDB shop to PostgreSQL while it is being written to, verifies the copy, and cuts over.
# With --keep, everything then stays up until Ctrl-C.
set -euo pipefail
# shellcheck source=examples/mariadb-shop.sh
source "$(dirname "$0")/mariadb-shop.sh"

new_shop() { "$bin/psql" -Xq -v ON_ERROR_STOP=1 "$postgres_url" "$@"; }

# Prints a statement, and runs it on the service.
show_and_run() {
  echo "${1//$password/***};"
  copy -e "$1"
}

# same TABLE: compares every value, without Millrace's help.
same() {
  cmp -s <(source_rows "$1" | LC_ALL=C sort) <(new_shop -At -c "TABLE $1" | LC_ALL=C sort) ||
    die "$1 differs"
  echo "$1: all equal"
}

install_postgres
open_shop MariaDB

step "Starting an empty PostgreSQL, and Millrace"
start_postgres destination NOREPLICATION
port=$(free_port)
start_service

step "Copying, while the shop stays open"
show_and_run "CREATE CATALOG pg PROPERTIES ('type' = 'jdbc', 'url' = '$postgres_url')"
show_and_run "CREATE JOB shop ON STREAMING FROM MYSQL ('url' = '$url') TO DATABASE pg.public"
watch_until "State = 'LIVE'"

step "Verifying, while the shop stays open"
show_and_run 'VERIFY JOB shop' | tee "$work/verdicts"
! grep -q DIFFERENT "$work/verdicts" || die "the copy differs"

step "Closing the old shop, and cutting over"
close_shop
echo "FINISH JOB shop;"
copy --format tsv -e "FINISH JOB shop" >"$work/leftovers"
tail -n +2 "$work/leftovers" | cut -f 5 | xargs -rd '\n' printf '%b;\n' | tee "$work/leftovers.sql"
for table in customers products orders; do same "$table"; done

step "Running those statements on PostgreSQL, and taking the first order there"
new_shop -f "$work/leftovers.sql"
new_shop -c "INSERT INTO orders (customer, sku, quantity) VALUES (1, 'SKU-1', 1) RETURNING *"

if $keep; then
  step "Try these in another terminal; Ctrl-C here removes everything"
  echo "$PWD/build/millrace sql --port $port"
  echo "psql $postgres_url"
  source_prompt
  wait "$service"
fi
