//! Tests of the whole: through the library, and through the real program.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "they need files and processes"
)]

mod air;
mod albedos;
mod assets;
mod caustics;
mod command;
mod data;
mod docs;
mod embedding;
mod energy;
#[cfg(unix)]
mod farm;
mod faults;
mod figures;
mod films;
mod format;
mod format_properties;
mod functions;
mod generated;
mod geometry;
mod goldens;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(target_os = "linux")]
mod kitty;
mod language;
mod layers;
mod library;
mod light;
mod limits;
mod lsp;
#[cfg(unix)]
mod mishaps;
mod mistakes;
mod models;
mod mutations;
mod noise;
mod parts;
mod pixel_values;
mod recall;
mod reports;
mod rewriting;
mod shading;
mod shards;
mod sunlight;
mod support;
mod trial;
mod tuning;
mod warnings;
#[cfg(unix)]
mod watch;
#[cfg(unix)]
mod writers;
