//! Writes the JavaScript bindings of a compiled library, as the `wasm-bindgen` command would. Being built
//! from this crate's lock file, it always has the version that the library was compiled with.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [library, folder] = &arguments[..] else {
        return Err("usage: playground-bindings LIBRARY.wasm FOLDER".into());
    };
    Bindgen::new()
        .input_path(library)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .generate(folder)?;
    Ok(())
}
