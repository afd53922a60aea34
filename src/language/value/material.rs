//! From a material's fields, some of which may be functions, to the material.

use super::{Bound, Call, Outcome, Preset, Purpose, Type, Value};
use crate::tracer::materials::{MOST_FIELDS, Material, MaterialKind, Varying};
use crate::tracer::math::Rgb;

impl Call<'_> {
    #[inline]
    pub fn material(&mut self, kind: MaterialKind) -> Outcome<Material> {
        let mut fixed = [Rgb::ZERO; MOST_FIELDS];
        let mut varying = Vec::new();
        // The last is `bump`.
        let last = kind.fields();
        for (field, fixed) in fixed.iter_mut().enumerate().take(last) {
            let arg = self.arg(field);
            *fixed = match (arg.given.map(|given| &given.value), arg.field.ty) {
                (Some(value), ty) if value.is_function() => {
                    let (purpose, range) = match ty {
                        Type::Number(Bound::From(low, high)) => (Purpose::Amount, [low as f32, high as f32]),
                        Type::Number(Bound::Above(_)) => (Purpose::Amount, [1e-20, 1e30]),
                        Type::Number(_) => (Purpose::Amount, [0.0, 1e30]),
                        _ => (Purpose::Color, [0.0, 1e30]),
                    };
                    varying.push(Varying { field, function: self.compile(arg, purpose)?, range });
                    Rgb::ONE
                }
                (None, _) if matches!(arg.field.preset, Preset::Auto(_)) => Rgb::NEG_ONE,
                (_, Type::Bool) => Rgb::splat(arg.flag().into()),
                (_, Type::Choice(_)) => Rgb::splat(arg.choice() as f32),
                _ => arg.color(),
            };
        }
        let bump = self.arg(last).given().filter(|bump| !matches!(bump.value(), Value::Number(_)));
        let bump = bump.map(|bump| self.compile(bump, Purpose::Amount)).transpose()?;
        Ok(Material::new(kind, &fixed, varying, bump))
    }
}
