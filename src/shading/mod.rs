//! Materials and lights.

mod background;
mod light;
mod material;
pub mod optics;
pub mod pattern;
mod phong;

pub use background::{Background, direction_at};
pub use light::{Light, Reach};
pub use material::{Finish, Material};
pub use pattern::Pattern;
pub use phong::Phong;
