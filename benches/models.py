"""Loading a large model, and placing a small one many times."""

import math
import struct
from collections.abc import Iterator
from pathlib import Path

from measure import render, written

# The picture is tiny, so that the time is that of loading and building.
SMALL = ("--size", "64x48", "--samples", "1")


def write_ring(path: Path, around: int, across: int) -> None:
    """A rippled ring as binary PLY, with two triangles for each of its vertices."""
    count = around * across
    header = f"""ply
format binary_little_endian 1.0
element vertex {count}
property float x
property float y
property float z
element face {2 * count}
property list uchar int vertex_indices
end_header
"""
    vertex, faces = struct.Struct("<3f"), struct.Struct("<B3iB3i")
    with path.open("wb") as file:
        file.write(header.encode())
        for i in range(around):
            u = math.tau * i / around
            for j in range(across):
                v = math.tau * j / across
                tube = 0.4 + 0.02 * math.sin(24 * u) * math.sin(10 * v)
                radius = 1 + tube * math.cos(v)
                file.write(vertex.pack(radius * math.cos(u), tube * math.sin(v), radius * math.sin(u)))
        for i in range(around):
            row, next_row = i * across, (i + 1) % around * across
            for j in range(across):
                k = (j + 1) % across
                file.write(faces.pack(3, row + j, row + k, next_row + k, 3, row + j, next_row + k, next_row + j))


def models() -> Iterator[str]:
    write_ring(Path("large.ply"), 2500, 1000)
    large = written("large.rts", 'mesh { file: "large.ply" }')
    yield f"five million triangles from binary PLY (target: 5 s, 1000 MB): {render(large, *SMALL)}"
    write_ring(Path("small.ply"), 25, 20)
    loop = 'for i in 0..1_000_000 { mesh { file: "small.ply" }.translate([i % 1000, 0, floor(i / 1000)] * 3) }'
    yield f"a million placements of one mesh (target: 300 MB): {render(written('many.rts', loop), *SMALL)}"
