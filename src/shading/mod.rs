//! Materials, lights and backgrounds. Each way to draw a direction stands beside its density.

mod background;
mod finishes;
mod ggx;
mod glass;
mod light;
mod lookup;
mod material;
mod metal;
mod optics;
pub mod pattern;
mod phong;
mod plastic;
mod reach;
mod scatter;
mod sky_cell;
mod sky_map;
mod sky_survey;

pub use background::{Background, direction_at};
pub use finishes::Finishes;
pub use glass::Glass;
pub use light::{Beam, Light};
pub use lookup::look_up;
pub use material::{Finish, Material};
pub use metal::Metal;
pub use pattern::Pattern;
pub use phong::Phong;
pub use plastic::Plastic;
pub use reach::{Cap, Reach, Reaches};
pub use scatter::{Bounce, Draws, Eight, Facing, Response};
pub use sky_map::SkyMap;
