//! Materials, lights and backgrounds. Each way to draw a direction stands beside its density.

mod background;
mod ggx;
mod glass;
mod light;
mod material;
mod metal;
mod optics;
pub mod pattern;
mod phong;
mod plastic;
mod scatter;
mod sky_map;

pub use background::{Background, direction_at};
pub use ggx::Ggx;
pub use glass::Glass;
pub use light::{Beam, Cap, Light, Reach, to_ball};
pub use material::{Finish, Material};
pub use metal::Metal;
pub use pattern::Pattern;
pub use phong::Phong;
pub use plastic::Plastic;
pub use scatter::{Bounce, Facing, Response};
pub use sky_map::SkyMap;
