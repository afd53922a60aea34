//! Materials and lights.

mod light;
mod material;
pub mod optics;
mod phong;

pub use light::{Light, Reach};
pub use material::{Finish, Material};
pub use phong::Phong;
