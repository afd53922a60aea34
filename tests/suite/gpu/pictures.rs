//! The GPU's pictures, against the processor's. Both draw the same numbers, so they agree pixel by pixel.

use super::gpu;
use crate::support::{Folder, scene};
use rts::language::eval::Scene;
use rts::tracer::film::Film;
use rts::tracer::gpu::{Gpu, Outcome, Patience};
use rts::tracer::integrator::{Progress, Shot};
use rts::tracer::lanes::Obstacle;

const STAGE: &str = "image { width: 64, height: 48 }\ncamera { position: [0.3, 3, 7], look_at: [0, 0.8, 0] }\n";

fn blank(shot: &Shot) -> Film {
    Film::new(shot.image.width, shot.image.height)
}

fn expose(gpu: &Gpu, shot: &Shot, film: &mut Film, samples: u32) -> Outcome {
    gpu.try_expose(shot, (film, samples), (&Progress::default(), None), Patience::Waits)
}

/// The light, the cover and the guides of each pixel.
fn values(film: &Film) -> Vec<[glam::Vec4; 3]> {
    let of_tile = |tile: &rts::tracer::film::Tile| {
        let guide = |at: usize| tile.guides.get(at).copied().unwrap_or_default();
        let own = |(at, sum): (usize, &glam::Vec4)| {
            [*sum, guide(at).albedo, guide(at).normal].map(|sum| sum / tile.samples as f32)
        };
        tile.sums.iter().enumerate().map(own).collect::<Vec<_>>()
    };
    film.tiles.iter().flat_map(of_tile).collect()
}

#[track_caller]
fn assert_alike(scene: &Scene) {
    let Some(gpu) = gpu() else { return };
    let shot = scene.shot();
    let (mut on_gpu, mut on_processor) = (blank(&shot), blank(&shot));
    assert_eq!(expose(&gpu, &shot, &mut on_gpu, shot.settings.samples()), Outcome::Rendered);
    shot.expose(&mut on_processor, shot.settings.samples(), &Progress::default(), None);
    let (got, wanted) = (values(&on_gpu), values(&on_processor));
    assert_eq!(got.len(), wanted.len());
    assert!(wanted.iter().any(|pixel| pixel[0] != wanted[0][0]), "the picture is blank");
    let is_near = |(a, b): (&glam::Vec4, &glam::Vec4)| (a - b).abs().cmple(b.abs() * 0.02 + 0.01).all();
    let differing = got.iter().zip(&wanted).filter(|(got, wanted)| !got.iter().zip(*wanted).all(is_near)).count();
    assert!(differing * 100 <= wanted.len(), "{differing} of {} pixels differ", wanted.len());
}

#[track_caller]
fn assert_staged_alike(text: &str) {
    assert_alike(&scene(&format!("{STAGE}{text}")));
}

#[test]
fn instances_within_instances_keep_their_materials_and_patterns() {
    assert_staged_alike(
        "fn tree(level) {
            if level == 0 { return group { sphere { radius: 0.7 }, cone { from: [0, 0, 0], to: [0, 1.4, 0], radius: 0.4, color: red } } }
            let twig = tree(level - 1)
            group { for i in 0..9 { twig.scale(0.5).translate([1, 0.2 * i, 0]).rotate_y(i * 40deg) } }
        }
        group { material: plastic { color: |hit| 0.5 + 0.5 * hit.position }, tree(5) }.scale(1.5)
        plane {}",
    );
}

#[test]
fn set_operations_take_every_kind_of_operand() {
    assert_staged_alike(
        "let cube = mesh {
            vertices: map(0..8, |i| [i % 2, floor(i / 2) % 2, floor(i / 4)])
            faces: [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
        }
        plane {}
        difference {
            union { box { center: [0, 0.5, 0], size: [5, 1, 3] }, sphere { center: [0, 1, 0], color: blue } }
            torus { center: [0, 1, 0], radius: 1, tube: 0.3, color: red }
            cube.translate([1.5, 0, 0.5])
            prism { outline: [[-2.2, 0], [-1.2, 0.6], [-2.2, 1.5]], color: green }
            intersection {
                lathe { profile: [[0.2, 0], [0.7, 1], [0.3, 2]], color: yellow }.translate([1.7, 0, -0.6])
                sdf { distance: |p| length(p - [1.7, 1, -0.6]) - 0.65 }
            }
            for i in 0..9 { cylinder { from: [i / 4 - 1, 0, 1.3], to: [i / 4 - 1, 1, 1.3], radius: 0.1 } }
        }",
    );
}

