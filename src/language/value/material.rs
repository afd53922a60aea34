//! From a material's fields, some of which may be functions, to the material.

use super::{Arg, Bound, Call, Made, Outcome, Preset, Purpose, Type, Value};
use crate::language::diag::Code;
use crate::tracer::materials::{
    ANY_COLOR, Amount, Fill, MOST_FIELDS, Material, MaterialKind, Pattern, Quantity, Substance, Varying,
};
use crate::tracer::math::Rgb;
use arrayvec::ArrayVec;

impl Call<'_> {
    #[inline]
    pub fn material(&mut self, kind: MaterialKind) -> Outcome<Material> {
        if kind == MaterialKind::Phase {
            return self.volume();
        }
        let mut fixed = ArrayVec::<Rgb, MOST_FIELDS>::new();
        let mut varying = Vec::new();
        // Every surface's fields end in `bump`, `normal_map` and `opacity`. One that has no others is the default grey.
        let own = self.fields.len() - 3;
        if own == 0 {
            fixed.push(Material::DEFAULT.fields()[0].into());
        }
        for field in 0..own {
            let arg = self.arg(field);
            fixed.push(match (arg.given.map(|given| &given.value), arg.field.ty) {
                (Some(value), ty) if value.is_function() => {
                    let (purpose, range) = match ty {
                        Type::Number(Bound::From(low, high)) => (Purpose::Amount, [low as f32, high as f32]),
                        Type::Number(Bound::Above(_)) => (Purpose::Amount, [1e-20, 1e30]),
                        Type::Number(_) => (Purpose::Amount, ANY_COLOR),
                        Type::Angle(_) => (Purpose::Bearing, [-1.0, 1.0]),
                        _ => (Purpose::Color, ANY_COLOR),
                    };
                    varying.push(Varying { field, function: self.compile(arg, purpose)?, range });
                    Rgb::ONE
                }
                (None, _) if matches!(arg.field.preset, Preset::Auto(_)) => Rgb::NEG_ONE,
                (_, Type::Bool) => Rgb::splat(arg.flag().into()),
                (_, Type::Choice(_)) => Rgb::splat(arg.choice() as f32),
                (_, Type::Angle(_)) => glam::DVec2::from_angle(arg.radians()).extend(0.0).as_vec3a(),
                _ => arg.color(),
            });
        }
        let [bump, normal_map, opacity] = [0, 1, 2].map(|place| self.arg(own + place).given());
        let bump = bump.filter(|bump| !matches!(bump.value(), Value::Number(_)));
        let bump = bump.map(|bump| self.compile(bump, Purpose::Amount)).transpose()?;
        let normal_map = normal_map.map(|map| self.compile(map, Purpose::Normal)).transpose()?;
        let mut material = Material::new(kind, &fixed, Pattern { varying, bump, normal_map });
        let inside = self.fields.iter().position(|field| matches!(field.ty, Type::Material));
        if let Some(inside) = inside.and_then(|place| self.arg(place).given()) {
            material = filled(&material, inside)?;
        }
        match opacity {
            Some(opacity) => Ok(material.with_opacity(self.amount(opacity)?)),
            None if own == 0 => Ok(material),
            None => self.with_alpha_of(self.arg(kind.color()), material),
        }
    }

    fn volume(&mut self) -> Outcome<Material> {
        let [density, color, emission, forward] = self.args();
        let mut quantity = |arg: Arg, purpose: Purpose| match arg.value().is_function() {
            true => self.compile(arg, purpose).map(Quantity::Varying),
            false => Ok(Quantity::Fixed(arg.color())),
        };
        Ok(Material::volume(Substance {
            density: quantity(density, Purpose::Density)?,
            color: quantity(color, Purpose::Tint)?,
            emission: quantity(emission, Purpose::Tint)?,
            forward: forward.number() as f32,
        }))
    }

    /// A number from 0 to 1, or a function of a hit.
    pub fn amount(&mut self, arg: Arg) -> Outcome<Amount> {
        Ok(match arg.value() {
            Value::Number(amount) => Amount::Fixed(amount as f32),
            _ => Amount::Varying(self.compile(arg, Purpose::Amount)?),
        })
    }

    /// A texture that is itself a material's colour brings its alpha as the opacity.
    #[inline]
    pub fn with_alpha_of(&mut self, color: Arg, material: Material) -> Outcome<Material> {
        let Some(given) = color.given else { return Ok(material) };
        let Value::Painter(painter) = &given.value else { return Ok(material) };
        let Some(alpha) = &painter.alpha else { return Ok(material) };
        Ok(material.with_opacity(Amount::Varying(self.engine.compile(alpha, Purpose::Amount, given.span)?)))
    }
}

/// A glass with the substance of the volume in its field `inside`.
fn filled(glass: &Material, inside: Arg) -> Outcome<Material> {
    match inside.value().node().map(|node| &node.made) {
        Some(Made::Material(volume))
            if volume.is_volume()
                && let Some(substance) = volume.substance() =>
        {
            Ok(glass.filled(substance.clone(), Fill::Inside))
        }
        _ => {
            let message = format!("`inside` must be a `volume`, but this is {}", inside.value().describe());
            Err(inside.refuse(Code::WrongType, message, "for example, `inside: volume { density: 2, color: #ffe0c0 }`"))
        }
    }
}
