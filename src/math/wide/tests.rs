use super::*;
use crate::math::{random::Sequence, simd};
use fearless_simd::dispatch;

#[test]
fn powers_are_those_of_the_standard_library() {
    let mut random = Sequence(1);
    for (name, level) in simd::levels() {
        for _ in 0..2000 {
            let exponents: [f32; LANES] = std::array::from_fn(|_| 10f32.powf(random.draw() as f32 * 7.0 - 2.0));
            let bases = exponents.map(|exponent| (-random.draw() as f32 * 20.0 / exponent.max(1.0)).exp());
            let got = dispatch!(level, simd => {
                power(Floats::load_array(simd, bases), Floats::load_array(simd, exponents)).to_array()
            });
            for ((base, exponent), got) in bases.into_iter().zip(exponents).zip(got) {
                assert!((got / base.powf(exponent) - 1.0).abs() < 1e-5, "{name}: {base}^{exponent} is not {got}");
            }
        }
    }
}

#[test]
fn packing_keeps_the_lanes_that_are_on_in_their_order() {
    let values: [f32; LANES] = std::array::from_fn(|lane| lane as f32 + 1.0);
    for ((name, level), bits) in simd::levels().into_iter().flat_map(|level| (0..256).map(move |bits| (level, bits))) {
        let (mut floats, mut doubles, mut count) = (Column::default(), Column::default(), WAVE - LANES);
        dispatch!(level, simd => {
            let packing = Packing::new(Mask::from_bitmask(simd, bits), &mut count);
            packing.put(Floats::load_array(simd, values), &mut floats);
            packing.put_doubles(widen(Floats::load_array(simd, values)), &mut doubles);
        });
        let wanted: Vec<f32> = (0..LANES).filter(|lane| bits >> lane & 1 == 1).map(|lane| values[lane]).collect();
        assert_eq!(floats[WAVE - LANES..count], wanted, "{name}");
        assert!(doubles[WAVE - LANES..count].iter().map(|value| *value as f32).eq(wanted), "{name}");
    }
}
