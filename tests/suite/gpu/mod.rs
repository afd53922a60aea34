//! The GPU. What needs an adapter passes untried on a machine that has none; a software one will do.

#[cfg(unix)]
mod commands;
mod pictures;
mod shaders;

use rts::tracer::gpu::{Adapter, Gpu};

fn gpu() -> Option<Gpu> {
    let adapter = Adapter::all().into_iter().next();
    if adapter.is_none() {
        eprintln!("not tried: there is no adapter");
    }
    adapter.map(|adapter| Gpu::open(&adapter).unwrap())
}
