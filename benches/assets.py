"""A large glTF model, cut-out leaves and a cloud of points; and textured `pbr` beside Cycles, which needs Python's `bpy`."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from glb import Glb, png
from measure import SCENES, render, written
from peers import RUNS, Pixels, at_equal_noise, pixels

WIDTH, HEIGHT, SAMPLES = 480, 320, 64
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


def in_cycles(seed: int) -> tuple[float, Pixels]:
    """Only the render is timed, and not the import. It has no denoiser, clamp or adaptive sampling, as rts has none."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath="rings.glb")
    bpy.ops.object.camera_add(location=(0, -7, 5), rotation=(math.atan2(7, 5), 0, 0))
    scene = bpy.context.scene
    scene.camera = bpy.context.object
    scene.camera.data.sensor_fit = "VERTICAL"
    scene.camera.data.angle_y = math.radians(30)
    bpy.ops.object.light_add(type="SUN", rotation=(0, math.pi / 4, 0))
    bpy.context.object.data.energy = math.pi
    bpy.context.object.data.angle = math.radians(10)
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (0.3, 0.4, 0.5)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    scene.render.image_settings.file_format = "OPEN_EXR"
    settings = {"samples": SAMPLES, "seed": seed, "use_denoising": False, "use_adaptive_sampling": False}
    settings |= {"sample_clamp_indirect": 0, "blur_glossy": 0, "diffuse_bounces": 12, "glossy_bounces": 12}
    for name, value in settings.items():
        setattr(scene.cycles, name, value)
    scene.cycles.pixel_filter_type = "BOX"
    start = time.perf_counter()
    bpy.ops.render.render()
    seconds = time.perf_counter() - start
    path = str(Path("cycles.exr").resolve())
    bpy.data.images["Render Result"].save_render(path)
    return seconds, np.array(bpy.data.images.load(path).pixels[:]).reshape(HEIGHT, WIDTH, 4)[..., :3]


def cycles() -> Iterator[str]:
    glb = Glb()
    materials = [glb.material(1024, seed) for seed in range(7)]
    glb.floor(materials[6])
    for ring in range(12):
        glb.ring((2 * (ring % 4) - 3, 2 * (ring // 4) - 2), 96, 48, materials[ring % 6])
    glb.write(Path("rings.glb"))
    scene = written(
        "rings.rts",
        f"""image {{ width: {WIDTH}, height: {HEIGHT} }}
render {{ method: "path", samples: {SAMPLES}, depth: 13 }}
camera {{ position: [0, 5, 7], look_at: [0, 0, 0], fov: 30deg }}
sun {{ direction: [-1, -1, 0], angle: 10deg }}
background {{ color: [0.3, 0.4, 0.5] }}
mesh {{ file: "rings.glb" }}""",
    )
    times, pictures = np.zeros((2, RUNS)), np.zeros((2, RUNS, HEIGHT, WIDTH, 3))
    for seed in range(RUNS):
        times[0, seed], pictures[0, seed] = in_cycles(seed)
        times[1, seed] = render(scene, "--seed", seed, runs=1, output="out.pfm").seconds
        pictures[1, seed] = pixels("out.pfm", WIDTH, HEIGHT, "<f4")
    yield f"textured pbr (target: 8): {at_equal_noise('Cycles', times, pictures)}"
