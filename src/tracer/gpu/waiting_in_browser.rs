//! The ways to wait for a GPU in a browser, which answers only between the turns of its event loop.
//!
//! A wait suspends the whole stack, by JavaScript Promise Integration, so the host's code is the same as on a desktop. The
//! export that leads here must be called through `WebAssembly.promising`, and only one such call may be under way.

use super::device::{BINDINGS, Device};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wgpu::BufferBindingType as Binding;

#[wasm_bindgen(module = "/src/tracer/gpu/waiting.js")]
extern "C" {
    /// A stack with JavaScript on it cannot be suspended, so this takes nothing that wasm-bindgen would wrap it for.
    fn suspend(milliseconds: f64);
    fn resume();
    fn precompile(device: &JsValue, text: &str, buffers: Vec<String>) -> js_sys::Promise;
}

pub fn sleep(time: Duration) {
    suspend(time.as_secs_f64() * 1000.0);
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => sleep(Duration::from_millis(1)),
        }
    }
}

/// Waits until the device has done all that it was given, or for some time.
pub fn until_idle(device: &Device, timeout: Duration) {
    device.queue.on_submitted_work_done(resume);
    sleep(timeout);
}

/// Has `compile` called where it holds nothing else up. wgpu compiles on the thread that draws all the browser's pages,
/// so the browser first compiles the same pipeline in the background, and then has it at hand.
pub fn compile_aside(device: &Device, text: &str, compile: impl FnOnce() + 'static) -> std::io::Result<()> {
    let own = device.device.as_webgpu().ok_or(std::io::ErrorKind::Unsupported)?;
    let buffers = BINDINGS.map(|binding| match binding {
        Binding::Uniform => "uniform".into(),
        Binding::Storage { read_only: true } => "read-only-storage".into(),
        Binding::Storage { read_only: false } => "storage".into(),
    });
    let precompiled = precompile(own.as_ref(), text, buffers.into());
    js_sys::futures::spawn_local(async move {
        // The browser forgets a pipeline that nothing holds. If there is none, `compile` fails too, and says why.
        let _held = precompiled.await;
        compile();
    });
    Ok(())
}
