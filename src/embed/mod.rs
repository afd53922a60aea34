//! The library's public face.

#[cfg(feature = "gpu")]
mod device;
mod error;
mod options;
mod picture;
mod progress;
mod scene;

#[cfg(feature = "gpu")]
pub use device::Gpu;
pub use error::Error;
pub use options::Options;
pub use picture::Picture;
pub use progress::Progress;
pub use scene::Scene;
