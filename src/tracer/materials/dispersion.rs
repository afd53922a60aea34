//! Glass bends blue more than red. A path stays white until it meets such glass, and has one wavelength from there on.

use crate::tracer::lanes::{Color, Float, Lanes};

/// The ends of the spectrum, in nanometres.
const VIOLET: f32 = 410.0;
const RED: f32 = 670.0;

/// How far the indices of Fraunhofer's F and C lines lie apart. `dispersion` is 20 over the Abbe number.
#[inline(always)]
pub fn spread<L: Lanes>(ior: Float<L>, dispersion: Float<L>) -> Float<L> {
    (ior - 1.0).abs() * dispersion * (1.0 / 20.0)
}

/// For a place in the spectrum, from 0 to 1: by how many [`spread`]s its index differs from yellow's, and its colour.
///
/// The index follows Cauchy's equation. The colours have a mean of white, and are straight between sixteenths, so that the
/// middles of sixteen equal steps add up to white exactly.
#[inline(always)]
pub fn wavelength<L: Lanes>(place: Float<L>) -> (Float<L>, Color<L>) {
    let nanometres = place * (RED - VIOLET) + VIOLET;
    let shift = 523_655.0 / nanometres.square() - 1.5168;
    let past_cyan = (place * 4.0 - 1.0).clamp(0.0, 1.0);
    let past_green = (place * 4.0 - 2.0).clamp(0.0, 1.0);
    let violet = (0.25 - place * 2.0).max(0.0);
    let red = (past_green + violet) * (64.0 / 25.0);
    (shift, Color::new(red, (past_cyan - past_green) * 4.0, (1.0 - past_cyan) * (8.0 / 3.0)))
}
