//! Wavefront MTL: the materials that go with an OBJ file.

use super::words::{EXPORT_AGAIN, Mention, Read, Words, unescaped};
use crate::language::value::{FileError, text_of};
use crate::tracer::math::Rgb;
use glam::{DVec2, Mat3A};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry::Vacant;

/// From CIE XYZ to linear sRGB.
const FROM_XYZ: Mat3A =
    Mat3A::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);

#[derive(Default)]
pub struct Library {
    pub(super) entries: FxHashMap<String, Entry>,
}

/// What a statement or its map is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Ambient,
    Diffuse,
    Specular,
    Emission,
    Filter,
    Shininess,
    /// The number of the illumination model.
    Model,
    Ior,
    Opacity,
    Transparency,
    Roughness,
    Metallic,
    Sheen,
    Coat,
    CoatRoughness,
    Anisotropy,
    Grain,
    Bump,
    Normal,
}

#[derive(Default)]
pub struct Entry {
    /// A number fills all three channels. Of two for one property, the later counts.
    values: Vec<(Property, Rgb)>,
    pub maps: Vec<(Property, Map)>,
    pub is_from_blender: bool,
}

pub struct Map {
    pub file: Mention,
    pub scale: DVec2,
    pub offset: DVec2,
    pub clamps: bool,
    /// Its values are multiplied by `gain` and added to `base`.
    pub base: f64,
    pub gain: f64,
    /// Multiplies the slopes of a bump or a normal map.
    pub strength: f64,
    /// Which one a number is read from, if it says.
    pub channel: Option<usize>,
}

impl Map {
    pub fn new(file: Mention) -> Self {
        let (scale, offset) = (DVec2::ONE, DVec2::ZERO);
        Self { file, scale, offset, clamps: false, base: 0.0, gain: 1.0, strength: 1.0, channel: None }
    }
}

impl Library {
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        let text = text_of(bytes);
        let is_from_blender = text.starts_with("# Blender");
        let mut library = Self::default();
        let mut words = Words::new(&text);
        let mut stray = Entry::default();
        let mut entry = &mut stray;
        while let Some(keyword) = words.any_word() {
            if keyword.eq_ignore_ascii_case("newmtl") {
                // Of two with one name, the first counts.
                entry = match library.entries.entry(unescaped(words.name())) {
                    Vacant(place) => place.insert(Entry { is_from_blender, ..Entry::default() }),
                    _ => &mut stray,
                };
            } else {
                entry.set(keyword, &mut words).map_err(|error| *error)?;
            }
            words.skip_line();
        }
        Ok(library)
    }
}

impl Property {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "ka" => Self::Ambient,
            "kd" => Self::Diffuse,
            "ks" => Self::Specular,
            "ke" => Self::Emission,
            "tf" | "kt" => Self::Filter,
            "ns" => Self::Shininess,
            "illum" => Self::Model,
            "ni" => Self::Ior,
            "d" => Self::Opacity,
            "tr" => Self::Transparency,
            "pr" => Self::Roughness,
            "pm" => Self::Metallic,
            "ps" => Self::Sheen,
            "pc" => Self::Coat,
            "pcr" => Self::CoatRoughness,
            "aniso" => Self::Anisotropy,
            "anisor" => Self::Grain,
            "bump" => Self::Bump,
            "norm" | "normal" | "kn" => Self::Normal,
            _ => return None,
        })
    }
}

impl Entry {
    pub fn color(&self, property: Property) -> Option<Rgb> {
        self.values.iter().rfind(|(own, _)| *own == property).map(|(_, value)| *value)
    }

    pub fn number(&self, property: Property) -> Option<f32> {
        self.color(property).map(|value| value.x)
    }

    pub fn map(&self, property: Property) -> Option<&Map> {
        self.maps.iter().rfind(|(own, _)| *own == property).map(|(_, map)| map)
    }

    /// All but those that no material has a use for.
    pub fn shown_maps(&self) -> impl Iterator<Item = &Map> {
        use Property::*;
        self.maps
            .iter()
            .filter(|(own, _)| !matches!(own, Ambient | Filter | Shininess | Transparency))
            .map(|(_, map)| map)
    }

