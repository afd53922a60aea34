#!/usr/bin/env python3
"""Checks and times a GPU beside this machine's processor. Build first, with `cargo build --release`."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import HERE, RTS, render

EXAMPLES = HERE.parent / "examples"
PATH_TRACED = ("cornell", "studio", "sunroom", "caustic")


def stat(said: str, pattern: str) -> float:
    """A time that `--stats` gives after a pattern, in seconds."""
    found = re.search(pattern + r" ([\d.]+) (m?s)$", said, re.MULTILINE)
    return float(found[1]) / (1000 if found[2] == "ms" else 1) if found else 0.0


def timed(scene: Path, device: str, *options: object) -> tuple[float, float]:
    """How long a render takes once its shaders are ready, and how long those take."""
    cost = render(scene, "--device", device, "--stats", *options, runs=1)
    if "rendering on the processor" in cost.said:
        sys.exit(f"{scene.name} went to the processor:\n{cost.said}")
    compiling = stat(cost.said, r"compiled in")
    return cost.seconds - compiling, compiling


def check(device: str, conformance: Path | None) -> bool:
    result = subprocess.run([RTS, "test", EXAMPLES, "--device", device], capture_output=True, text=True, check=False)
    remarks = [line for line in result.stderr.splitlines() if not line.startswith("ok ")]
    print("examples against their goldens:", "; ".join(remarks), flush=True)
    if conformance:
        command = [conformance, "--rts", HERE.parent / ".ci/on-gpu", f"--with=--device {device}"]
        folders = ["classic", "functions", "geometry", "language", "path", "faults", "light"]
        status = subprocess.run([*map(str, command), *folders], env={**os.environ, "RTS": str(RTS)}, check=False)
        return status.returncode == 0 and len(remarks) == 1 and result.returncode == 0
    return len(remarks) == 1 and result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu", help="as for `rts render`")
    parser.add_argument("--size", default="1920x1080", help="of the path-traced scenes")
    parser.add_argument("--samples", default=64, type=int, help="likewise")
    parser.add_argument(
        "--conformance", type=lambda path: Path(path).resolve(), help="the runner of a conformance suite"
    )
    arguments = parser.parse_args()
    # A user's first render finds no shader in the driver's cache.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true", __GL_SHADER_DISK_CACHE="0")
    subprocess.run([RTS, "devices"], check=True)
    is_right = check(arguments.device, arguments.conformance)

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        options = ("--size", arguments.size, "--samples", arguments.samples)
        for name in PATH_TRACED:
            processor, _ = timed(EXAMPLES / f"{name}.rts", "cpu", *options)
            gpu, compiling = timed(EXAMPLES / f"{name}.rts", arguments.device, *options)
            speed = f"{processor / gpu:.2f} times as fast"
            print(
                f"{name}: processor {processor:.2f} s, GPU {gpu:.2f} s, {speed}; shaders {compiling:.2f} s", flush=True
            )

        # The difference leaves out what a film or a preview pays only once.
        bulb = (EXAMPLES / "mandelbulb.rts", arguments.device, "--size", "1280x720", "--samples")
        few, many = (timed(*bulb, samples)[0] for samples in (1, 9))
        print(f"mandelbulb at 1280x720: {few * 1000:.0f} ms in all, and {(many - few) / 8 * 1000:.1f} ms a sample")
    sys.exit(0 if is_right else "the GPU's pictures are not all right")


if __name__ == "__main__":
    main()
