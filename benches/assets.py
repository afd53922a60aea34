"""A large glTF model, cut-out leaves and a cloud of points."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from glb import Glb, png
from measure import SCENES, render, written

FIRST_PICTURE = ("--samples", "1", "--size", "400x300")


def apart(write: Callable[[], None]) -> None:
    """A program's peak memory starts from that of its parent, so large files are written by another process."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write).result()


def write_large_model() -> None:
    glb = Glb()
    for ring in range(5):
        glb.ring((2 * (ring % 3), 2 * (ring // 3)), 500, 200, glb.material(2048, ring, glows=True))
    glb.write(Path("large.glb"))


def large_model() -> str:
    apart(write_large_model)
    scene = written("large.rts", 'mesh { file: "large.glb" }')
    return f"a million triangles with twenty 2K textures (target: 2 s, 1000 MB): {render(scene, *FIRST_PICTURE)}"


def leaves() -> Iterator[str]:
    """A leaf covers about half of its square."""
    across, up = np.meshgrid(*[np.linspace(-1, 1, 256)] * 2)
    alpha = ((0.75 * (1 - up**2) - abs(across)) * 128 + 0.5).clip(0, 1)
    Path("leaf.png").write_bytes(png(np.dstack([0.2 + 0.1 * abs(across), 0.5 + 0.1 * up, 0.1 + 0 * up, alpha])))
    scene = written("tree.rts", (SCENES / "tree.rts").read_text())
    for method in ("whitted", "path"):
        options = ("--method", method, "--samples", 16)
        cut, whole = (render(scene, *options, "--set", f"is_cut={is_cut}").seconds for is_cut in ("true", "false"))
        yield f"100,000 leaves, {method}: {cut:.2f} s cut out, {whole:.2f} s opaque, {cut / whole:.1f} times (target: 3)"


def write_cloud() -> None:
    count = 10_000_000
    u, v = np.random.default_rng(1).uniform(0, math.tau, (2, count))
    rows = np.empty(count, "3<f4, 3u1")
    rows["f0"] = np.column_stack([(2 + np.cos(v)) * np.cos(u), np.sin(v), (2 + np.cos(v)) * np.sin(u)])
    rows["f1"] = np.column_stack([u, v, u * 0 + 3]) * 40
    properties = [f"float {name}" for name in "xyz"] + [f"uchar {name}" for name in ("red", "green", "blue")]
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\nproperty " + "\nproperty ".join(properties)
    Path("cloud.ply").write_bytes(f"{header}\nend_header\n".encode() + rows.tobytes())


def cloud() -> str:
    apart(write_cloud)
    scene = written("cloud.rts", 'mesh { file: "cloud.ply" }')
    return f"ten million points, 800x600: {render(scene, '--size', '800x600', runs=1)}"


def assets() -> Iterator[str]:
    yield large_model()
    yield from leaves()
    yield cloud()
