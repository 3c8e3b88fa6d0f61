#!/usr/bin/env bash
# Copies a MariaDB shop that is being written to, kills Millrace half-way, and compares the result.
# With --keep, everything then stays up until Ctrl-C.
set -euo pipefail
# shellcheck source=examples/mariadb-shop.sh
source "$(dirname "$0")/mariadb-shop.sh"

tour MariaDB MYSQL
