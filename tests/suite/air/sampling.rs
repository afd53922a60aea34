//! Directions and distances against their densities.

use super::integral;
use crate::light::{assert_counts_fit, assert_follows_its_density, facing, sample};
use crate::support::scene;
use glam::{DVec3, Vec3A};
use rts::tracer::lanes::{self, Native, One, Wide};
use rts::tracer::materials::{AnyBsdf, Phase};
use rts::tracer::math::random::Sequence;
use rts::tracer::shapes::Span;
use rts::tracer::world::{Dice, NONE, Passage, Tracking, Traversal, World};

const FAR: f64 = 8.0;
const BINS: usize = 32;
const COUNT: u32 = 20_000;

fn phase(forward: f32) -> AnyBsdf<One> {
    AnyBsdf::Phase(Phase::of(Vec3A::ONE.into(), forward.into()))
}

#[test]
fn the_phase_function_follows_its_density_and_has_its_mean_cosine() {
    for forward in [-0.7, 0.0, 0.001, 0.4, 0.85] {
        assert_follows_its_density(&format!("forward: {forward}"), &phase(forward));
        let (mut random, at) = (Sequence(3), facing(1.0, 1.0));
        let mut cosine =
            || -sample(&phase(forward), &at, (random.point() * 0.499_999 + 0.5).as_vec3()).direction.z.get();
        let mean = (0..COUNT).map(|_| cosine()).sum::<f32>() / COUNT as f32;
        assert!((mean - forward).abs() < 0.015, "{mean} is not {forward}");
    }
}

/// The bin of each flight's collision, or the one past the last. A flight that goes both ways takes one by chance.
fn counts<L: Wide>(lanes: L, world: &World, ray: lanes::Ray, (is_analog, is_fine): (bool, bool)) -> [f64; BINS + 1] {
    let range = Span { enter: lanes.double(0.0), exit: lanes.double(FAR) };
    let passage = Passage { ray: lanes.splat(ray), range, kind: lanes.word(0), glass: lanes.word(NONE) };
    let tracking = Tracking { wants_collision: true, is_analog: lanes.mask(is_analog), is_fine };
    let (mut random, mut traversal, mut seen) = (Sequence(5), Traversal::new(lanes), [0.0; BINS + 1]);
    for _ in 0..COUNT {
        let [first, seed, fate] = (random.point() * 0.499_999 + 0.5).as_vec3().to_array();
        let dice = Dice::new([lanes.float(first), lanes.float(seed)]);
        let flight = world.fly(&mut traversal, &passage, (tracking, dice), lanes.mask_of(1 << 1));
        let t = L::lane(flight.collision.t, 1).get();
        seen[if fate < L::lane(flight.opacity, 1).get() { (t / FAR * BINS as f64) as usize } else { BINS }] += 1.0;
    }
    seen
}

#[test]
fn collisions_follow_the_density_of_all_the_media_together() {
    let fog = |p: DVec3| 0.5 * (-(p.y - 0.3).max(0.0) / 0.8).exp();
    let ball = |p: DVec3| if p.length() < 2.0 { 0.4 } else { 0.0 };
    let waves =
        |p: DVec3| if (p - DVec3::X).abs().max_element() < 2.0 { (3.0 * (p.x - 1.0)).sin().max(0.0) } else { 0.0 };
    let texts = [
        "fog { distance: 2, level: 0.3, height: 0.8 }\n",
        "sphere { radius: 2, material: volume { density: 0.4 } }\n",
        "box { size: 4, material: volume { density: |p| max(sin(3 * p.x), 0) } }.translate([1, 0, 0])\n",
    ];
    let all = |p: DVec3| fog(p) + ball(p) + waves(p);
    let cases: [(&str, &dyn Fn(DVec3) -> f64); 4] =
        [(texts[0], &fog), (texts[1], &ball), (texts[2], &waves), (&texts.concat(), &all)];
    for (text, density) in cases {
        let world = scene(text).world;
        for origin in [DVec3::new(-3.5, -1.0, 0.2), DVec3::new(3.5, 2.0, 0.0), DVec3::new(-4.0, 1.0, 0.0)] {
            let direction = if origin.y == 1.0 { DVec3::X } else { -origin.normalize() };
            let left =
                |bin: usize| (-integral(FAR * bin as f64 / BINS as f64, |t| density(origin + direction * t))).exp();
            let share = |bin: usize| left(bin) - if bin < BINS { left(bin + 1) } else { 0.0 };
            let expected: Vec<f64> = (0..=BINS).map(|bin| share(bin).max(0.0) * f64::from(COUNT)).collect();
            for way in [(true, false), (false, false), (false, true)] {
                let ray = lanes::Ray::new(origin, direction);
                let seen = fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => counts(Native(simd), &world, ray, way));
                assert_counts_fit(&format!("{text} from {origin}, {way:?}"), &seen, &expected);
            }
        }
    }
}
