# shellcheck shell=bash
# The shop on MariaDB, as tour.sh wants it defined.

# shellcheck source=examples/tour.sh
source "$(dirname "${BASH_SOURCE[0]}")/tour.sh"

shop() { "${client[@]}" --batch --skip-column-names "$@"; }

start_source() {
  source_port=$(free_port)
  local log=$work/source.log options=(--no-defaults --datadir="$work/mariadb" --user="$(id -un)")
  client=(mariadb --no-defaults --socket="$work/socket" --default-character-set=utf8mb4)
  url=mysql://app:$password@127.0.0.1:$source_port/shop
  mariadb-install-db "${options[@]}" --skip-test-db --skip-name-resolve &>"$log"
  /usr/sbin/mariadbd "${options[@]}" --socket="$work/socket" --bind-address=127.0.0.1 \
    --port="$source_port" --log-bin=binlog --binlog-format=ROW &>>"$log" &
  server=$!

  await "$server" "$log" shop -e 'SELECT 1'
  shop -e "CREATE USER app@'127.0.0.1' IDENTIFIED BY '$password';
    GRANT SELECT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO app@'127.0.0.1';
    CREATE DATABASE shop CHARACTER SET utf8mb4"
  shop shop <examples/shop-mariadb.sql
}

start_shoppers() {
  "${client[@]}" shop < <(yes 'CALL place_order(); DO SLEEP(0.01);') &>"$work/shoppers.log" &
  shoppers=$!
}

shop_is_quiet() {
  [[ $(shop -e "SELECT count(*) FROM information_schema.processlist
                WHERE db = 'shop' AND user <> 'app'") == 0 ]]
}

install_source() { install_mariadb; }
stop_source() { end KILL "$server"; }
source_rows() { shop -e "SELECT * FROM shop.$1" | tr '\t' '|'; }
source_prompt() { echo "${client[*]} shop"; }
