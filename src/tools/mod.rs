//! What editors and the manual need of the language: layout, reference, completion and the like.

// A module uses only those that are listed above it here.

pub mod format;

pub mod reference;

pub mod ide;
