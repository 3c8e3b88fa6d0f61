"""Runs benchmarks, each on servers of its own. Fails if a figure misses its target."""

import argparse
import importlib
import os
import pkgutil
import signal
import sys

from . import benchmarks
from .lab import open_lab
from .postgres import start_postgres


def parse_arguments() -> argparse.Namespace:
    known = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", default=known, metavar="name", help=", ".join(known))
    parser.add_argument("--runs", type=int, default=3, help="runs behind each median (3)")
    parser.add_argument("--scale", type=float, default=1,
                        help="multiplies the data sizes; targets are judged only from 1 up")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(known)}")
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    # Unwinding the stack is what stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{os.cpu_count()} cores, scale {arguments.scale:g}, medians of {arguments.runs}")
    missed = False
    for name in arguments.names:
        benchmark = importlib.import_module(f"{benchmarks.__name__}.{name}")
        print(f"\n{name}: {benchmark.__doc__}", flush=True)
        start_source = getattr(benchmark, "START_SOURCE", start_postgres)
        with open_lab(start_source, arguments.scale, arguments.runs) as lab:
            for figure in benchmark.run(lab):
                miss = arguments.scale >= 1 and not figure.meets_target()
                print(f"  {figure}{'  MISSED' if miss else ''}", flush=True)
                missed |= miss
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
