//! From a script, and the files that it names, to a scene for the tracer.

// A module uses only those that are listed above it here.

pub mod source;

pub mod diag;

pub mod syntax;

pub mod value;

pub mod formats;

pub mod library;

pub mod eval;
