//! What stands for the GPU in a program that is built without it.

use rts::tracer::integrator::Accelerator;

pub fn adapters() -> Vec<(String, String)> {
    Vec::new()
}

pub fn start(_: &str, _: Box<dyn Fn(String) + Send + Sync>) -> Result<(), (String, &'static str)> {
    Err((
        "this rts was built without the feature `gpu`".into(),
        "install it with its default features, or use `--device cpu`",
    ))
}

pub fn accelerator() -> Option<&'static dyn Accelerator> {
    None
}

pub use accelerator as hurried_accelerator;

pub fn used() -> Option<Vec<String>> {
    None
}

pub fn is_compiling() -> bool {
    false
}

pub fn shader_stats() -> Option<String> {
    None
}
