//! From glTF's materials and their extensions to `pbr`.

use super::{Asset, whole};
use crate::language::diag::words::excerpt;
use crate::language::diag::{Code, Diagnostic, MOST_REPORTS};
use crate::language::formats::models::formulas::{
    DIRECTION, Formulas, SHARE, Three, amount, even, normal_of, product, vertex_color,
};
use crate::language::value::Host;
use crate::tracer::materials::{ANY_COLOR, Material, MaterialKind, pattern, pbr};
use crate::tracer::tape::{ALPHA, Bitmap, CHANNELS, Op, Reading, Term};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// What a dielectric of glTF's usual index reflects head on.
const USUAL_REFLECTANCE: f64 = 0.04;

/// The textures that are shown, each by the extension that holds it and its name there. The normal map comes first, since
/// tangents go by the first set of uv.
const TEXTURES: [(&str, &str); 15] = [
    ("", "normalTexture"),
    (CORE, "baseColorTexture"),
    (CORE, "metallicRoughnessTexture"),
    ("", "emissiveTexture"),
    (GLOSSINESS, "diffuseTexture"),
    (GLOSSINESS, "specularGlossinessTexture"),
    (TRANSMISSION, "transmissionTexture"),
    (SPECULAR, "specularTexture"),
    (SPECULAR, "specularColorTexture"),
    (COAT, "clearcoatTexture"),
    (COAT, "clearcoatRoughnessTexture"),
    (COAT, "clearcoatNormalTexture"),
    (SHEEN, "sheenColorTexture"),
    (SHEEN, "sheenRoughnessTexture"),
    (ANISOTROPY, "anisotropyTexture"),
];
const CORE: &str = "pbrMetallicRoughness";
const GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const TRANSMISSION: &str = "KHR_materials_transmission";
const VOLUME: &str = "KHR_materials_volume";
const SPECULAR: &str = "KHR_materials_specular";
const COAT: &str = "KHR_materials_clearcoat";
const SHEEN: &str = "KHR_materials_sheen";
const ANISOTROPY: &str = "KHR_materials_anisotropy";

/// What a primitive's vertices multiply its material's colour by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colors {
    None,
    Opaque,
    WithAlpha,
}

const ALL_COLORS: [Colors; 3] = [Colors::None, Colors::Opaque, Colors::WithAlpha];

/// Each of a file's materials is made for each kind of colours. The first slots are for primitives that have no material.
pub fn slot_of(material: Option<usize>, colors: Colors) -> usize {
    ALL_COLORS.len() * material.map_or(0, |index| index + 1) + colors as usize
}

/// A part of a material's JSON, which is null if it is not there.
fn section<'a>(material: &'a Value, name: &str) -> &'a Value {
    match name {
        "" => material,
        CORE => &material[CORE],
        _ => &material["extensions"][name],
    }
}

fn textures_of(material: &Value) -> impl Iterator<Item = &Value> {
    TEXTURES.iter().map(|(holder, name)| &section(material, holder)[name]).filter(|texture| texture.is_object())
}

fn uv_set_of(texture: &Value) -> u32 {
    whole(&transform_of(texture)["texCoord"]).or(whole(&texture["texCoord"])).unwrap_or(0) as u32
}

fn transform_of(texture: &Value) -> &Value {
    &texture["extensions"]["KHR_texture_transform"]
}

/// The sets of uv that a material's textures go by, of which a mesh keeps the first two.
pub fn uv_sets(material: &Value) -> Vec<u32> {
    let mut sets = Vec::new();
    for set in textures_of(material).map(uv_set_of) {
        if !sets.contains(&set) {
            sets.push(set);
        }
    }
    if sets.is_empty() { vec![0] } else { sets }
}

fn number(json: &Value, preset: f64) -> f64 {
    json.as_f64().unwrap_or(preset)
}

fn numbers<const N: usize>(json: &Value, preset: f64) -> [f64; N] {
    std::array::from_fn(|place| number(&json[place], preset))
}

impl Asset {
    fn material_in(&self, slot: usize) -> Option<&Value> {
        self.json.materials.get((slot / ALL_COLORS.len()).checked_sub(1)?)
    }

