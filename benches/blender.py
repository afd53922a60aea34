"""rts beside Blender's Cycles. It needs Python's `bpy`, which has a module `cycles` of its own."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from glb import Glb
from measure import written
from peers import SAMPLES, Pixels, at_equal_noise, write_meshes
from photographs import PHOTOGRAPHS, Node, Scene, Vector


def place(data: Any, matrix: Any) -> Any:
    import bpy

    thing = bpy.data.objects.new("thing", data)
    thing.matrix_world = matrix
    bpy.context.scene.collection.objects.link(thing)
    return thing


def set_stage(position: Vector, look_at: Vector, fov: float, sky: Vector) -> None:
    """Blender's world is taken with y up, as that of rts is."""
    import bpy
    from mathutils import Matrix

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, camera = bpy.context.scene, bpy.data.cameras.new("camera")
    camera.sensor_fit = "VERTICAL"
    camera.angle_y = math.radians(fov)
    back = np.subtract(position, look_at)
    right = np.cross([0, 1, 0], back)
    axes = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(back, right), back)])
    scene.camera = place(camera, Matrix.Translation(position) @ Matrix(axes.T.tolist()).to_4x4())
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*sky, 1)


def add_sun(direction: Vector, intensity: float, angle: float) -> None:
    import bpy
    import mathutils

    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy = math.pi * intensity
    sun.angle = math.radians(angle)
    place(sun, mathutils.Vector(direction).to_track_quat("-Z").to_matrix().to_4x4())


def material_of(entries: Node) -> Any:
    """From the entries that give it to a shape of Mitsuba's."""
    import bpy

    material = bpy.data.materials.new("material")
    tree = material.node_tree
    bsdf = entries["bsdf"].get("bsdf", entries["bsdf"])
    if "emitter" in entries:
        node, side, front = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("Emission", "NewGeometry", "Invert"))
        node.inputs["Color"].default_value = (*entries["emitter"]["radiance"]["value"], 1)
        tree.links.new(side.outputs["Backfacing"], front.inputs["Color"])
        tree.links.new(front.outputs[0], node.inputs["Strength"])
        material.cycles.emission_sampling = "FRONT"
    else:
        kind = {"diffuse": "Diffuse", "dielectric": "Glass"}.get(bsdf["type"], "Anisotropic")
        node = tree.nodes.new(f"ShaderNodeBsdf{kind}")
        node.inputs["Color"].default_value = (*bsdf.get("reflectance", {"value": [1, 1, 1]})["value"], 1)
        node.inputs["Roughness"].default_value = math.sqrt(bsdf.get("alpha", 0))
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


def mesh_of(shape: str) -> Any:
    import bpy

    if shape == "sphere":
        bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
        bpy.context.object.data.shade_smooth()
    elif shape == "box":
        bpy.ops.mesh.primitive_cube_add()
    elif shape == "square":
        bpy.ops.mesh.primitive_plane_add()
    else:
        bpy.ops.wm.ply_import(filepath=f"{shape}.ply")
        bpy.context.object.data.shade_flat()
    mesh = bpy.context.object.data
    mesh.materials.append(None)
    bpy.data.objects.remove(bpy.context.object)
    return mesh


def build(scene: Scene) -> None:
    import bpy
    from mathutils import Matrix

    set_stage(scene.position, scene.look_at, scene.fov, scene.sky)
    if scene.sun:
        add_sun(*scene.sun, angle=0)
    meshes = {shape: mesh_of(shape) for shape in {entry[0] for entry in scene.shapes}}
    for shape, (_, entries), size, at, x, y in scene.shapes:
        if shape == "sphere" and "emitter" in entries:
            # Cycles samples its own round lamp far better than a mesh that glows.
            lamp = bpy.data.lights.new("lamp", "POINT")
            lamp.color = entries["emitter"]["radiance"]["value"]
            lamp.energy = 4 * (math.pi * size[0]) ** 2
            lamp.shadow_soft_size = size[0]
            lamp.use_soft_falloff = False
            place(lamp, Matrix.Translation(at)).visible_camera = True
            continue
        turn = Matrix.Rotation(math.radians(y), 4, "Y") @ Matrix.Rotation(math.radians(x), 4, "X")
        slot = place(meshes[shape], Matrix.Translation(at) @ turn @ Matrix.Diagonal([*size, 1])).material_slots[0]
        slot.link = "OBJECT"
        slot.material = material_of(entries)


def in_cycles(make: Callable[[], None], size: tuple[int, int], depth: int, seed: int) -> tuple[float, Pixels]:
    """Only the render is timed. It has no denoiser, clamp or adaptive sampling, as rts has none."""
    import bpy

    make()
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "OPEN_EXR"
    settings = {"samples": SAMPLES, "seed": seed, "use_denoising": False, "use_adaptive_sampling": False}
    settings |= {"sample_clamp_indirect": 0, "blur_glossy": 0, "light_sampling_threshold": 0}
    settings |= {f"{kind}_bounces": depth - 1 for kind in ("max", "diffuse", "glossy", "transmission")}
    settings |= {"use_light_tree": len(bpy.data.lights) > 3}
    for name, value in settings.items():
        setattr(scene.cycles, name, value)
    scene.cycles.pixel_filter_type = "BOX"
    start = time.perf_counter()
    bpy.ops.render.render()
    seconds = time.perf_counter() - start
    path = str(Path("cycles.exr").resolve())
    bpy.data.images["Render Result"].save_render(path)
    return seconds, np.array(bpy.data.images.load(path).pixels[:]).reshape(size[1], size[0], 4)[::-1, :, :3]


def textured() -> str:
    glb = Glb()
    materials = [glb.material(1024, seed) for seed in range(7)]
    glb.floor(materials[6])
    for ring in range(12):
        glb.ring((2 * (ring % 4) - 3, 2 * (ring // 4) - 2), 96, 48, materials[ring % 6])
    glb.write(Path("rings.glb"))
    scene = Scene(480, 320, 13, [0, 5, 7], [0, 0, 0], 30, [0.3, 0.4, 0.5])
    rest = 'sun { direction: [-1, -1, 0], angle: 10deg }\nmesh { file: "rings.glb" }'

    def make() -> None:
        import bpy
        from mathutils import Matrix

        set_stage(scene.position, scene.look_at, scene.fov, scene.sky)
        add_sun([-1, -1, 0], 1, angle=10)
        bpy.ops.import_scene.gltf(filepath="rings.glb")
        # The importer has turned the model so that z is up.
        for thing in bpy.context.selected_objects:
            thing.matrix_world = Matrix.Rotation(-math.pi / 2, 4, "X") @ thing.matrix_world

    peer = partial(in_cycles, make, (scene.width, scene.height), scene.depth)
    return at_equal_noise("textured", "Cycles", peer, written("textured.rts", f"{scene.script()}\n{rest}"))


def cycles() -> Iterator[str]:
    # The importer tells of every mesh.
    logging.disable(logging.INFO)
    write_meshes()
    for name, describe in PHOTOGRAPHS.items():
        scene = describe()
        peer = partial(in_cycles, partial(build, scene), (scene.width, scene.height), scene.depth)
        yield at_equal_noise(name, "Cycles", peer, written(f"{name}.rts", scene.script()))
    yield textured()
