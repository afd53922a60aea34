"""Large data: a table from its file to a picture, edits beside it, and long curves."""

from collections.abc import Iterator

import numpy as np
from assets import FIRST_PICTURE
from measure import render, written
from watching import watching


def cloud(camera: int = 0, moon: int = 0) -> str:
    return f"""camera {{ position: [{camera}, 30, 90], look_at: [0, 0, 0] }}
light {{ position: [-99, 99, 99] }}
for i in 0..1000000 {{ sphere {{ center: random([-30, -9, -30], [30, 9, 30]), radius: 0.1, color: random() }} }}
sphere {{ center: [{moon}, 20, 0] }}"""


def knot(points: int, is_smooth: bool) -> float:
    scene = f"""let turns = linspace(0, tau, {points})
tube {{
    points: [[(2 + cos(7 * t)) * cos(3 * t), sin(7 * t), (2 + cos(7 * t)) * sin(3 * t)] for t in turns]
    radius: 0.15
    smooth: {str(is_smooth).lower()}
}}"""
    return render(written("knot.rts", scene)).seconds


def data() -> Iterator[str]:
    rows = np.random.default_rng(1).normal(size=(1_000_000, 4))
    np.savetxt("rows.csv", rows, fmt="%.5f", delimiter=",", header="x,y,z,heat", comments="")
    scene = written(
        "rows.rts",
        """for row in csv("rows.csv") {
    sphere { center: [row.x, row.y, row.z], radius: 0.01, color: viridis(row.heat / 4 + 0.5) }
}""",
    )
    yield f"a million rows as spheres (target: 2 s): {render(scene, *FIRST_PICTURE)}"
    with watching(cloud()) as live:
        yield f"the camera over a million spheres (target: 50 ms), {live.timed(lambda turn: cloud(camera=turn))}"
        yield f"one more sphere beside them, {live.timed(lambda turn: cloud(moon=turn))}"
    for is_smooth in (False, True):
        few, many = knot(1000, is_smooth), knot(100_000, is_smooth)
        kind = "smooth" if is_smooth else "straight"
        yield f"a {kind} tube of 1,000 points and of 100,000 (target: twice as long): {few:.3f} s, {many:.3f} s"
