//! Runs wasm-bindgen on the engine, and makes the lean engine of it. wasm-bindgen's version must be exactly that of the
//! engine's library, which one lock file ensures and an installed command would not.

#![allow(clippy::disallowed_methods, reason = "it is a command")]

mod lean;

use std::path::Path;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, module, folder] = &arguments[..] else { return Err("give a WebAssembly module, and a folder".into()) };
    // A profile needs the functions' names, which would add a tenth to the download.
    let keeps_names = std::env::var_os("RTS_KEEP_NAMES").is_some();
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).omit_default_module_path(true);
    let mut output = bindgen.remove_name_section(!keeps_names).generate_output()?;
    output.emit(folder)?;
    lean::strip(output.wasm_mut());
    Ok(output.wasm_mut().emit_wasm_file(Path::new(folder).join("lean.wasm"))?)
}
