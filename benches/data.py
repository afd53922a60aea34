"""A large table, from its file to a picture."""

from collections.abc import Iterator

import numpy as np
from assets import FIRST_PICTURE
from measure import render, written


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
