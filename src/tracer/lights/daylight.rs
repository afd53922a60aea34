//! A clear day: Hosek and Wilkie's sky, and a sun that is dimmed by the same air.

use super::{Background, Light};
use crate::tracer::math::Rgb;
use crate::tracer::tape::{Compiled, Op, Tape, Term};
use glam::DVec3;
use hw_skymodel::rgb::{SkyParams, SkyState};
use std::f64::consts::{PI, TAU};

/// What the ground gives back, into the sky and to a camera that looks down on nothing.
const GROUND: f64 = 0.25;
/// The sun's irradiance above the air, in the units of the sky's model.
const SUNLIGHT: DVec3 = DVec3::new(205.0, 193.0, 186.0);
/// The wavelengths that stand for red, green and blue, in micrometres.
const WAVELENGTHS: DVec3 = DVec3::new(0.61, 0.55, 0.465);
const SUN_RADIUS: f64 = 0.267;
/// Once the sun has set, the sky dims by e for every so many degrees.
const DUSK: f64 = 2.5;

/// Its angles are in degrees.
#[derive(Clone, Copy)]
pub struct Daylight {
    pub elevation: f64,
    /// From +z towards +x.
    pub azimuth: f64,
    /// The turbidity, from 1 to 10.
    pub haze: f64,
}

impl Daylight {
    /// The day on which a white floor shows 1.
    pub const USUAL: Self = Self { elevation: 40.0, azimuth: 30.0, haze: 3.0 };

    /// An eye adapts to a low sun, but not wholly: a day with a quarter of the usual light shows half as bright.
    pub fn background(self, intensity: f64) -> Background {
        let light_on = |day: Self| day.skylight() + day.sunlight() * day.towards_sun().y.max(0.0);
        let brightness = |day: Self| light_on(Self { elevation: day.elevation.max(0.0), ..day }).element_sum() / 3.0;
        let gain = intensity / (brightness(self) * brightness(Self::USUAL)).sqrt();
        let ground = light_on(self) * GROUND;

        let direction = [0, 1, 2].map(Term::input);
        // The ground fades into the haze at the horizon.
        let of_ground = (&direction[1] * -8.0).max(0.0).min(1.0).unary(Op::Fade);
        let sky = self.radiance(&direction);
        let channel =
            |index: usize| Term::apply(Op::Blend, of_ground.clone(), ground[index].into(), sky[index].clone()) * gain;
        let function = Compiled::new(Tape::new(3, &[0, 1, 2].map(channel)).expect("the formula is short"));
        let color = |light: DVec3| (light * gain).as_vec3a().min(Rgb::splat(1e30));
        let sine = SUN_RADIUS.to_radians().sin();
        let sun = Light::Sun { direction: -self.towards_sun(), color: color(self.sunlight()), sine };
        Background::daylight(function, color(self.skylight().lerp(ground, 0.3)), sun)
    }

    fn towards_sun(self) -> DVec3 {
        let (rise, level) = self.elevation.to_radians().sin_cos();
        let (east, ahead) = self.azimuth.to_radians().sin_cos();
        DVec3::new(east * level, rise, ahead * level)
    }

    /// What a white surface that faces the sun shows of it. The air is that of Preetham, Shirley and Smits, and its length
    /// is Kasten's.
    fn sunlight(self) -> DVec3 {
        let elevation = self.elevation.max(0.0);
        let air_mass = (elevation.to_radians().sin() + 0.15 * (elevation + 3.885).powf(-1.253)).recip();
        let molecules = WAVELENGTHS.powf(-4.08) * 0.008_735;
        let dust = WAVELENGTHS.powf(-1.3) * (0.046_08 * self.haze - 0.045_86);
        let risen = (0.5 + self.elevation / (2.0 * SUN_RADIUS)).clamp(0.0, 1.0);
        SUNLIGHT * (-(molecules + dust) * air_mass).exp() * risen / PI
    }

    /// What a white floor shows of the sky alone.
    fn skylight(self) -> DVec3 {
        const POINTS: u32 = 256;
        let day = Self { azimuth: 0.0, ..self };
        let tape = Tape::new(3, &day.radiance(&[0, 1, 2].map(Term::input))).expect("the formula is short");
        let mut slots = Vec::new();
        let radiance = |index: u32| {
            // A spiral over the disc, which is raised to the dome, is spread by the cosine.
            let level = ((f64::from(index) + 0.5) / f64::from(POINTS)).sqrt();
            let (east, ahead) = (f64::from(index) * TAU * 0.618_033_988_75).sin_cos();
            tape.run(&[east * level, (1.0 - level * level).sqrt(), ahead * level], &mut slots);
            DVec3::from_slice(&tape.outputs(&slots).collect::<Vec<f64>>())
        };
        (0..POINTS).map(radiance).sum::<DVec3>() / f64::from(POINTS)
    }

    /// The model's formula. Below the horizon it keeps the horizon's height.
    fn radiance(self, direction: &[Term; 3]) -> [Term; 3] {
        let elevation = (self.elevation.to_radians() as f32).clamp(0.0, std::f32::consts::FRAC_PI_2);
        let params = SkyParams { elevation, turbidity: self.haze as f32, albedo: [GROUND as f32; 3] };
        let (coefficients, means) = SkyState::new(&params).expect("the day is within the model's ranges").raw();
        let dusk = (self.elevation.min(0.0) / DUSK).exp();
        let rise = direction[1].clone().max(0.0);
        let cosine = Term::dot(direction, &self.towards_sun().to_array().map(Term::from)).min(1.0).max(-1.0);
        let angle = cosine.clone().unary(Op::Acos);
        let square = cosine.clone().unary(Op::Square);
        std::array::from_fn(|channel| {
            let [a, b, c, d, e, f, g, i, h] = std::array::from_fn(|index| f64::from(coefficients[9 * channel + index]));
            let horizon = (Term::from(b) / (&rise + 0.01)).unary(Op::Exp) * a + 1.0;
            let spread = &cosine * (-2.0 * h) + (1.0 + h * h);
            let aureole = (&square + 1.0) / (spread.clone().unary(Op::Sqrt) * spread);
            let glow =
                (&angle * e).unary(Op::Exp) * d + &square * f + aureole * g + rise.clone().unary(Op::Sqrt) * i + c;
            (horizon * glow * (f64::from(means[channel]) * dusk)).max(0.0)
        })
    }
}
