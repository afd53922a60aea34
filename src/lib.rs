//! A scene language for ray tracing.
//!
//! A module uses only those that are listed above it here.

// The tracer.
pub mod math;

pub mod tape;

pub mod bvh;

pub mod shading;

pub mod geometry;

pub mod world;

pub mod render;

// The language.
pub mod source;

pub mod diag;

pub mod syntax;

pub mod value;

pub mod library;

pub mod eval;

pub mod format;

pub mod reference;

pub mod ide;

// The program.
pub mod files;

pub mod report;

pub mod golden;

pub mod watch;

pub mod lsp;

pub mod cli;
