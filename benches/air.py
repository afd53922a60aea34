"""Media beside Mitsuba's `volpath`, and what fog and a shutter add to a scene."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from measure import SCENES, render, written
from peers import SAMPLES, Pixels, beside_mitsuba

WIDTH, HEIGHT, DEPTH = 320, 240, 32
# The side of the grid that Mitsuba has in place of the function.
SIDE = 128

STAGE = f"""image {{ width: {WIDTH}, height: {HEIGHT} }}
render {{ method: "path", samples: {SAMPLES}, depth: {DEPTH} }}
camera {{ position: [0, 2, 6], look_at: [0, 0, 0], fov: 30deg }}
background {{ color: [0.2, 0.3, 0.5] }}
sun {{ direction: [1, -1.2, -0.6] }}
quad {{ corners: [[-5, -1.2, 5], [5, -1.2, 5], [5, -1.2, -5], [-5, -1.2, -5]], color: 0.5 }}
"""
BALL = "sphere { material: volume { density: 4, color: 0.9, forward: 0.3 } }"
CLOUD = """fn lumps(p) { sin(5 * p.x + 2 * sin(3 * p.z)) * sin(4 * p.y + 1) * cos(6 * p.z + sin(7 * p.y)) }
box { size: 2, material: volume { density: |p| 30 * max(0.75 - length(p) + 0.3 * lumps(p), 0), forward: 0.3 } }"""


def cloud_grid() -> Pixels:
    axis = (np.arange(SIDE) + 0.5) / SIDE * 2 - 1
    z, y, x = np.meshgrid(axis, axis, axis, indexing="ij")
    lumps = np.sin(5 * x + 2 * np.sin(3 * z)) * np.sin(4 * y + 1) * np.cos(6 * z + np.sin(7 * y))
    density: Pixels = 30 * np.maximum(0.75 - np.sqrt(x * x + y * y + z * z) + 0.3 * lumps, 0)
    return density[..., None]


def for_mitsuba(is_cloud: bool) -> dict[str, Any]:
    import mitsuba

    transform = mitsuba.ScalarTransform4f
    medium: dict[str, Any] = {"type": "homogeneous", "sigma_t": 4.0, "albedo": 0.9, "phase": {"type": "hg", "g": 0.3}}
    if is_cloud:
        # Where the density is 0, some of its samples are no number.
        grid = mitsuba.VolumeGrid(cloud_grid().astype(np.float32) + 1e-6)
        density = {"type": "gridvolume", "grid": grid, "to_world": transform().translate(-1).scale(2)}
        medium |= {"type": "heterogeneous", "sigma_t": density}
    return {
        "type": "scene",
        "integrator": {"type": "volpath", "max_depth": DEPTH + 1},
        "sensor": {
            "type": "perspective",
            "fov": 30,
            "fov_axis": "y",
            "to_world": transform().look_at([0, 2, 6], [0, 0, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": WIDTH, "height": HEIGHT, "rfilter": {"type": "box"}},
            "sampler": {"type": "multijitter", "sample_count": SAMPLES},
        },
        "sky": {"type": "constant", "radiance": {"type": "rgb", "value": [0.2, 0.3, 0.5]}},
        "sun": {"type": "directional", "direction": [1, -1.2, -0.6], "irradiance": {"type": "rgb", "value": np.pi}},
        "floor": {
            "type": "rectangle",
            "to_world": transform().translate([0, -1.2, 0]).rotate([1, 0, 0], -90).scale(5),
            "bsdf": {"type": "diffuse", "reflectance": 0.5},
        },
        "medium": {"type": "cube" if is_cloud else "sphere", "bsdf": {"type": "null"}, "interior": medium},
    }


def volpath() -> Iterator[str]:
    for name, medium in (("ball", BALL), ("cloud", CLOUD)):
        yield beside_mitsuba(name, partial(for_mitsuba, medium == CLOUD), STAGE + medium)


def added_cost(name: str, plain: str, changed: str) -> str:
    ratios = []
    for label, options in (("whitted", ("--method", "whitted")), ("path", ("--method", "path", "--samples", 64))):
        scripts = (written("plain.rts", plain), written("changed.rts", changed))
        before, after = (render(script, "--size", "400x300", *options, runs=1).seconds for script in scripts)
        ratios.append(f"{label} {before:.2f} to {after:.2f} s, {after / before:.2f} times")
    return f"{name}: {'; '.join(ratios)}"


def air() -> Iterator[str]:
    scenes = {name: (SCENES / f"{name}.rts").read_text() for name in ("table", "town", "swarm", "everyday")}
    for name, text in scenes.items():
        yield added_cost(f"thin fog in {name} (target: 2)", text, f"{text}\nfog {{ distance: 400 }}")
    for name, text in scenes.items():
        film = f"{text}\nanimation {{ frames: 2 }}\nsphere {{ center: [frame, 1, 0], radius: 0.3 }}"
        blurred = film.replace("camera {", "camera { shutter: 0.5,")
        yield added_cost(f"a blurred ball in {name} (target: 1.5)", film, blurred)
