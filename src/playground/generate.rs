//! A random board, or a hard one.

use serde::Deserialize;

use super::subject::RequestSubject;
use crate::base::error::Fault;
use crate::{Error, Generator, Rules};

const MOST_SEEDS: u64 = 8;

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
    generator = generator.costly(options.is_hard);
    // A board that is solved as it stands is taken only if no seed gives another.
    let mut made = generator.generate(options.seed.into());
    for more in 1..MOST_SEEDS {
        if made.as_ref().is_ok_and(|sample| {
            rules.seeks_route() && sample.costs().iter().all(|&cost| cost == Some(0))
        }) {
            made = generator.generate(u64::from(options.seed) + more).or(made);
        }
    }
    match made {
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
