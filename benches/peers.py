"""rts beside POV-Ray and Mitsuba, on the same scenes. It needs `povray`, and Python's `numpy` and `mitsuba`."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import SCENES, once, render, written
from models import write_ring
from numpy.typing import NDArray
from photographs import PHOTOGRAPHS

Pixels = NDArray[np.float64]
RUNS = 3
CLASSICS = ("flake", "swarm", "rings", "gyroid", "molecule", "grove", "machine", "vases", "everyday")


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


def povray(name: str, width: int, height: int) -> float:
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
    peer, own = min(povray(name, width, height) for _ in range(RUNS)), render(f"{name}.rts").seconds
    theirs, ours = (pixels(path, width, height, "u1") for path in ("peer.ppm", "out.ppm"))
    differ = (np.abs(theirs - ours).max(2) > 4).mean()
    return f"{name}: POV-Ray {peer:.2f} s, rts {own:.2f} s, {differ:.1%} of pixels differ, gain {peer / own:.1f}"


def beside_mitsuba(name: str) -> str:
    import mitsuba

    mitsuba.set_variant("llvm_ad_rgb")
    scene = PHOTOGRAPHS[name]()
    script, times = written(f"{name}.rts", scene.script()), np.zeros((2, RUNS))
    pictures = np.zeros((2, RUNS, scene.height, scene.width, 3))
    for seed in range(RUNS):
        start = time.perf_counter()
        pictures[0, seed] = np.array(mitsuba.render(mitsuba.load_dict(scene.for_mitsuba()), spp=64, seed=seed))
        times[0, seed] = time.perf_counter() - start
        times[1, seed] = render(script, "--seed", seed, runs=1, output="out.pfm").seconds
        pictures[1, seed] = pixels("out.pfm", scene.width, scene.height, "<f4")[::-1]
    return f"{name}: {at_equal_noise('Mitsuba', times, pictures)}"


def at_equal_noise(name: str, times: Pixels, pictures: Pixels) -> str:
    """Both go by the peer and then rts, and by the seed."""
    peer, own = times.min(1)
    noise = (pictures.var(1, ddof=1) / (pictures.mean((0, 1)) ** 2 + 0.01)).mean((1, 2, 3))
    apart = abs(pictures[1].mean() / pictures[0].mean() - 1)
    return (
        f"{name} {peer:.2f} s, noise {noise[0]:.5f}; rts {own:.2f} s, noise {noise[1]:.5f}; "
        f"means {apart:.1%} apart, gain {peer / own * noise[0] / noise[1]:.1f}"
    )


def peers() -> Iterator[str]:
    write_meshes()
    yield from map(beside_povray, CLASSICS)
    yield from map(beside_mitsuba, PHOTOGRAPHS)
