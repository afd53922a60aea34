//! A scene language for ray tracing.
//!
//! ```
//! let script = "sphere { color: red }\nimage { width: 64, height: 48 }";
//! let picture = rts::Scene::from_script(script)?.render();
//! assert_eq!(picture.size(), (64, 48));
//! let [red, green, _] = picture.linear().nth(24 * 64 + 32).unwrap();
//! assert!(red > green);
//! # Ok::<(), rts::Error>(())
//! ```
//!
//! [`Picture::save`] writes it to a file. [`Options`] say what the command's options do, and choose a GPU:
//!
//! ```
//! let script = "param radius = 1\nanimation { frames: 24 }\nsphere { radius: radius, center: [progress, 0, 0] }";
//! // Another thread may ask a clone of this how far the render has come, or cancel it.
//! let progress = rts::Progress::new();
//! let options = rts::Options::new().param("radius", 0.5).frame(12).size(64, 48).samples(4).progress(&progress);
//! let picture = rts::Scene::from_script_with(script, &options)?.render();
//! assert!(picture.is_finished() && progress.fraction() == 1.0);
//! # Ok::<(), rts::Error>(())
//! ```
//!
//! The hidden modules serve the `rts` command and its tests, and change freely.
//!
//! `default-features = false, features = ["disk"]` gives this library without the dependencies of the command.

#[cfg(feature = "disk")]
pub use embed::{Error, Options, Picture, Progress, Scene};

#[cfg(all(feature = "disk", feature = "gpu"))]
pub use embed::Gpu;

// A module uses only those that are listed above it here.

#[doc(hidden)]
pub mod sync;

#[doc(hidden)]
pub mod tracer;

#[doc(hidden)]
pub mod language;

#[doc(hidden)]
pub mod tools;

#[doc(hidden)]
pub mod report;

#[doc(hidden)]
pub mod preview;

// The only modules that do input and output, which `clippy.toml` forbids in the others.
#[cfg(feature = "disk")]
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
#[doc(hidden)]
pub mod disk;

#[cfg(feature = "disk")]
#[allow(clippy::disallowed_methods)]
#[doc(hidden)]
pub mod stderr;

#[cfg(feature = "disk")]
mod embed;
