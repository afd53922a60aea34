//! What people download: models, their materials and their textures.

mod clouds;
pub mod file;
mod gltf_materials;
mod gltf_reports;
mod gltf_shapes;
mod mtl;
mod textures;
mod veils;

use crate::support::Folder;
use image::{DynamicImage, ImageFormat, RgbaImage};

/// What shows at a place of the plane z = 0, from straight in front. The background is black unless the scene has one.
#[track_caller]
fn seen(folder: &Folder, method: &str, [x, y]: [f64; 2], scene: &str) -> [f32; 3] {
    let background = if scene.contains("background") { "" } else { "background { color: 0 }" };
    let text = format!(
        "image {{ width: 1, height: 1 }}\nrender {{ method: \"{method}\", samples: 1, ambient: 0 }}\n{background}
camera {{ position: [{x}, {y}, 9], look_at: [{x}, {y}, 0], fov: 0.001deg }}\n{scene}"
    );
    folder.write("scene.rts", text).scene().shot().render().pixel(0, 0).truncate().to_array()
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The pixels go by rows from the top.
fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    encoded(RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap(), ImageFormat::Png)
}

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
/// What the byte 128 stands for in sRGB.
const DECODED_HALF: f32 = 0.21586;

fn color([red, green, blue, _]: [u8; 4]) -> [f32; 3] {
    [red, green, blue].map(|byte| f32::from(byte) / 255.0)
}
