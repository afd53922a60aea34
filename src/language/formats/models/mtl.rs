//! Wavefront MTL: the materials that go with an OBJ file.

use super::words::{EXPORT_AGAIN, Mention, Read, Words, decode};
use crate::language::value::FileError;
use crate::tracer::math::Rgb;
use glam::{DVec2, Mat3A};
use rustc_hash::FxHashMap;

/// From CIE XYZ to linear sRGB.
const FROM_XYZ: Mat3A =
    Mat3A::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);

#[derive(Default)]
pub struct Library {
    pub(super) entries: FxHashMap<String, Entry>,
}

#[derive(Default)]
pub struct Entry {
    pub diffuse: Option<Rgb>,
    pub specular: Option<Rgb>,
    pub shininess: Option<f32>,
    /// The number of the illumination model.
    pub model: Option<f32>,
    pub diffuse_map: Option<Map>,
    pub specular_map: Option<Map>,
    /// Whether a later one has the same name.
    pub has_namesake: bool,
}

pub struct Map {
    pub file: Mention,
    pub scale: DVec2,
    pub offset: DVec2,
    pub clamps: bool,
    /// Its values are multiplied by `gain` and added to `base`.
    pub base: f64,
    pub gain: f64,
}

impl Library {
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        let text = decode(bytes);
        let mut library = Self::default();
        let mut words = Words::new(&text);
        let mut stray = Entry::default();
        let mut entry = &mut stray;
        while let Some(keyword) = words.any_word() {
            if keyword.eq_ignore_ascii_case("newmtl") {
                let name = words.name();
                let is_new = library.entries.get_mut(name).map(|first| first.has_namesake = true).is_none();
                entry = if is_new { library.entries.entry(name.into()).or_default() } else { &mut stray };
            } else {
                entry.set(keyword, &mut words).map_err(|error| *error)?;
            }
            words.skip_line();
        }
        Ok(library)
    }
}

impl Entry {
    fn set(&mut self, keyword: &str, words: &mut Words) -> Read {
        match keyword.to_ascii_lowercase().as_str() {
            "kd" => self.diffuse = color(words)?,
            "ks" => self.specular = color(words)?,
            "ns" => self.shininess = Some(needed(words)? as f32),
            "illum" => self.model = Some(needed(words)? as f32),
            "map_kd" => self.diffuse_map = map(words)?,
            "map_ks" => self.specular_map = map(words)?,
            _ => {}
        }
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
    let mut clamps = false;
    loop {
        let mut next = words.clone();
        match next.word().unwrap_or_default() {
            "-s" => numbers(&mut next, &mut scale)?,
            "-o" => numbers(&mut next, &mut offset)?,
            "-mm" => numbers(&mut next, &mut levels)?,
            "-t" => numbers(&mut next, &mut [0.0; 3])?,
            "-clamp" => clamps = next.word() == Some("on"),
            "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-colorspace" | "-imfchan" | "-texres" | "-type" => {
                next.word();
            }
            _ => break,
        }
        *words = next;
    }
    let name = words.name();
    let [base, gain] = levels;
    let scale = DVec2::from_slice(&scale);
    let offset = DVec2::from_slice(&offset);
    Ok((!name.is_empty()).then(|| Map { file: words.mention(name), scale, offset, clamps, base, gain }))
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
