//! Which device renders. It is chosen once, as the threads are, and nothing of a GPU is started unless it is asked for.

use super::failure::{Done, Failure};
use rts::language::diag::Code;
use rts::language::diag::words::printable;
use rts::language::eval::Scene;
use rts::tracer::integrator::Shot;
use std::fmt;

#[cfg(feature = "gpu")]
mod gpu;
#[cfg(not(feature = "gpu"))]
#[path = "no_gpu.rs"]
mod gpu;

pub use gpu::{adapters, is_compiling};

/// How parts and `--stats` name the processor.
const PROCESSOR: &str = "cpu";

#[derive(Clone, Default, PartialEq)]
pub enum Device {
    #[default]
    Processor,
    /// With a number or a part of a name, which may be empty.
    Gpu(String),
}

impl std::str::FromStr for Device {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, wanted) = text.split_once(':').unwrap_or((text, ""));
        match &*kind.trim().to_lowercase() {
            "" | "cpu" if wanted.is_empty() => Ok(Self::Processor),
            "gpu" => Ok(Self::Gpu(wanted.trim().into())),
            _ => Err("write `cpu` or `gpu`, or name an adapter of `rts devices`, as in `gpu:2` or `gpu:nvidia`"),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Processor => out.write_str(PROCESSOR),
            Self::Gpu(wanted) if wanted.is_empty() => out.write_str("gpu"),
            Self::Gpu(wanted) => write!(out, "gpu:{wanted}"),
        }
    }
}

#[derive(clap::Args, Clone)]
pub struct DeviceOption {
    /// What renders: `cpu`, `gpu`, or an adapter of `rts devices`, as in `gpu:2` or `gpu:nvidia` [default: cpu]
    #[arg(long, env = "RTS_DEVICE", hide_env_values = true)]
    pub device: Option<Device>,
}

impl DeviceOption {
    /// `tell` is given the line that says why the processor has a scene that the GPU was to have.
    pub fn start(&self, tell: impl Fn(String) + Send + Sync + 'static) -> Done {
        let Some(Device::Gpu(wanted)) = &self.device else { return Ok(()) };
        gpu::start(wanted, Box::new(tell))
            .map_err(|(message, help)| Failure::new(Code::Usage, printable(&message), help))
    }
}

/// A scene's shot, on the device that was chosen.
pub fn shot(scene: &Scene) -> Shot<'_> {
    Shot { accelerator: gpu::accelerator(), ..scene.shot() }
}

/// Likewise for a quick picture, which is left to the processor while the GPU is not ready.
pub fn sketch(scene: &Scene) -> Shot<'_> {
    Shot { accelerator: gpu::hurried_accelerator(), ..scene.shot() }
}

/// The names of those that have rendered so far.
pub fn used() -> Vec<String> {
    gpu::used().unwrap_or_else(|| vec![PROCESSOR.into()])
}

/// The last lines of `--stats`.
pub fn stats() -> Vec<String> {
    gpu::shader_stats().into_iter().chain([format!("device {}", used().join(", then "))]).collect()
}
