#!/usr/bin/env python3
"""The benchmarks behind docs/performance.md. Build first, with `cargo build --release`."""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator

from denoising import denoise
from editing import lsp
from limits import large, runaways, scaling
from measure import SCENES, render
from models import models
from sharding import shards
from watching import watch


def classic() -> Iterator[str]:
    for name in ("tinyraytracer", "flake", "swarm"):
        yield f"{name}: {render(SCENES / f'{name}.rts')}"


def functions() -> Iterator[str]:
    yield f"gyroid: {render(SCENES / 'gyroid.rts')}"
    few, many = (render(SCENES / "blend.rts", "--set", f"count={count}").seconds for count in (10, 1000))
    yield f"blended spheres: 10 in {few:.2f} s, 1,000 in {many:.2f} s, {many / few:.1f} times as long"


def solids() -> Iterator[str]:
    few, many = (render(SCENES / "plate.rts", "--set", f"side={side}").seconds for side in (3, 100))
    yield f"a plate: 9 holes in {few:.2f} s, 10,000 in {many:.2f} s"


BENCHMARKS: list[Callable[[], Iterator[str]]] = [
    classic,
    functions,
    solids,
    models,
    denoise,
    shards,
    watch,
    lsp,
    large,
    scaling,
    runaways,
]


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
