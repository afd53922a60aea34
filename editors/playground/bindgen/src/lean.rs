//! The lean engine, which a visitor gets first. It is the whole one with traps in place of the code for files, lettering
//! and the GPU. The page answers a trap by loading the whole engine and trying again, so a wrong name here costs only time.

use walrus::{FunctionKind, Module};

/// A function goes if its name holds one of these, as its own path or that of a type.
#[rustfmt::skip]
const LEFT_OUT: &[&str] = &[
    // Models and data
    "formats::models::", "formats::data::", "gltf", "serde_path_to_error::", "optimesh::", "csv::", "csv_core::",
    "encoding_rs::", "miniz_oxide::inflate::",
    // Textures
    "formats::textures::", "image::", "image_webp::", "zune_", "exr::", "tiff::", "gif::", "weezl::", "fax::", "moxcms::",
    "png::decoder::",
    // Lettering, and outlines that are united
    "formats::font::", "harfrust::", "read_fonts::", "skrifa::", "unicode_bidi::", "i_overlay::", "i_key_sort::",
    "i_tree::", "spade::",
    // The GPU
    "Wgsl", "lanes::shader::", "tracer::gpu::", "wgpu", "integrator::recorded::", "world::recorded::",
    "bvh::recorded::", "tape::recorded::", "sdf::recorded::",
];

pub fn strip(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let is_left_out = function.name.as_ref().is_some_and(|name| LEFT_OUT.iter().any(|part| name.contains(part)));
        if let (true, FunctionKind::Local(local)) = (is_left_out, &mut function.kind) {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
    walrus::passes::gc::run(module);
}
