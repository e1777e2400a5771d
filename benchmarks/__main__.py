"""Run the benchmarks on one thread, each in a fresh process, and print their tables."""

import argparse
import multiprocessing
import os
import pkgutil
import re
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import ROOT, MissingPeer, Table, hardware, run_benchmark

PAGE = ROOT / "docs" / "performance.md"


def benchmark_names() -> list[str]:
    """Every module in this folder that is not part of the harness."""
    modules = pkgutil.iter_modules([str(ROOT / "benchmarks")])
    return [name for _, name, is_package in modules if not (is_package or name.startswith("_") or name == "harness")]


def with_table(page: str, table: Table, benchmark: str) -> str:
    """Return the page with `table` between its markers, over the command and the hardware that gave it."""
    start, end = f"<!-- table: {table.name} -->\n", "<!-- end -->"
    place = re.search(f"{re.escape(start)}(.*?){end}", page, re.DOTALL)
    if place is None:
        raise ValueError(f"{PAGE.name} has no place for the table {table.name!r}: add {start.strip()} and {end}")
    caption = f"*`python -m benchmarks {benchmark}` on {hardware()}*"
    return f"{page[: place.start(1)]}\n{table}\n\n{caption}\n{page[place.end(1) :]}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(benchmark_names())} (default: all)")
    parser.add_argument("--write", action="store_true", help="also rewrite the tables in docs/performance.md")
    args = parser.parse_args()
    if unknown := set(args.names) - set(benchmark_names()):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would hold BLAS, a rival, below its best
        os.environ.pop(variable, None)

    failed = []
    for name in args.names or benchmark_names():
        start = time.perf_counter()
        try:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                tables = pool.submit(run_benchmark, name).result()
        except Exception as error:  # the other benchmarks still run, and this one's tables stay as they were
            cause = error if isinstance(error, MissingPeer) else traceback.format_exc()
            print(f"{name} was not measured: {cause}\n", file=sys.stderr)
            failed.append(name)
            continue
        print(f"{name} ({time.perf_counter() - start:.0f} s)", *tables, sep="\n\n", end="\n\n", flush=True)
        for table in tables if args.write else ():
            PAGE.write_text(with_table(PAGE.read_text("utf-8"), table, name), "utf-8")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
