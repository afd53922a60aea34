"""Writes GLB files of rippled rings, whose textures have as much detail as photographs do."""

import json
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def png(pixels: Floats) -> bytes:
    """From rows of three or four values between 0 and 1."""
    height, width, channels = pixels.shape
    rows = (pixels.clip(0, 1) * 255 + 0.5).astype(np.uint8).reshape(height, -1)
    # Each row is stored as its difference from the one above, as encoders mostly choose.
    filtered = np.insert(rows - np.insert(rows[:-1], 0, 0, axis=0), 0, 2, axis=1)
    header = struct.pack(">2I5B", width, height, 8, 2 if channels == 3 else 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(filtered.tobytes(), 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def clouds(side: int, seed: int) -> Floats:
    """Noise that tiles, with a mean of 0 and a deviation of 1."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)) + 8 / side
    white = np.fft.rfft2(np.random.default_rng(seed).standard_normal((side, side)))
    values = np.fft.irfft2(white / frequency**1.6)
    return np.asarray((values - values.mean()) / values.std(), np.float64)


@dataclass
class Glb:
    parts: dict[str, list[Any]] = field(default_factory=dict)
    data: bytearray = field(default_factory=bytearray)

    def add(self, kind: str, **part: object) -> int:
        self.parts.setdefault(kind, []).append(part)
        return len(self.parts[kind]) - 1

    def view(self, data: bytes) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data))
        self.data += data + bytes(-len(data) % 4)
        return view

    def floats(self, values: Floats) -> int:
        rows = values.reshape(-1, values.shape[-1]).astype("<f4")
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        view = self.view(rows.tobytes())
        return self.add(
            "accessors", bufferView=view, componentType=5126, count=len(rows), type=f"VEC{rows.shape[1]}", **bounds
        )

    def texture(self, pixels: Floats) -> dict[str, int]:
        image = self.add("images", bufferView=self.view(png(pixels)), mimeType="image/png")
        return {"index": self.add("textures", source=image)}

    def material(self, side: int, seed: int, glows: bool = False) -> int:
        """Worn paint over metal: a colour, a roughness with a metalness, a normal map, and with `glows` a dim emission."""
        wear, grain = clouds(side, seed), clouds(side, seed + 100)
        paint = np.random.default_rng(seed).uniform(0.2, 0.9, 3)
        is_bare = (wear > 0.8)[..., None]
        color = np.where(is_bare, 0.85, paint) + 0.05 * grain[..., None]
        finish = np.dstack([np.ones_like(wear), 0.5 - 0.1 * wear + 0.04 * grain, is_bare[..., 0]])
        normal = np.dstack([*(np.gradient(grain, axis=axis) * side / 600 for axis in (1, 0)), np.ones_like(wear)])
        normal /= np.linalg.norm(normal, axis=2, keepdims=True)
        core = {"baseColorTexture": self.texture(color), "metallicRoughnessTexture": self.texture(finish)}
        embers = np.dstack([wear < -2.5] * 3) * np.array([1.0, 0.4, 0.1])
        more = {"emissiveTexture": self.texture(embers), "emissiveFactor": [1, 1, 1]} if glows else {}
        return self.add("materials", pbrMetallicRoughness=core, normalTexture=self.texture(normal / 2 + 0.5), **more)

    def sheet(self, points: Floats, normals: Floats, repeats: tuple[int, int], material: int) -> None:
        """From a grid of points, with no tangents."""
        rows, columns, _ = points.shape
        uv = np.dstack(np.meshgrid(np.linspace(0, repeats[1], columns), np.linspace(0, repeats[0], rows)))
        corners = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
        indices = (corners[:, None] + np.array([0, 1, columns + 1, 0, columns + 1, columns])).astype("<u4")
        view = self.view(indices.tobytes())
        primitive = {
            "attributes": {
                "POSITION": self.floats(points),
                "NORMAL": self.floats(normals),
                "TEXCOORD_0": self.floats(uv),
            },
            "indices": self.add("accessors", bufferView=view, componentType=5125, count=indices.size, type="SCALAR"),
            "material": material,
        }
        self.add("nodes", mesh=self.add("meshes", primitives=[primitive]))

    def ring(self, center: tuple[float, float], around: int, across: int, material: int) -> None:
        v, u = np.meshgrid(np.linspace(0, 2 * np.pi, across + 1), np.linspace(0, 2 * np.pi, around + 1))
        outwards = np.dstack([np.cos(u), 0 * u, np.sin(u)])
        normals = outwards * np.cos(v)[..., None] + np.dstack([0 * v, np.sin(v), 0 * v])
        self.sheet(0.6 * outwards + 0.3 * normals + [center[0], 0.3, center[1]], normals, (2, 1), material)

    def floor(self, material: int) -> None:
        corners = np.array([[[-12.0, 0, 12], [12, 0, 12]], [[-12, 0, -12], [12, 0, -12]]])
        self.sheet(corners, np.tile([0.0, 1, 0], (2, 2, 1)), (4, 4), material)

    def write(self, path: Path) -> None:
        scenes = [{"nodes": list(range(len(self.parts["nodes"])))}]
        whole = {
            "asset": {"version": "2.0"},
            "buffers": [{"byteLength": len(self.data)}],
            "scenes": scenes,
            **self.parts,
        }
        text = json.dumps(whole).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        path.write_bytes(struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks)
