//! The nearest material to an MTL's, as exporters mean it.

use super::formulas::{Formulas, SHARE, Three, amount, even, normal_of, product, vertex_color};
use super::mtl::{Entry, Map, Property};
use crate::tracer::materials::pattern::UV;
use crate::tracer::materials::{ANY_COLOR, Amount, Lookup, Material, MaterialKind, Pattern, Wrap, pbr};
use crate::tracer::math::Rgb;
use crate::tracer::tape::{ALPHA, Bitmap, CHANNELS, Reading, Term};
use std::sync::Arc;

/// A bump map has no unit. Its white stands this share of the picture's width above its black.
const RELIEF: f64 = 0.005;

pub struct Conversion<'a> {
    pub entry: &'a Entry,
    /// The picture of a map, unless it cannot be read.
    pub bitmap: &'a mut dyn FnMut(&Map) -> Option<Arc<Bitmap>>,
    pub has_vertex_colors: bool,
    /// How far a unit of uv reaches on the model.
    pub uv_length: &'a dyn Fn() -> f64,
}

impl Conversion<'_> {
    pub fn material(&mut self) -> Material {
        let entry = self.entry;
        let filter = entry.color(Property::Filter);
        let ior = entry.number(Property::Ior).filter(|ior| *ior > 1.0);
        let mut opacity = self.opacity();
        let is_see_through = matches!(entry.model(), Some(4 | 6 | 7 | 9));
        let mut transmission = 0.0;
        match filter {
            // With its physical statements, Blender writes the transmission here.
            Some(filter) if is_see_through && entry.is_physical() => transmission = mean(filter),
            _ if matches!(entry.model(), Some(6 | 7)) && ior.is_some() && !entry.is_from_blender => {
                let color = filter.filter(|filter| filter.max_element() > 0.5).unwrap_or(Rgb::ONE).min(Rgb::ONE);
                let fields = [color, Rgb::splat(ior.unwrap_or(1.5).min(100.0)), Rgb::ZERO];
                let glass = Material::new(MaterialKind::Glass, &fields, Pattern::default());
                let opacity = if opacity.real() == Some(1.0) { Amount::Fixed(0.0) } else { amount(opacity) };
                return Material::mix(glass, self.surface(0.0), opacity);
            }
            // Maya writes the opacity here, and has no `d`.
            Some(filter)
                if entry.model() == Some(4) && entry.number(Property::Opacity).is_none() && filter != Rgb::ZERO =>
            {
                opacity = opacity * f64::from(mean(filter));
            }
            _ => {}
        }
        self.surface(transmission).with_opacity(amount(opacity))
    }

    fn surface(&mut self, transmission: f32) -> Material {
        let entry = self.entry;
        let mut formulas = Formulas::default();
        self.bend(&mut formulas);
        let is_black = |color: &Three| color.iter().all(|channel| channel.real() == Some(0.0));
        let diffuse = self.diffuse();
        let emission = self.color(Property::Emission, Rgb::ZERO);
        let shininess = entry.number(Property::Shininess).unwrap_or(50.0).max(0.0);
        let mirrors = matches!(entry.model(), Some(3 | 5 | 6 | 7 | 8));
        let has_highlight = shininess >= 1.0 && entry.model().is_none_or(|model| model >= 2);
        let specular = if has_highlight || mirrors { self.color(Property::Specular, Rgb::ZERO) } else { even(0.0) };

        let kind = if !is_black(&emission) && is_black(&diffuse) && !entry.is_physical() {
            formulas.set(0, emission, ANY_COLOR);
            formulas.set_number(1, 1.0, ANY_COLOR);
            formulas.set_number(2, 0.0, SHARE);
            MaterialKind::Emissive
        } else if entry.is_physical() || !is_black(&emission) || mirrors && entry.is_from_blender {
            formulas.set(pbr::COLOR, diffuse, ANY_COLOR);
            formulas.set(pbr::EMISSION, emission, ANY_COLOR);
            formulas.set_number(pbr::SPECULAR, f64::from(entry.is_physical() || !is_black(&specular)), SHARE);
            formulas.set_number(pbr::TRANSMISSION, f64::from(transmission), SHARE);
            self.physical(&mut formulas, shininess, mirrors);
            MaterialKind::ClearPbr
        } else if is_black(&specular) {
            formulas.set(0, diffuse, ANY_COLOR);
            MaterialKind::Matte
        } else {
            let only = |holds: bool| if holds { specular.clone() } else { even(0.0) };
            let fields = [
                even(0.0),
                diffuse,
                only(has_highlight),
                even(f64::from(shininess)),
                only(mirrors),
                even(0.0),
                even(1.0),
            ];
            fields.into_iter().enumerate().for_each(|(field, value)| formulas.set(field, value, ANY_COLOR));
            MaterialKind::Phong
        };
        formulas.into_material(kind)
    }

    /// Without its physical statements, Blender writes the metal in `Ka` and the roughness in `Ns`.
    fn physical(&mut self, formulas: &mut Formulas, shininess: f32, mirrors: bool) {
        let entry = self.entry;
        let (metallic, roughness) = match entry.is_from_blender {
            true => (entry.number(Property::Ambient).filter(|_| mirrors), 1.0 - (shininess / 1000.0).sqrt()),
            false => (None, (2.0 / (shininess + 2.0)).powf(0.25)),
        };
        let shares = [
            (pbr::METALLIC, Property::Metallic, metallic.unwrap_or(0.0)),
            (pbr::ROUGHNESS, Property::Roughness, roughness),
            (pbr::SHEEN, Property::Sheen, 0.0),
            (pbr::COAT, Property::Coat, 0.0),
            (pbr::COAT_ROUGHNESS, Property::CoatRoughness, 0.0),
            (pbr::ANISOTROPY, Property::Anisotropy, 0.0),
        ];
        for (field, property, preset) in shares {
            let fixed = f64::from(entry.number(property).unwrap_or(preset));
            formulas.set_number(field, self.mapped_number(property).unwrap_or(fixed.into()), SHARE);
        }
        let (sine, cosine) =
            (f64::from(entry.number(Property::Grain).unwrap_or(0.0)) * std::f64::consts::TAU).sin_cos();
        formulas.set(pbr::GRAIN, [cosine, sine, 0.0].map(Term::Real), [-1.0, 1.0]);
        formulas.set_number(pbr::SHEEN_ROUGHNESS, 0.5, SHARE);
        let ior = entry.number(Property::Ior).filter(|ior| *ior > 1.0).unwrap_or(1.5);
        formulas.set_number(pbr::IOR, f64::from(ior), [1.0, 100.0]);
    }

    /// Beside vertex colours, a plain grey is only what the exporter had to write.
    fn diffuse(&mut self) -> Three {
        let color = self.color(Property::Diffuse, Rgb::splat(0.8));
        let is_grey = color.iter().all(|channel| channel.real().is_some() && channel.is(&color[0]));
        if self.has_vertex_colors && is_grey { vertex_color() } else { color }
    }

    fn opacity(&mut self) -> Term {
        let entry = self.entry;
        // Some programs write `Tr 1` for what is opaque.
        let from_transparency = entry.number(Property::Transparency).filter(|it| *it < 1.0).map(|it| 1.0 - it);
        let fixed = f64::from(entry.number(Property::Opacity).or(from_transparency).unwrap_or(1.0));
        let alpha_of = |own: &mut Self, property: Property| {
            let has_alpha = (own.bitmap)(entry.map(property)?)?.has_alpha;
            has_alpha.then(|| own.texel(property, Reading::Stored)).flatten().map(|texel| texel[ALPHA].clone())
        };
        let names_channel = entry.map(Property::Opacity).is_some_and(|map| map.channel.is_some());
        let mapped = (!names_channel).then(|| alpha_of(self, Property::Opacity)).flatten();
        let mapped =
            mapped.or_else(|| self.mapped_number(Property::Opacity)).or_else(|| alpha_of(self, Property::Diffuse));
        // Some programs write 0 for a value that a map replaces.
        mapped.map_or(fixed.into(), |mapped| mapped * if fixed > 0.0 { fixed } else { 1.0 })
    }

    /// Most programs write a normal map as a bump map, so the picture has to tell which it is.
    fn bend(&mut self, formulas: &mut Formulas) {
        for property in [Property::Bump, Property::Normal] {
            let Some((map, bitmap)) = self.entry.map(property).and_then(|map| Some((map, (self.bitmap)(map)?))) else {
                continue;
            };
            if property == Property::Normal || looks_like_normals(bitmap) {
                let colors = self.texel(property, Reading::Stored).map(|[red, green, blue, _]| [red, green, blue]);
                colors.into_iter().for_each(|colors| formulas.set_normal_map(normal_of(colors, map.strength)));
            } else if let Some(height) = self.mapped_number(property) {
                let width = (self.uv_length)() / map.scale.abs().max_element().max(1e-6);
                formulas.set_bump(height * (map.strength * RELIEF * width));
            }
        }
    }

    /// A map is multiplied by its colour.
    fn color(&mut self, property: Property, preset: Rgb) -> Three {
        let terms = |color: Rgb| color.to_array().map(|channel| Term::Real(channel.into()));
        let own = self.entry.color(property);
        let (Some([red, green, blue, _]), Some(map)) =
            (self.texel(property, Reading::CutOut), self.entry.map(property))
        else {
            return terms(own.unwrap_or(preset));
        };
        // Some programs write black for a colour that a map replaces.
        let tint = own.filter(|tint| *tint != Rgb::ZERO).unwrap_or(Rgb::ONE);
        product([red, green, blue].map(|channel| channel * map.gain + map.base), terms(tint))
    }

    fn mapped_number(&mut self, property: Property) -> Option<Term> {
        let map = self.entry.map(property)?;
        let texel = self.texel(property, Reading::Stored)?;
        let number =
            map.channel.map_or_else(|| (&texel[0] + &texel[1] + &texel[2]) / 3.0, |channel| texel[channel].clone());
        Some(number * map.gain + map.base)
    }

    fn texel(&mut self, property: Property, reading: Reading) -> Option<[Term; CHANNELS]> {
        let map = self.entry.map(property)?;
        let lookup = Lookup::new((self.bitmap)(map)?, reading, if map.clamps { Wrap::Clamp } else { Wrap::Repeat });
        Some(lookup.filtered([0, 1].map(|axis| Term::input(UV.start + axis) * map.scale[axis] + map.offset[axis])))
    }
}

fn mean(color: Rgb) -> f32 {
    (color.element_sum() / 3.0).min(1.0)
}

/// Whether it is far more blue than red or green, on the whole.
fn looks_like_normals(bitmap: Arc<Bitmap>) -> bool {
    const SIDE: u32 = 8;
    let lookup = Lookup::new(bitmap, Reading::Stored, Wrap::Clamp);
    let places = (0..SIDE * SIDE)
        .map(|at| [at % SIDE, at / SIDE].map(|step| ((f64::from(step) + 0.4) / f64::from(SIDE)).into()));
    let blueness = |[red, green, blue, _]: [Term; CHANNELS]| (blue - (red + green) / 2.0).real();
    places.filter_map(|at| blueness(lookup.sharp(at))).sum::<f64>() / f64::from(SIDE * SIDE) > 0.15
}
