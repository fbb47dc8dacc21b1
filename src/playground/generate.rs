//! A random board, or a hard one.

use serde::Deserialize;

use super::subject::RequestSubject;
use crate::base::error::Fault;
use crate::{Error, Generator, Rules};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardOptions {
    rows: u32,
    cols: u32,
    is_hard: bool,
    seed: u32,
}

/// An input of one case, which has a route.
pub fn generate(
    subject: &RequestSubject,
    rules: &Rules,
    options: &BoardOptions,
) -> Result<String, Error> {
    let new = || Generator::new(rules, &subject.options()).require_route();
    let mut generator = new();
    for (name, count) in [
        ("cases", 1),
        ("height", options.rows),
        ("width", options.cols),
    ] {
        // Not every input has cases, or a size that can be chosen.
        if new().set(name, "1").is_ok() {
            generator = generator.set(name, &count.to_string())?;
        }
    }
    if options.is_hard {
        generator = generator.costly();
    }
    match generator.generate(options.seed.into()) {
        Ok(sample) => Ok(sample.input().into()),
        // Replace the generator's hint, which names command-line options.
        Err(error) => {
            let fault = Fault::plain(error.diagnostics()[0].without_flag());
            Err(Error::new(
                fault.help("try again, or choose another size"),
                None,
            ))
        }
    }
}
