//! rts for a browser's workers. They share no memory, so each has its own copy of this, and uses it in one role.
//!
//! | Role | Does |
//! |---|---|
//! | [`desk`] | Answers the editor. It never runs a script, so it always answers. |
//! | [`lead`] | Runs the script, reports on it, sketches, and develops the film from the painters' tiles |
//! | [`painter`] | Runs the script too, and renders a shard of the picture, on its core or on the GPU |
//!
//! Records cross to JavaScript as JSON. `../src/types.d.ts` declares them.

mod desk;
mod gpu;
mod job;
mod lead;
mod offsets;
mod painter;
mod reports;
mod shelf;

use wasm_bindgen::prelude::*;

/// It counts the bytes in use, for a script's budget. The size of the memory would not do, since that never shrinks.
#[global_allocator]
static ALLOCATOR: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, usize::MAX);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = rtsWorker, js_name = notePanic)]
    fn note_panic(message: &str);
}

/// A panic ends in a trap, which has no message of its own.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).expect("the page sends what `types.d.ts` declares")
}
