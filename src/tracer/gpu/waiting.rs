//! The ways to wait for a GPU, where there are threads. `waiting_in_browser.rs` has the same functions.

use super::device::Device;
use std::time::Duration;

pub use pollster::block_on;
pub use std::thread::sleep;

/// Waits until the device has done all that it was given, or for some time.
pub fn until_idle(device: &Device, timeout: Duration) {
    let _ = device.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(timeout) });
}

/// Has `compile` called where it holds nothing else up.
pub fn compile_aside(_: &Device, _text: &str, compile: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    // Compilers recurse as deep as the shader's expressions go.
    std::thread::Builder::new().stack_size(256 << 20).spawn(compile).map(drop)
}
