#!/usr/bin/env python3
"""The benchmarks behind docs/peers.md and docs/performance.md. Build first, with `cargo build --release`."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator

from air import air, volpath
from assets import assets
from blender import cycles
from data import data
from denoising import denoise
from editing import lsp
from limits import large, runaways, scaling
from measure import SCENES, render
from models import models
from peers import mitsuba, povray
from sharding import shards
from watching import watch


def classic() -> Iterator[str]:
    yield f"tinyraytracer: {render(SCENES / 'tinyraytracer.rts')}"


def mixed() -> Iterator[str]:
    for name in ("table", "town", "plot", "gears", "meadow"):
        yield f"{name}: {render(SCENES / f'{name}.rts', runs=1)}"


def growth() -> Iterator[str]:
    def phases(scene: str, *options: object) -> dict[str, float]:
        said = render(SCENES / scene, "--stats", *options).said
        found = re.findall(r"^(\w+) ([\d.]+) (m?s)$", said, re.MULTILINE)
        return {phase: float(time) / (1000 if unit == "ms" else 1) for phase, time, unit in found}

    for scene, phase in (("swarm.rts", "build"), ("flake.rts", "render")):
        one, two = (phases(scene, "--threads", threads)[phase] for threads in (1, 2))
        yield f"{phase}, {scene}: two threads are {one / two:.2f} times as fast as one"
    for what, scene, option, values in (
        ("shapes", "swarm.rts", "--set", ("count=300000", "count=3000000")),
        ("pixels", "flake.rts", "--size", ("1264x948", "4000x3000")),
        ("samples", "flake.rts", "--samples", ("2", "20")),
    ):
        few, many = (render(SCENES / scene, option, value, runs=1).seconds for value in values)
        yield f"ten times the {what}: {many / few:.1f} times as long"


def functions() -> Iterator[str]:
    few, many = (render(SCENES / "blend.rts", "--set", f"count={count}").seconds for count in (10, 1000))
    yield f"blended spheres: 10 in {few:.2f} s, 1,000 in {many:.2f} s, {many / few:.1f} times as long"
    yield f"25 Menger sponges: {render(SCENES / 'sponges.rts')}"


def solids() -> Iterator[str]:
    few, many = (render(SCENES / "plate.rts", "--set", f"side={side}").seconds for side in (3, 100))
    yield f"a plate: 9 holes in {few:.2f} s, 10,000 in {many:.2f} s"


PEERS = [povray, mitsuba, volpath, cycles]
BENCHMARKS: list[Callable[[], Iterator[str]]] = [
    *PEERS,
    growth,
    classic,
    mixed,
    functions,
    solids,
    models,
    assets,
    data,
    air,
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
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"peers, or any of: {', '.join(by_name)}")
    sets = {"peers": [benchmark.__name__ for benchmark in PEERS]}
    names = [name for word in parser.parse_args().names for name in sets.get(word, [word])] or list(by_name)
    for name in names:
        if name not in by_name:
            parser.error(f"there is no benchmark {name}")
        if len(names) > 1:
            # A program's peak memory starts from that of its parent, so each group gets a fresh one.
            subprocess.run([sys.executable, __file__, name], check=True)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for line in by_name[name]():
                print(f"{name:<10}{line}", flush=True)


if __name__ == "__main__":
    main()
