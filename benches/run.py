#!/usr/bin/env python3
"""The benchmarks behind docs/performance.md. Build first, with `cargo build --release`."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator

from limits import large, runaways, scaling
from measure import SCENES, render
from watching import watch


def classic() -> Iterator[str]:
    for name in ("tinyraytracer", "flake", "swarm"):
        yield f"{name}: {render(SCENES / f'{name}.rts')}"


BENCHMARKS: list[Callable[[], Iterator[str]]] = [classic, watch, large, scaling, runaways]


def main() -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(by_name)}")
    for name in parser.parse_args().names or by_name:
        if name not in by_name:
            parser.error(f"there is no benchmark {name}")
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for line in by_name[name]():
                print(f"{name:<10}{line}", flush=True)


if __name__ == "__main__":
    main()
