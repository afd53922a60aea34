"""rts beside POV-Ray and Mitsuba, on the same scenes. It needs `povray`, and Python's `numpy` and `mitsuba`."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measure import SCENES, once, render, written
from models import write_ring
from numpy.typing import NDArray
from photographs import PHOTOGRAPHS

Pixels = NDArray[np.float64]
RUNS = 3
SAMPLES = 64
CLASSICS = ("flake", "swarm", "rings", "gyroid", "molecule", "grove", "machine", "vases", "everyday", "timber", "quay")


def pixels(path: str, width: int, height: int, kind: str) -> Pixels:
    data = Path(path).read_bytes()[-width * height * 3 * np.dtype(kind).itemsize :]
    return np.frombuffer(data, kind).reshape(height, width, 3).astype(np.float64)


def write_meshes() -> None:
    """One ring of 72,000 triangles, as PLY and for POV-Ray."""
    write_ring(Path("ring.ply"), 300, 120)
    body = Path("ring.ply").read_bytes().split(b"end_header\n")[1]
    points = np.frombuffer(body, "<f4", 3 * 36_000).reshape(-1, 3)
    faces = np.frombuffer(body, "u1, 3<i4", offset=points.nbytes)["f1"]
    lists = [f"{len(rows)}, " + ",\n".join(f"<{a},{b},{c}>" for a, b, c in rows) for rows in (points, faces)]
    written("ring.inc", f"#declare Ring = mesh2 {{ vertex_vectors {{ {lists[0]} }} face_indices {{ {lists[1]} }} }}")


def in_povray(name: str, width: int, height: int) -> float:
    """It idles for part of a second in every run, which is not held against it."""
    cores = len(os.sched_getaffinity(0))
    own = re.match(r"// options: (.*)", Path(f"{name}.pov").read_text())
    antialiasing = own[1].split() if own else ["-A"]
    size = (f"+W{width}", f"+H{height}", f"+WT{cores}")
    cost = once("povray", f"+I{name}.pov", "+Opeer.ppm", "+FP", "File_Gamma=1", "-D", *antialiasing, *size)
    tracing = float(re.findall(r"Trace Time:.*?with ([\d.]+) CPU-seconds", cost.said, re.DOTALL)[0])
    return min(cost.seconds, cost.processor_seconds - tracing + tracing / cores)


def beside_povray(name: str) -> str:
    text = Path(shutil.copy(SCENES / f"{name}.rts", ".")).read_text()
    shutil.copy(SCENES / f"{name}.pov", ".")
    width, height = map(int, re.findall(r"width: (\d+), height: (\d+)", text)[0])
    peer, own = min(in_povray(name, width, height) for _ in range(RUNS)), render(f"{name}.rts").seconds
    theirs, ours = (pixels(path, width, height, "u1") for path in ("peer.ppm", "out.ppm"))
    differ = (np.abs(theirs - ours).max(2) > 4).mean()
    return f"{name}: POV-Ray {peer:.2f} s, rts {own:.2f} s, {differ:.1%} of pixels differ, gain {peer / own:.1f}"


def in_mitsuba(description: dict[str, Any], seed: int) -> tuple[float, Pixels]:
    import mitsuba

    start = time.perf_counter()
    picture = np.array(mitsuba.render(mitsuba.load_dict(description), spp=SAMPLES, seed=seed))
    return time.perf_counter() - start, picture


def beside_mitsuba(name: str, describe: Callable[[], dict[str, Any]], script: str) -> str:
    """Mitsuba gets the faster of its two variants for the processor."""
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    scalar, _ = in_mitsuba(describe(), 0)
    mitsuba.set_variant("llvm_ad_rgb")

    def peer(seed: int) -> tuple[float, Pixels]:
        seconds, picture = in_mitsuba(describe(), seed)
        return min(seconds, scalar), picture

    return at_equal_noise(name, "Mitsuba", peer, written(f"{name}.rts", script))


def at_equal_noise(name: str, peer_name: str, peer: Callable[[int], tuple[float, Pixels]], script: Path) -> str:
    """`peer` gives its time and its picture for a seed."""
    times, pictures = [], []
    for seed in range(RUNS):
        seconds, theirs = peer(seed)
        times.append([seconds, render(script, "--seed", seed, runs=1, output="out.pfm").seconds])
        pictures.append([theirs, pixels("out.pfm", theirs.shape[1], theirs.shape[0], "<f4")[::-1]])
    their_time, own_time = np.min(times, 0)
    noise = (np.var(pictures, 0, ddof=1) / (np.mean(pictures, (0, 1)) ** 2 + 0.01)).mean((1, 2, 3))
    their_mean, own_mean = np.mean(pictures, (0, 2, 3, 4))
    return (
        f"{name}: {peer_name} {their_time:.2f} s, noise {noise[0]:.5f}; rts {own_time:.2f} s, noise {noise[1]:.5f}; "
        f"means {abs(own_mean / their_mean - 1):.1%} apart, gain {their_time / own_time * noise[0] / noise[1]:.1f}"
    )


def povray() -> Iterator[str]:
    write_meshes()
    yield from map(beside_povray, CLASSICS)


def mitsuba() -> Iterator[str]:
    write_meshes()
    for name, describe in PHOTOGRAPHS.items():
        yield beside_mitsuba(name, describe().for_mitsuba, describe().script())
