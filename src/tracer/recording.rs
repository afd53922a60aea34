//! Every material, light, camera and closed-form shape can be recorded as a shader that naga accepts.

use super::integrator::{Lens, Projection, Sampler};
use super::lanes::{Color, Double, Float, Lanes, Mask, Point, Ray, Record, Vector, Wgsl, Word};
use super::lights::{Emitter, Light, Lights, Luminaire, Panel, Sheet, Site};
use super::materials::{AnyBsdf, Frame, MaterialKind};
use super::math::Rgb;
use super::shapes::{self, Crossing, Formulas, Lathe, Patch, Prism, Search, Spot, Uv, with_kinds};
use glam::{DVec2, DVec3};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// With no capabilities, it takes only what WebGPU has everywhere.
fn validate(shader: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(shader).map_err(|error| error.emit_to_string(shader))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(shader))
}

fn accepts<In: Record<Wgsl>, Out: Record<Wgsl>>(name: &str, function: impl FnOnce(In) -> Out) {
    if let Err(error) = validate(&Wgsl::record(function)) {
        panic!("{name}: {error}");
    }
}

#[test]
fn a_branch_and_a_loop_are_written_as_such_and_a_wrong_shader_is_refused() {
    let shader = Wgsl::record(|x: Float<Wgsl>| {
        let halved = super::lanes::repeat!(x.gt(1.0), x, |x, _| (x * 0.5, x.gt(2.0)));
        super::lanes::branch!(halved.lt(0.0), halved, -halved)
    });
    assert_eq!(validate(&shader), Ok(()));
    assert_eq!((shader.matches("while ").count(), shader.matches("if ").count()), (1, 1));
    assert!(validate(&shader.replace("5e-1f", "1u")).is_err());
}

#[test]
fn every_material_is_recorded() {
    type Given = ([[Color<Wgsl>; 4]; 2], [Vector<Wgsl>; 3], ([Float<Wgsl>; 2], [Float<Wgsl>; 3], Mask<Wgsl>));
    for (kind, follows_diffuse) in MaterialKind::ALL.iter().flat_map(|kind| [(*kind, false), (*kind, true)]) {
        accepts(
            &format!("{kind:?}"),
            |(fields, [normal, view, direction], ([ior_ratio, gain], u, is_outside)): Given| {
                let bsdf = AnyBsdf::new(kind, &std::array::from_fn(|field| fields[field / 4][field % 4]));
                let at = Frame { normal, view, ior_ratio, gain, is_outside, follows_diffuse };
                // What is not given back is recorded all the same.
                let _ = (bsdf.delta_lobes(&at), bsdf.emission(is_outside), bsdf.interior());
                let _ = (bsdf.ambient_response(&at), bsdf.total_reflectance(&at), bsdf.albedo(&at));
                (bsdf.eval(&at, direction), bsdf.sample(&at, &u), bsdf.takes_light(&at))
            },
        );
    }
}

type Asked = (Ray<Wgsl>, [Double<Wgsl>; 2], (Word<Wgsl>, [Float<Wgsl>; 2], Mask<Wgsl>));

fn formulas(
    shape: &impl Formulas<Wgsl>,
    (ray, [near, far], (part, u, active)): Asked,
) -> (Crossing<Wgsl>, Patch<Wgsl>, Uv<Wgsl>) {
    let spot = Spot { point: ray.origin, part, active };
    let _ = (shape.span(&ray), shape.contains(ray.origin, active), shape.sample_area(u, active));
    let _ = (shape.rounded(&spot), shape.anchor(&spot), shape.color(&spot));
    (shape.cross(&Search { ray, near, far, active, any_will_do: false }), shape.patch(&spot), shape.uv(&spot))
}

#[test]
fn every_closed_form_shape_is_recorded() {
    macro_rules! check {
        (closed_form { $($name:ident $table:ident: $holder:ty,)* } $($stored:tt)*) => {
            $(accepts(stringify!($name), |(shape, asked): (shapes::$name<Wgsl>, Asked)| formulas(&shape, asked));)*
        };
    }
    with_kinds!(check! {});
}

#[test]
fn the_walks_of_a_lathe_and_a_prism_are_recorded() {
    let points = vec![DVec2::X, DVec2::ONE, DVec2::new(0.5, 2.0)];
    accepts("lathe", |asked| formulas(&Lathe::new(points.clone(), true), asked));
    accepts("prism", |asked| formulas(&Prism::new(points.clone(), 1.0), asked));
}

#[test]
fn every_light_is_recorded() {
    accepts("light", |(light, (ray, [behind, far], (_, u, _))): (Luminaire<Wgsl>, Asked)| {
        (light.sample(ray.origin, u), light.seen(&ray, behind, far))
    });
    type Given = ((Emitter<Wgsl>, Panel<Wgsl>, Sheet<Wgsl>), (Site<Wgsl>, [Point<Wgsl>; 2]), Asked);
    let emitters = super::lights::Emitters::new(Vec::new());
    accepts("emitter", |((emitter, panel, sheet), (site, on_sheet), (_, [distance, _], (index, u, active))): Given| {
        let samples = [
            emitter.sample_round(&site, u, active),
            emitter.sample_panel(&panel, site.position, u, active),
            emitter.sample_sheet(&sheet, site.position, on_sheet),
        ];
        (samples, emitters.pdf(index, &site, on_sheet, distance, active))
    });
    let light = |x: u8| Light::Point {
        position: DVec3::X * f64::from(x),
        color: Rgb::ONE,
        falloff: true,
        radius: 0.0,
        beam: None,
    };
    let tree = Lights::new(&(0..99).map(light).collect::<Vec<_>>()).tree;
    accepts("tree", |(site, (_, _, (lamp, [u, _], active))): (Site<Wgsl>, Asked)| {
        (tree.seen_from(&site).pick(u, active), tree.frequency(lamp, &site, lamp.lanes().word(0), active))
    });
}

#[test]
fn every_camera_is_recorded_with_the_sampler() {
    for projection in [Projection::Perspective, Projection::Orthographic, Projection::Panorama] {
        accepts(&format!("{projection:?}"), |(lens, [x, y, index]): (Lens<Wgsl>, [Word<Wgsl>; 3])| {
            let [across, down, on_lens @ ..] = Sampler::new(x, y, index, 7).draw(x.lanes().mask(true));
            lens.ray(projection, [(x.to_float() + across).widen(), (y.to_float() + down).widen()], on_lens)
        });
    }
}
