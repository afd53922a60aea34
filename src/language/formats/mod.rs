//! The formats of files. All here is pure: bytes come from a [`Host`](crate::language::value::Host), and go to any writer.

pub mod data;
pub mod font;
pub mod models;
pub mod part;
mod pictures;
mod quoting;
pub mod textures;

pub use pictures::{Format, from_png, png_encoder, png_pixels};
