# shellcheck shell=bash
# Sourced by the other scripts. Makes the repository's root the working folder.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

duckdb=$PWD/build/duckdb-2.0.0
programs=${MILLRACE_PROGRAMS:-/var/tmp/millrace-programs}
# shellcheck disable=SC2034  # for the scripts that source this one
lake_python=(lake-python pyiceberg=0.11.1 pyarrow fastavro)

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Installs those of the given Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "There is no dpkg here, so assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}"
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build ccache mold pkg-config \
    libboost-dev libcli11-dev libedit-dev libfmt-dev libmariadb-dev libmysqlcppconn-dev \
    libpq-dev libpqxx-dev libspdlog-dev libsqlite3-dev libssl-dev libzstd-dev \
    nlohmann-json3-dev zlib1g-dev libcurl4-openssl-dev libroaring-dev libsnappy-dev
}

# unpack_from_npm PACKAGE SHA256 FILE...: puts those files of the package in the working folder.
unpack_from_npm() {
  local archive
  archive=$(npm pack --silent "$1") && sha256sum --check --quiet <<<"$2  $archive" &&
    tar --extract --file "$archive" --transform 's|.*/||' "${@:3}" && rm "$archive"
}

# Debian has no Parquet library. DuckDB's makers publish theirs through npm, and its header apart.
provide_duckdb() {
  [[ ! -e $duckdb/libduckdb.so && $(uname -m) == x86_64 ]] || return 0
  command -v npm >/dev/null || install_packages npm
  echo "Installing DuckDB in $duckdb"
  mkdir -p "$duckdb.new"
  (
    cd "$duckdb.new" &&
      unpack_from_npm @duckdb/node-bindings-linux-x64@2.0.0-r.1 \
        2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556 \
        package/libduckdb.so package/LICENSE &&
      unpack_from_npm duckdb@1.4.4 \
        5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed \
        package/src/duckdb/src/include/duckdb.h
  ) && mv "$duckdb.new" "$duckdb" || echo "DuckDB could not be fetched." >&2
}

can_install_from_conda() {
  [[ -d $programs/$1/bin ]] || command -v micromamba >/dev/null
}

# install_from_conda NAME PACKAGE...: installs them in $programs/NAME, unless that is there.
install_from_conda() {
  [[ ! -d $programs/$1/bin ]] || return 0
  echo "Installing ${*:2} in $programs/$1"
  micromamba create --quiet --yes --prefix "$programs/$1" --channel conda-forge "${@:2}" >/dev/null
}

install_test_libraries() {
  install_packages libgmock-dev libgtest-dev libpcre2-dev
}

# Prints the folder of the newest PostgreSQL server that Debian has installed, if there is one.
postgres_folder() {
  local server
  server=$(compgen -G '/usr/lib/postgresql/*/bin/postgres' | sort -V | tail -n 1) || true
  echo "${server%/postgres}"
}

install_postgres() {
  [[ -n $(postgres_folder) ]] || install_packages postgresql
}

# The programs alone: the full package would also start a server.
install_mariadb() {
  install_packages mariadb-server-core mariadb-client-core
}

# build PRESET [CMAKE_OPTION...]
build() {
  provide_duckdb
  cmake --preset "$@" -DMILLRACE_DUCKDB="$duckdb" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