    fn slots(&self) -> std::ops::Range<usize> {
        0..slot_of(Some(self.json.materials.len()), Colors::None)
    }

    /// By slot.
    pub fn material_names(&self) -> Vec<Option<String>> {
        self.slots().map(|slot| Some(self.material_in(slot)?["name"].as_str()?.to_owned())).collect()
    }

    /// By slot, and the reports that hold if they are used. `path` is the model's own.
    pub fn materials(
        &self,
        host: &dyn Host,
        path: &Path,
        is_wanted: &dyn Fn(Option<&str>) -> bool,
    ) -> (Vec<Option<Material>>, Vec<Diagnostic>) {
        let primitives = self.json.root.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let slots = primitives.map(|it| slot_of(it.material.map(|material| material.value()), self.colors_of(it)));
        let wanted = |slot: usize| Some((slot, self.material_in(slot).filter(|it| is_wanted(it["name"].as_str()))?));
        let used: BTreeMap<usize, &Value> = slots.filter_map(wanted).collect();

        let textures = used.values().flat_map(|material| textures_of(material));
        let images: BTreeSet<usize> = textures.filter_map(|texture| self.image_of(whole(&texture["index"])?)).collect();
        let images: Vec<usize> = images.into_iter().collect();
        let decoded: Vec<_> =
            images.into_par_iter().with_max_len(1).map(|image| (image, self.bitmap(host, path, image))).collect();
        let mut caveats = Vec::new();
        let mut bitmaps = BTreeMap::new();
        for (image, outcome) in decoded {
            match outcome {
                Ok(bitmap) => drop(bitmaps.insert(image, bitmap)),
                Err(error) => {
                    // The model can do without a file that is missing.
                    let report = if error.is_missing { Diagnostic::warning } else { Diagnostic::error };
                    caveats.push(report(Code::Unreadable, format!("in the model, {}", error.reason), error.help));
                }
            }
        }
        for material in used.values().filter(|material| uv_sets(material).len() > 2) {
            let name = excerpt(material["name"].as_str().unwrap_or_default());
            let message = format!(
                "the model's material `{name}` uses more than two sets of uv, so some of its textures are left out"
            );
            caveats.push(Diagnostic::warning(Code::Unreadable, message, "bake its textures onto two sets"));
        }
        caveats.truncate(MOST_REPORTS);
        let material = |slot: usize| {
            let json = used.get(&slot)?;
            let colors = ALL_COLORS[slot % ALL_COLORS.len()];
            Some(Conversion { asset: self, json, bitmaps: &bitmaps, sets: uv_sets(json), colors }.material())
        };
        (self.slots().map(material).collect(), caveats)
    }

    pub(super) fn base_color(&self, material: usize) -> Option<Vec3> {
        let factor = &self.json.materials.get(material)?[CORE]["baseColorFactor"];
        Some(DVec3::from(numbers(factor, 1.0)).clamp(DVec3::ZERO, DVec3::ONE).as_vec3())
    }

    pub(super) fn absorbs(&self, material: usize) -> bool {
        self.json.materials.get(material).is_some_and(|it| section(it, VOLUME)["attenuationDistance"].is_number())
    }
}

struct Conversion<'a> {
    asset: &'a Asset,
    json: &'a Value,
    /// By image.
    bitmaps: &'a BTreeMap<usize, Arc<Bitmap>>,
    sets: Vec<u32>,
    colors: Colors,
}

