"""Path-traced scenes, each described once for both rts and Mitsuba."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Vector = list[float]
Node = dict[str, Any]
# As rts writes it, and the entries that give it to a shape of Mitsuba's.
Material = tuple[str, Node]


def rgb(color: Vector) -> Node:
    return {"type": "rgb", "value": color}


def matte(*color: float) -> Material:
    inner = {"type": "diffuse", "reflectance": rgb(list(color))}
    return f"matte {{ color: {list(color)} }}", {"bsdf": {"type": "twosided", "bsdf": inner}}


def metal(roughness: float) -> Material:
    inner: Node = {"type": "conductor"}
    if roughness:
        inner = {"type": "roughconductor", "distribution": "ggx", "alpha": roughness**2}
    return f"metal {{ color: 1, roughness: {roughness} }}", {"bsdf": {"type": "twosided", "bsdf": inner}}


def lamp(*color: float) -> Material:
    entries = matte(0, 0, 0)[1] | {"emitter": {"type": "area", "radiance": rgb(list(color))}}
    return f'emissive {{ color: {list(color)}, sides: "front" }}', entries


GLASS: Material = ("glass {}", {"bsdf": {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}})
# Each as rts writes it and as Mitsuba takes it, before it is scaled, turned about x and y, and moved.
SHAPES: dict[str, tuple[str, Node]] = {
    "sphere": ("sphere { ", {"type": "sphere"}),
    "box": ("box { size: 2, ", {"type": "cube"}),
    "square": ("quad { corners: [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], ", {"type": "rectangle"}),
    "ring": ('mesh { file: "ring.ply", smooth: false, ', {"type": "ply", "filename": "ring.ply", "face_normals": True}),
}


@dataclass
class Scene:
    width: int
    height: int
    depth: int
    position: Vector
    look_at: Vector
    fov: float
    sky: Vector
    # The direction of its light, and its intensity.
    sun: tuple[Vector, float] | None = None
    shapes: list[tuple[str, Material, Vector, Vector, float, float]] = field(default_factory=list)

    def add(self, shape: str, material: Material, size: float | Vector, at: Vector, x: float = 0, y: float = 0) -> None:
        self.shapes.append((shape, material, size if isinstance(size, list) else [size] * 3, at, x, y))

    def script(self) -> str:
        lines = [
            f"image {{ width: {self.width}, height: {self.height} }}",
            f'render {{ method: "path", samples: 64, depth: {self.depth} }}',
            f"camera {{ position: {self.position}, look_at: {self.look_at}, fov: {self.fov}deg }}",
            f"background {{ color: {self.sky} }}",
        ]
        if self.sun:
            lines.append(f"sun {{ direction: {self.sun[0]}, intensity: {self.sun[1]} }}")
        for shape, material, size, at, x, y in self.shapes:
            moves = f".scale({size}).rotate_x({x}deg).rotate_y({y}deg).translate({at})"
            lines.append(f"{SHAPES[shape][0]}material: {material[0]} }}{moves}")
        return "\n".join(lines)

    def for_mitsuba(self) -> Node:
        from mitsuba import ScalarTransform4f

        film = {"type": "hdrfilm", "width": self.width, "height": self.height, "rfilter": {"type": "box"}}
        view = ScalarTransform4f().look_at(self.position, self.look_at, [0, 1, 0])
        sensor = {"type": "perspective", "fov": self.fov, "fov_axis": "y", "to_world": view, "film": film}
        scene: Node = {"type": "scene", "integrator": {"type": "path", "max_depth": self.depth + 1}}
        scene["sensor"] = sensor | {"sampler": {"type": "multijitter"}}
        if any(self.sky):
            scene["sky"] = {"type": "constant", "radiance": rgb(self.sky)}
        if self.sun:
            scene["sun"] = {"type": "directional", "direction": self.sun[0], "irradiance": math.pi * self.sun[1]}
        for index, (shape, material, size, at, x, y) in enumerate(self.shapes):
            place = ScalarTransform4f().translate(at).rotate([0, 1, 0], y).rotate([1, 0, 0], x).scale(size)
            scene[f"shape{index}"] = SHAPES[shape][1] | material[1] | {"to_world": place}
        return scene


def scattered(index: int) -> Vector:
    return [index * step % 1 for step in (0.8191725134, 0.6710436067, 0.5497004779)]


def cornell() -> Scene:
    scene, white = Scene(256, 256, 7, [0, 0, 3.9], [0, 0, 0], 39.3, [0, 0, 0]), matte(0.886, 0.699, 0.666)
    scene.add("square", white, 1, [0, 0, -1])
    scene.add("square", white, 1, [0, -1, 0], x=-90)
    scene.add("square", white, 1, [0, 1, 0], x=90)
    scene.add("square", matte(0.57, 0.043, 0.044), 1, [-1, 0, 0], y=90)
    scene.add("square", matte(0.105, 0.378, 0.076), 1, [1, 0, 0], y=-90)
    scene.add("box", white, [0.3, 0.61, 0.3], [-0.33, -0.4, -0.28], y=18)
    scene.add("box", white, 0.3, [0.335, -0.71, 0.38], y=-17)
    scene.add("square", lamp(18.4, 13.9, 6.8), [0.23, 0.19, 1], [0, 0.99, 0], x=90)
    return scene


def marbles() -> Scene:
    scene = Scene(384, 216, 12, [13, 2, 3], [0, 0, 0], 20, [0.7, 0.8, 1])
    scene.add("square", matte(0.5, 0.5, 0.5), 40, [0, 0, 0], x=-90)
    for x, material in ((-4, matte(0.4, 0.2, 0.1)), (0, GLASS), (4, metal(0))):
        scene.add("sphere", material, 1, [x, 1, 0])
    for index in range(484):
        u = scattered(index)
        at = [index % 22 - 11 + 0.6 * u[0], 0.2, index // 22 - 11 + 0.6 * u[1]]
        if abs(at[2]) > 1 or abs(at[0]) > 5:
            scene.add("sphere", GLASS if index % 17 == 0 else metal(0.3) if index % 7 == 0 else matte(*u), 0.2, at)
    return scene


def studio() -> Scene:
    scene = Scene(320, 240, 8, [0, 2, 8], [0, 0.9, 0], 28, [0.1, 0.1, 0.1])
    scene.add("square", matte(0.6, 0.6, 0.6), 9, [0, 0, 0], x=-90)
    scene.add("square", lamp(6, 6, 6), 2, [-2, 5, 2], x=90)
    for x, material in ((-1.7, metal(0.35)), (0, matte(0.8, 0.8, 0.8)), (1.7, GLASS)):
        scene.add("ring", material, 0.65, [x, 0.93, 0], x=90, y=40)
    return scene


def lamps() -> Scene:
    scene = Scene(320, 240, 4, [0, 2.2, 3.2], [0, 0.6, 0], 35, [0, 0, 0])
    scene.add("square", matte(0.5, 0.5, 0.5), 5, [0, 0, 0], x=-90)
    scene.add("ring", matte(0.8, 0.8, 0.8), 0.6, [0, 0.6, 0], x=30)
    for index in range(100):
        x, z, power = scattered(index)
        color = [channel * (10 + 1500 * power**4) for channel in (x, power, 1 - x)]
        scene.add("sphere", lamp(*color), 0.05, [8 * x - 4, 3, 8 * z - 4])
    return scene


def room() -> Scene:
    scene = Scene(320, 240, 8, [1.7, 1.4, 2.8], [-0.6, 0.9, -1], 60, [8, 10, 14], sun=([1, -0.8, -0.3], 12))
    white = matte(0.8, 0.8, 0.8)
    for side in (-1, 1):
        scene.add("box", white, [2.2, 0.1, 3.2], [0, 1.5 + 1.6 * side, 0])
        scene.add("box", white, [2, 1.5, 0.1], [0, 1.5, 3.1 * side])
        scene.add("box", white, [0.1, 0.5, 1.35], [-2.1, 1.6, 1.85 * side])
    scene.add("box", white, [0.1, 1.5, 3.2], [2.1, 1.5, 0])
    scene.add("box", white, [0.1, 0.55, 3.2], [-2.1, 0.55, 0])
    scene.add("box", white, [0.1, 0.45, 3.2], [-2.1, 2.55, 0])
    scene.add("sphere", matte(0.7, 0.2, 0.1), 0.5, [0.6, 0.5, -1.6])
    scene.add("ring", metal(0.25), 0.4, [-0.9, 0.6, -1.8], x=90)
    return scene


def caustic() -> Scene:
    scene = Scene(320, 240, 8, [0, 4, 6], [0.3, 0.3, 0], 35, [0.02, 0.02, 0.02])
    scene.add("square", matte(0.6, 0.6, 0.6), 9, [0, 0, 0], x=-90)
    scene.add("sphere", GLASS, 0.7, [-1.3, 0.7, 0])
    scene.add("ring", GLASS, 0.55, [0.7, 0.8, 0.3], x=90, y=40)
    scene.add("box", metal(0), [0.025, 0.6, 1.25], [2.3, 0.61, -0.8], y=25)
    scene.add("sphere", lamp(1800, 1800, 1800), 0.15, [-5, 5, -2])
    return scene


PHOTOGRAPHS: dict[str, Callable[[], Scene]] = {
    make.__name__: make for make in (cornell, marbles, studio, lamps, room, caustic)
}
