//! Runs wasm-bindgen on the engine. Its version must be exactly that of the engine's library, which one lock file ensures
//! and an installed command would not.

#![allow(clippy::disallowed_methods, reason = "it is a command")]

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, module, folder] = &arguments[..] else { return Err("give a WebAssembly module, and a folder".into()) };
    Ok(Bindgen::new().input_path(module).web(true)?.typescript(true).omit_default_module_path(true).generate(folder)?)
}