const GLASSES: &str = "plane { color: checker(0.3, 0.9) }
    box { center: [0, 1, 0], size: 2, material: glass { color: #c0ffe0, distance: 2 } }
    box { center: [0, 0.5, 0], size: [2, 1, 1], material: glass { ior: 1.33, color: #ffc0c0 } }
    sphere { center: [0.8, 1.5, 0.5], radius: 0.7, material: glass { ior: 1.1 } }\n";

#[test]
fn glass_in_glass_tints_its_shadows() {
    assert_staged_alike(&format!(
        "render {{ samples: 1 }}\nlight {{ position: [3, 6, 2] }}\nlight {{ position: [0, 1, 0], color: 0.3 }}\n{GLASSES}"
    ));
}

#[test]
fn a_thin_glass_lies_flush_on_its_table() {
    assert_staged_alike(
        "render { samples: 1 }
        box { center: [0, -0.5, 0], size: [9, 1, 9], color: checker(0.3, 0.9) }
        cone { from: [0.3, 0, 0.7], to: [0.3, 0.02, 0.7], radius: 2, material: glass {} }.rotate_x(10deg).rotate_x(-10deg)",
    );
}

#[test]
fn a_view_may_begin_in_glass() {
    for camera in ["projection: \"orthographic\", height: 3", "fov: 100deg", "projection: \"panorama\""] {
        assert_alike(&scene(&format!(
            "image {{ width: 48, height: 32 }}\nrender {{ samples: 1 }}\nlight {{ position: [3, 6, 2] }}\n{GLASSES}
            camera {{ position: [0.5, 1.55, 0.6], look_at: [0.1, 1.3, -1], {camera} }}"
        )));
    }
}

#[test]
fn paths_find_caustics_and_give_the_guides() {
    assert_staged_alike(&format!(
        "render {{ method: \"path\", samples: 5, depth: 6, clamp: 20 }}
        light {{ position: [-3, 6, 1], radius: 0.3 }}
        sphere {{ center: [-2.2, 0.7, 0], radius: 0.7, material: metal {{ roughness: 0.3 }} }}\n{GLASSES}"
    ));
}

#[test]
fn every_kind_of_lamp_is_sampled() {
    assert_staged_alike(
        "render { method: \"path\", samples: 2, depth: 3 }
        background { color: |d| 0.1 + 40 * smoothstep(0.98, 0.99, dot(d, normalize([1, 2, 1]))) }
        plane { material: plastic {} }
        for i in 0..40 { light { position: [i / 5 - 4, 3, i % 3], radius: 0.1, falloff: true, intensity: 0.2 } }
        let glow = emissive { intensity: 3 }
        torus { center: [-2, 1, 0], radius: 0.5, tube: 0.1, material: glow }
        mesh { vertices: [[0, 1, -2], [1, 1, -2], [1, 2, -2], [0, 3, -2]], faces: [[0, 1, 2, 3]], material: glow }
        quad { corners: [[1, 0.2, 1], [2, 0.2, 1], [2, 1, 1], [1, 1, 1]], material: glow }
        sphere { center: [2.5, 1, -1], radius: 0.5, material: emissive { color: |hit| 4 * hit.uv.x } }
        difference { material: glow, box { center: [0, 0.6, 0], size: 0.7 }, sphere { center: [0, 0.6, 0], radius: 0.45 } }",
    );
}

#[test]
fn hash_noise_and_cells_have_the_processors_values() {
    assert_staged_alike(
        "render { samples: 1 }
        fn paint(hit) {
            let cell = floor(hit.position * 2)
            let spot = hit.position * 3.1 - 7
            if hit.position.x < -1.5 { return [hash(cell), hash(cell.xz + 0.1), hash(cell.x * 7.3 - cell.z / 3)] }
            if hit.position.x < 0 { return [hash(hash(cell)), hash(cell.z % 0.7), hash(cell.z * 73856093 + max(cell.x, -1.1))] }
            [noise(spot) / 2 + 0.5, voronoi(spot), (-1) ^ cell.x * 0.2 + 0.5]
        }
        plane { material: unlit { color: paint } }",
    );
}

#[test]
fn fields_share_a_pattern() {
    assert_staged_alike(
        "fn paint(hit) { 0.5 + 0.4 * sin(3 * hit.position) }
         plane { material: phong { ambient: |hit| 0.2 * paint(hit), diffuse: |hit| 0.6 * paint(hit) } }
         sphere { center: [0, 1, 0], material: phong { ambient: 0.1, diffuse: paint, specular: paint } }",
    );
}

#[test]
fn textures_bumps_and_a_models_own_looks_show() {
    let folder = Folder::with(format!(
        "{STAGE}render {{ samples: 2 }}
        plane {{ color: texture(\"bytes.ppm\") }}
        sphere {{ center: [-1.5, 1, 0], material: matte {{ color: texture(\"floats.exr\"), bump: |hit| 0.1 * sin(hit.uv.x * 50) }} }}
        mesh {{ file: \"model.obj\" }}"
    ));
    folder.write("bytes.ppm", "P3 3 2 255  255 0 0  0 200 0  9 9 255  90 90 90  255 255 0  0 0 0 ");
    let floats = image::Rgb32FImage::from_fn(5, 4, |x, y| image::Rgb([x as f32 / 5.0, y as f32 / 4.0, 0.3]));
    floats.save(folder.path("floats.exr")).unwrap();
    folder.write("model.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nmap_Kd bytes.ppm\n").write(
        "model.obj",
        "mtllib model.mtl\nv 0 0 1\nv 3 0 1\nv 3 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvn 1 0 1\nvn 0 1 1\n\
         usemtl a\nf 1//1 3//2 4//1\nusemtl b\nf 1/1 2/2 3/3\n",
    );
    assert_alike(&folder.scene());
}

#[test]
fn layers_veils_and_leaves_show_under_both_methods() {
    for method in ["whitted", "path"] {
        assert_staged_alike(&format!(
            "render {{ method: \"{method}\", samples: 2, depth: 4 }}\nsun {{ direction: [1, -2, -1] }}
            plane {{ material: mix(matte {{}}, pbr {{ metallic: 1, anisotropy: 0.8 }}, |hit| fract(hit.position.x)) }}
            disk {{ center: [0, 0, 2], radius: 1, material: matte {{ color: red, opacity: 0.5 }} }}
            sphere {{ center: [-2, 1, 0], material: pbr {{ coat: 1, sheen: blue, normal_map: |hit| [hit.uv.y, 0.5, 1] }} }}
            sphere {{ center: [0, 1, 0], material: matte {{ translucency: 0.5, opacity: |hit| 0.5 + hit.position.x }} }}
            sphere {{ center: [2, 1.1, 0], material: pbr {{ transmission: 0.8, roughness: 0.2 }} }}"
        ));
    }
}

#[test]
fn a_cloud_of_points_and_a_far_cut_out_show() {
    let folder = Folder::with(format!(
        "{STAGE}render {{ samples: 2 }}\nplane {{ color: texture(\"a.png\", wrap: \"mirror\") }}\nmesh {{ file: \"a.obj\" }}"
    ));
    let point = |at: u16| format!("v {} {} 0 1 {} 0\n", f32::from(at % 9) / 2.0 - 2.0, f32::from(at / 9) / 2.0, at % 2);
    folder.write("a.obj", (0..45).map(point).collect::<String>());
    let picture = image::RgbaImage::from_fn(61, 40, |x, y| [4 * x, 6 * y, 90, x * y].map(|level| level as u8).into());
    picture.save(folder.path("a.png")).unwrap();
    assert_alike(&folder.scene());
}

#[test]
fn an_endless_field_has_its_depths_and_normals() {
    for method in ["normals", "depth"] {
        assert_staged_alike(&format!(
            "render {{ method: \"{method}\", samples: 1 }}
            sdf {{ distance: |p| p.y + 0.4 * sin(p.x) * cos(p.z) * exp(-length(p) / 9) }}"
        ));
    }
}

#[test]
fn a_scene_far_from_the_origin_is_recentred() {
    assert_alike(&scene(
        "let away = [3e6, -2e6, 1e6]
        image { width: 64, height: 48 }
        camera { position: away + [0, 3, 7], look_at: away }
        light { position: away + [3, 6, 2] }
        plane { point: away }
        disk { center: away + [-2, 1, 0], radius: 0.7 }
        torus { center: away + [2, 0.5, 0], radius: 0.7, tube: 0.2 }
        sphere { center: away + [0, 0.3, 2], radius: 0.3, material: emissive {} }
        sphere { color: checker(0, 1, size: 0.3) }.translate(away + [0, 1, 0])
        difference { box { center: away + [2, 1.5, -1] }, sphere { center: away + [2, 1.5, -1], radius: 0.6 } }
        mesh { vertices: map([[-3, 0, 1], [-2, 0, 2], [-2, 1, 1]], |p| p + away), faces: [[0, 1, 2]] }
        for i in 0..40 { box { center: away + [i / 5 - 4, 0, -2], size: 0.15 } }",
    ));
}

#[test]
fn what_32_bits_would_get_wrong_goes_to_the_processor() {
    let Some(gpu) = gpu() else { return };
    let thin_coat = "sphere { radius: 1.0000002, color: red }\nsphere { color: blue }";
    let far_pattern = "plane { color: |hit| fract(hit.position.x + 1e8) }";
    let small_coat = "sphere { radius: 0.250002, color: red }\nsphere { radius: 0.25, color: blue }";
    for text in [thin_coat, small_coat, far_pattern] {
        let scene = scene(&format!("{STAGE}{text}"));
        let shot = scene.shot();
        assert_eq!(expose(&gpu, &shot, &mut blank(&shot), 1), Outcome::Refused(Obstacle::Scales), "{text}");
        assert_eq!(Shot { accelerator: Some(&gpu), ..shot }.render().to_rgb8(), shot.render().to_rgb8());
    }
}

#[test]
fn a_wide_floor_a_narrow_beam_and_a_steep_step_keep_their_digits() {
    assert_staged_alike(
        "render { samples: 1, ambient: 0 }
        quad { corners: [[-1e5, 0, 1e5], [1e5, 0, 1e5], [1e5, 0, -1e5], [-1e5, 0, -1e5]] }
        sphere { center: [0, 1, 0], color: |hit| exp(300 * hit.position.x) / (1 + exp(300 * hit.position.x)) }
        spot { position: [5000, 2000, 1000], look_at: [0, 0, 0], angle: 0.03deg }",
    );
}

#[test]
fn no_light_leaks_into_a_closed_room() {
    let Some(gpu) = gpu() else { return };
    let scene = scene(&format!(
        "{STAGE}render {{ method: \"path\", samples: 128 }}\nbackground {{ color: 1 }}
        let wall = quad {{ corners: [[-9, -9, 9], [9, -9, 9], [9, 9, 9], [-9, 9, 9]], color: 0.9 }}
        for turn in 0..4 {{ wall.rotate_y(turn * 90deg) }}
        for turn in [-1, 1] {{ wall.rotate_x(turn * 90deg) }}"
    ));
    let shot = scene.shot();
    let mut film = blank(&shot);
    assert_eq!(expose(&gpu, &shot, &mut film, 128), Outcome::Rendered);
    assert_eq!(values(&film).iter().filter(|pixel| pixel[0].x > 0.0).count(), 0);
}

#[test]
fn lists_grow_for_a_hall_of_mirrors_and_many_shells() {
    assert_staged_alike(
        "render { samples: 1, depth: 30 }
        plane { color: checker(0.3, 0.9) }
        for i in 0..14 { sphere { center: [0, 1.5, 0], radius: 1.4 - i * 0.09, material: glass { ior: 1.01 + i * 0.004 } } }",
    );
}

#[test]
fn passes_make_no_difference_and_noise_stops_the_same_tiles() {
    let Some(gpu) = gpu() else { return };
    let scene = scene(&format!(
        "{STAGE}render {{ method: \"path\", noise: 0.02, samples: 96 }}\nbackground {{ color: 1 }}\nsphere {{ center: [-2, 0, 0] }}\nbox {{ center: [-2, -1, 0], size: 1.9 }}"
    ));
    let shot = scene.shot();
    let [mut at_once, mut in_passes, mut on_processor] = [(); 3].map(|()| blank(&shot));
    assert_eq!(expose(&gpu, &shot, &mut at_once, 96), Outcome::Rendered);
    for samples in [1, 7, 40, 96] {
        assert_eq!(expose(&gpu, &shot, &mut in_passes, samples), Outcome::Rendered);
    }
    assert_eq!(values(&at_once), values(&in_passes));
    shot.expose(&mut on_processor, 96, &Progress::default(), None);
    let counts = |film: &Film| film.tiles.iter().map(|tile| tile.samples).collect::<Vec<_>>();
    assert_eq!(counts(&at_once), counts(&on_processor));
    assert!(counts(&at_once).contains(&32));
    assert_eq!(gpu.tally().shaders, 1);
}

#[test]
fn figures_have_their_shapes_their_hidden_parts_and_their_caught_shadows() {
    for method in ["whitted", "path"] {
        assert_staged_alike(&format!(
            "render {{ method: \"{method}\", samples: 4 }}
            background {{ color: 0.3, backdrop: [1, 0.9, 0.8] }}
            sun {{ direction: [1, -2, -1] }}
            plane {{ material: shadow_catcher {{}} }}
            box {{ center: [-2, 0.5, 0], round: 0.3, color: red, shadow: false }}
            cylinder {{ from: [2, 0, 0], to: [2, 1, 0], radius: 0.6, round: 0.2 }}
            sphere {{ center: [0, 1, 2], radius: 0.5, visible: false }}
            tube {{ points: [[-1, 0.3, 0], [0, 2, 0], [1, 0.3, 0]], radius: [0.1, 0.4, 0.2], color: |hit| hit.uv.x }}
            text {{ string: \"R\", size: 2, facing: \"camera\" }}.translate([1, 2, 0])"
        ));
    }
}

#[test]
fn a_lost_device_leaves_its_samples_to_the_processor() {
    let Some(gpu) = gpu() else { return };
    let scene = scene(&format!("{STAGE}render {{ samples: 8 }}\nsphere {{}}"));
    let shot = Shot { accelerator: Some(&gpu), ..scene.shot() };
    let mut film = blank(&shot);
    assert_eq!(expose(&gpu, &shot, &mut film, 4), Outcome::Rendered);
    let so_far = values(&film);
    gpu.destroy();
    assert!(matches!(expose(&gpu, &shot, &mut film, 8), Outcome::Refused(Obstacle::Lost(_))));
    assert_eq!(values(&film), so_far);
    let progress = Progress::default();
    assert!(shot.expose(&mut film, 8, &progress, None));
    assert_eq!(progress.samples.into_inner(), 4 * 64 * 48);
}

#[test]
fn a_sketch_never_waits_for_a_shader() {
    let Some(gpu) = gpu() else { return };
    let [first, moved] = [1, 2].map(|radius| scene(&format!("{STAGE}sphere {{ radius: {radius} }}")));
    let sketch = |scene: &Scene| {
        gpu.try_expose(&scene.shot(), (&mut blank(&scene.shot()), 1), (&Progress::default(), None), Patience::Hurries)
    };
    assert_eq!(sketch(&first), Outcome::NotReady);
    assert_eq!(expose(&gpu, &first.shot(), &mut blank(&first.shot()), 1), Outcome::Rendered);
    assert_eq!(sketch(&moved), Outcome::Rendered);
    assert_eq!(gpu.tally().shaders, 1);
}

#[test]
fn dust_in_a_room_takes_several_suns() {
    assert_staged_alike(
        "render { method: \"path\", samples: 4, depth: 2 }
        background { color: 10 }
        for z in [-0.3, 0, 0.3] { sun { direction: [1, -0.2, z] } }
        difference { color: 0.2, box { size: 16 }, box { size: 15 }, box { center: [-8, 2, 0], size: 3 } }
        box { size: 15, material: volume { density: 0.05 } }",
    );
}

#[test]
fn media_scatter_glow_and_lie_under_a_skin() {
    assert_staged_alike(
        "render { method: \"path\", samples: 4, depth: 3 }
        sky { elevation: 20deg }
        fog { distance: 30 }
        spot { position: [2, 4, 0], falloff: true, intensity: 9 }
        plane {}
        difference { box { size: 2, material: volume { density: |p| 1 + noise(p), emission: [0.3, 0, 0] } }, sphere {} }
            .translate([0, 1, 0])
        sphere { center: [2, 0.5, 1], radius: 0.5, material: subsurface { color: 0.3, distance: 1 } }
        sphere { center: [-2, 0.5, 1], radius: 0.5, material: glass { dispersion: 1, inside: volume {} } }",
    );
}
