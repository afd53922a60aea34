//! A material whose fields a file gives as formulas of the hit, most of which turn out to be plain numbers.

use crate::tracer::materials::pattern::{COLOR, HIT_INPUTS};
use crate::tracer::materials::{Amount, Material, MaterialKind, Pattern, Varying};
use crate::tracer::math::Rgb;
use crate::tracer::tape::{Compiled, Tape, Term};
use std::sync::Arc;

pub type Three = [Term; 3];

/// What a share and a direction are kept within.
pub const SHARE: [f32; 2] = [0.0, 1.0];
pub const DIRECTION: [f32; 2] = [-1e3, 1e3];

#[derive(Default)]
pub struct Formulas {
    fields: Vec<Rgb>,
    pattern: Pattern,
}

impl Formulas {
    pub fn set(&mut self, field: usize, value: Three, range: [f32; 2]) {
        self.fields.resize(self.fields.len().max(field + 1), Rgb::ZERO);
        self.fields[field] = match value.each_ref().map(Term::real) {
            [Some(x), Some(y), Some(z)] => [x, y, z].map(|part| (part as f32).max(range[0]).min(range[1])).into(),
            _ => {
                self.pattern.varying.push(Varying { field, function: function(value), range });
                Rgb::ONE
            }
        };
    }

    pub fn set_number(&mut self, field: usize, value: impl Into<Term>, range: [f32; 2]) {
        self.set(field, even(value), range);
    }

    pub fn set_bump(&mut self, height: Term) {
        self.pattern.bump = Some(function(even(height)));
    }

    pub fn set_normal_map(&mut self, normal: Three) {
        self.pattern.normal_map = Some(function(normal));
    }

    pub fn into_material(self, kind: MaterialKind) -> Material {
        Material::new(kind, &self.fields, self.pattern)
    }
}

pub fn even(value: impl Into<Term>) -> Three {
    let value = value.into();
    [value.clone(), value.clone(), value]
}

pub fn product([a, b, c]: Three, factors: Three) -> Three {
    let [x, y, z] = factors;
    [a * x, b * y, c * z]
}

pub fn vertex_color() -> Three {
    [0, 1, 2].map(|channel| Term::input(COLOR.start + channel))
}

/// The normal that a map's colour stands for, with its slopes multiplied by `scale`.
pub fn normal_of([red, green, blue]: Three, scale: f64) -> Three {
    [(red * 2.0 - 1.0) * scale, (green * 2.0 - 1.0) * scale, blue * 2.0 - 1.0]
}

pub fn amount(share: Term) -> Amount {
    share.real().map_or_else(|| Amount::Varying(function(even(share.clone()))), |share| Amount::Fixed(share as f32))
}

fn function(outputs: Three) -> Arc<Compiled> {
    Compiled::new(Tape::new(HIT_INPUTS, &outputs).expect("a file's formulas are short"))
}
