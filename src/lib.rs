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
//! [`Picture::save`] writes it to a file. The hidden modules serve the `rts` command and its tests, and change freely.
//!
//! `default-features = false, features = ["disk"]` gives this library without the dependencies of the command.

#[cfg(feature = "disk")]
pub use embed::{Error, Picture, Scene};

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