    pub fn model(&self) -> Option<u32> {
        self.number(Property::Model).map(|model| model as u32)
    }

    /// Whether it has the statements of a physically based material.
    pub fn is_physical(&self) -> bool {
        [Property::Roughness, Property::Metallic]
            .into_iter()
            .any(|it| self.color(it).is_some() || self.map(it).is_some())
    }

    fn set(&mut self, keyword: &str, words: &mut Words) -> Read {
        use Property::*;
        let keyword = keyword.to_ascii_lowercase();
        let Some(property) = Property::named(keyword.trim_start_matches("map_")) else { return Ok(()) };
        let value = match property {
            _ if keyword.starts_with("map_") || matches!(property, Bump | Normal) => {
                self.maps.extend(map(words)?.map(|map| (property, map)));
                None
            }
            Diffuse | Specular => color(words)?,
            Shininess | Model => Some(Rgb::splat(needed(words)? as f32)),
            // Programs write the others in ways of their own, such as `d -halo 0.5`, which are no reason to refuse a model.
            _ => color(words).ok().flatten(),
        };
        self.values.extend(value.map(|value| (property, value)));
        Ok(())
    }
}

fn needed(words: &mut Words) -> Read<f64> {
    match words.number()? {
        Some(value) if value.abs() < 1e30 => Ok(value),
        Some(_) => Err(words.flaw(format!("`{}` is not finite, or is too large", words.last()), EXPORT_AGAIN)),
        None => Err(words.lacks("a number is missing")),
    }
}

/// One number stands for three. A spectrum in a file of its own gives none.
fn color(words: &mut Words) -> Read<Option<Rgb>> {
    let space = match words.clone().word() {
        Some("spectral") => return Ok(None),
        Some("xyz") => words.word().map_or(Mat3A::IDENTITY, |_| FROM_XYZ),
        _ => Mat3A::IDENTITY,
    };
    let mut color = Rgb::splat(needed(words)? as f32);
    if words.clone().word().is_some() {
        (color.y, color.z) = (needed(words)? as f32, needed(words)? as f32);
    }
    Ok(Some((space * color).max(Rgb::ZERO)))
}

/// Options, and then a file's name.
fn map(words: &mut Words) -> Read<Option<Map>> {
    let mut scale = [1.0; 3];
    let mut offset = [0.0; 3];
    let mut levels = [0.0, 1.0];
    let mut strength = [1.0];
    let mut clamps = false;
    let mut channel = None;
    loop {
        let mut next = words.clone();
        match next.word().unwrap_or_default() {
            "-s" => numbers(&mut next, &mut scale)?,
            "-o" => numbers(&mut next, &mut offset)?,
            "-mm" => numbers(&mut next, &mut levels)?,
            "-t" => numbers(&mut next, &mut [0.0; 3])?,
            "-clamp" => clamps = next.word() == Some("on"),
            "-bm" => numbers(&mut next, &mut strength)?,
            "-imfchan" => channel = next.word().and_then(|word| ["r", "g", "b", "m"].iter().position(|it| *it == word)),
            "-blendu" | "-blendv" | "-boost" | "-cc" | "-colorspace" | "-texres" | "-type" => {
                next.word();
            }
            _ => break,
        }
        *words = next;
    }
    let mut name = words.name();
    // Some programs write this option after the name.
    if let Some((before, after)) = name.rsplit_once(" -bm ")
        && let Ok(after @ -1e30..1e30) = after.trim().parse()
    {
        (name, strength) = (before.trim_end(), [after]);
    }
    let [strength] = strength;
    let [base, gain] = levels;
    let scale = DVec2::from_slice(&scale);
    let offset = DVec2::from_slice(&offset);
    Ok((!name.is_empty()).then(|| Map {
        file: words.mention(name),
        scale,
        offset,
        clamps,
        base,
        gain,
        strength,
        channel,
    }))
}

/// The first is needed, and the others may be left out.
fn numbers(words: &mut Words, values: &mut [f64]) -> Read {
    for (index, value) in values.iter_mut().enumerate() {
        if index > 0 && !matches!(words.clone().number(), Ok(Some(_))) {
            break;
        }
        *value = needed(words)?;
    }
    Ok(())
}