impl Conversion<'_> {
    fn material(&self) -> Material {
        let glossiness = section(self.json, GLOSSINESS);
        let (factor, texture) = match section(self.json, CORE) {
            _ if glossiness.is_object() => (&glossiness["diffuseFactor"], &glossiness["diffuseTexture"]),
            core => (&core["baseColorFactor"], &core["baseColorTexture"]),
        };
        let mode = self.json["alphaMode"].as_str();
        let reading = if matches!(mode, Some("MASK" | "BLEND")) { Reading::CutOut } else { Reading::Color };
        let mut color = product(self.colors(texture, reading), numbers(factor, 1.0).map(Term::Real));
        let mut alpha = self.channel(texture, ALPHA) * number(&factor[ALPHA], 1.0);
        if self.colors != Colors::None {
            color = product(color, vertex_color());
        }
        if self.colors == Colors::WithAlpha {
            alpha = alpha * Term::input(pattern::ALPHA.start);
        }
        let opacity = match mode {
            Some("MASK") => Term::Real(number(&self.json["alphaCutoff"], 0.5)).binary(Op::AtMost, alpha),
            Some("BLEND") => alpha,
            _ => Term::Real(1.0),
        };
        let mut formulas = Formulas::default();
        formulas.set(pbr::COLOR, color, ANY_COLOR);
        let is_unlit = section(self.json, "KHR_materials_unlit").is_object();
        if !is_unlit {
            self.base(&mut formulas);
            self.layers(&mut formulas);
            self.inside(&mut formulas);
        }
        formulas
            .into_material(if is_unlit { MaterialKind::Unlit } else { MaterialKind::ClearPbr })
            .with_opacity(amount(opacity))
    }

    fn base(&self, formulas: &mut Formulas) {
        let [core, glossiness, specular] = [CORE, GLOSSINESS, SPECULAR].map(|name| section(self.json, name));
        let mut tint = self.tinted(specular, "specularColor", 1.0);
        let mut ior = number(&section(self.json, "KHR_materials_ior")["ior"], 1.5);
        if glossiness.is_object() {
            let texture = &glossiness["specularGlossinessTexture"];
            let gloss = self.channel(texture, ALPHA) * number(&glossiness["glossinessFactor"], 1.0);
            formulas.set_number(pbr::ROUGHNESS, Term::Real(1.0) - gloss, SHARE);
            tint = product(
                self.colors(texture, Reading::Color),
                numbers(&glossiness["specularFactor"], 1.0).map(Term::Real),
            );
        } else {
            let texture = &core["metallicRoughnessTexture"];
            formulas.set_number(pbr::METALLIC, self.channel(texture, 2) * number(&core["metallicFactor"], 1.0), SHARE);
            formulas.set_number(
                pbr::ROUGHNESS,
                self.channel(texture, 1) * number(&core["roughnessFactor"], 1.0),
                SHARE,
            );
        }
        // In both cases the colour is the reflectance itself.
        if glossiness.is_object() || ior == 0.0 {
            (tint, ior) = (tint.map(|channel| channel / USUAL_REFLECTANCE), 1.5);
        }
        formulas.set(pbr::SPECULAR_COLOR, tint, ANY_COLOR);
        formulas.set_number(pbr::IOR, ior, [1.0, 100.0]);
        formulas.set_number(pbr::SPECULAR, self.share(specular, "specular", ALPHA, 1.0), SHARE);
        let strength = number(&section(self.json, "KHR_materials_emissive_strength")["emissiveStrength"], 1.0);
        formulas.set(pbr::EMISSION, product(self.tinted(self.json, "emissive", 0.0), even(strength)), ANY_COLOR);
        self.normal(&self.json["normalTexture"]).into_iter().for_each(|normal| formulas.set_normal_map(normal));
    }

    fn layers(&self, formulas: &mut Formulas) {
        let [coat, sheen, anisotropy] = [COAT, SHEEN, ANISOTROPY].map(|name| section(self.json, name));
        formulas.set_number(pbr::COAT, self.share(coat, "clearcoat", 0, 0.0), SHARE);
        formulas.set_number(pbr::COAT_ROUGHNESS, self.share(coat, "clearcoatRoughness", 1, 0.0), SHARE);
        self.normal(&coat["clearcoatNormalTexture"])
            .into_iter()
            .for_each(|it| formulas.set(pbr::COAT_NORMAL, it, DIRECTION));
        formulas.set(pbr::SHEEN, self.tinted(sheen, "sheenColor", 0.0), SHARE);
        formulas.set_number(pbr::SHEEN_ROUGHNESS, self.share(sheen, "sheenRoughness", ALPHA, 0.0), SHARE);

        let texture = &anisotropy["anisotropyTexture"];
        formulas.set_number(
            pbr::ANISOTROPY,
            self.channel(texture, 2) * number(&anisotropy["anisotropyStrength"], 0.0),
            SHARE,
        );
        let [x, y, _] = self.normal(texture).unwrap_or([1.0, 0.0, 0.0].map(Term::Real));
        let (sine, cosine) = number(&anisotropy["anisotropyRotation"], 0.0).sin_cos();
        formulas.set(pbr::GRAIN, [&x * cosine - &y * sine, x * sine + y * cosine, Term::ZERO], DIRECTION);
    }

    /// Without a thickness, what lets light through is a thin wall.
    fn inside(&self, formulas: &mut Formulas) {
        let transmission = self.share(section(self.json, TRANSMISSION), "transmission", 0, 0.0);
        let volume = section(self.json, VOLUME);
        let is_thin = number(&volume["thicknessFactor"], 0.0) <= 0.0;
        if !is_thin && transmission.real() != Some(0.0) {
            let distance = number(&volume["attenuationDistance"], f64::INFINITY).max(1e-20);
            let rates = numbers(&volume["attenuationColor"], 1.0).map(|left| -left.clamp(1e-6, 1.0).ln() / distance);
            // So that a model keeps its colour when the scene scales it.
            formulas.set(pbr::ABSORPTION, rates.map(|rate| Term::input(pattern::SCALE.start) * rate), ANY_COLOR);
        }
        formulas.set_number(pbr::TRANSMISSION, transmission, SHARE);
        formulas.set_number(pbr::THIN, f64::from(is_thin), SHARE);
    }

    /// The product of `…Factor` and one channel of `…Texture`.
    fn share(&self, holder: &Value, name: &str, channel: usize, preset: f64) -> Term {
        self.channel(&holder[format!("{name}Texture")], channel) * number(&holder[format!("{name}Factor")], preset)
    }

    /// Likewise for a colour.
    fn tinted(&self, holder: &Value, name: &str, preset: f64) -> Three {
        let factor = numbers(&holder[format!("{name}Factor")], preset).map(Term::Real);
        product(self.colors(&holder[format!("{name}Texture")], Reading::Color), factor)
    }

    fn normal(&self, texture: &Value) -> Option<Three> {
        let [red, green, blue, _] = self.texel(texture, Reading::Stored)?;
        Some(normal_of([red, green, blue], number(&texture["scale"], 1.0)))
    }

    /// These two are 1 where there is no texture.
    fn channel(&self, texture: &Value, channel: usize) -> Term {
        self.texel(texture, Reading::Stored).map_or(Term::Real(1.0), |texel| texel[channel].clone())
    }

    fn colors(&self, texture: &Value, reading: Reading) -> Three {
        self.texel(texture, reading).map_or(even(1.0), |[red, green, blue, _]| [red, green, blue])
    }

    fn texel(&self, texture: &Value, reading: Reading) -> Option<[Term; CHANNELS]> {
        let index = whole(&texture["index"])?;
        let bitmap = self.bitmaps.get(&self.asset.image_of(index)?)?;
        let set = self.sets.iter().position(|set| *set == uv_set_of(texture))?;
        let inputs = [pattern::UV.start, pattern::SECOND_UV.start].get(set).copied()?;

        // The transform counts from the top of the picture.
        let transform = transform_of(texture);
        let ([across, down], [left, top]) = (numbers(&transform["scale"], 1.0), numbers(&transform["offset"], 0.0));
        let (sine, cosine) = number(&transform["rotation"], 0.0).sin_cos();
        let (u, v) = (Term::input(inputs), Term::input(inputs + 1));
        let at = [
            &u * (across * cosine) - &v * (down * sine) + (left + down * sine),
            u * (across * sine) + v * (down * cosine) + (1.0 - top - down * cosine),
        ];
        let mut texel = self.asset.lookup(index, bitmap.clone(), reading).filtered(at);
        if !bitmap.has_alpha {
            texel[ALPHA] = Term::Real(1.0);
        }
        Some(texel)
    }
}
