use std::ops::ControlFlow::{Break, Continue};

use gridrule::{Input, Options, Rules, Sample};

use crate::generate::patterns;
use crate::generator;

fn costs_at_least(least: i64) -> impl Fn(&Sample) -> bool {
    move |sample| sample.costs().iter().any(|&cost| cost >= Some(least))
}

#[test]
fn every_pattern_shrinks_through_valid_inputs_to_one_small_case() {
    for (name, rules) in patterns() {
        let (generator, holds) = (generator(&rules, ""), costs_at_least(2));
        let first = (0..100)
            .map(|seed| generator.generate(seed).unwrap())
            .find(costs_at_least(6))
            .expect(name);
        let last = generator.shrink(first.clone(), |sample| {
            assert_eq!(
                rules
                    .compare(
                        &Input::new(name, sample.input()),
                        sample.output(),
                        &Options::new()
                    )
                    .unwrap(),
                []
            );
            Continue(holds(sample))
        });
        assert!(holds(&last) && last.costs().len() == 1, "{name}: {last:?}");
        assert!(
            last.input().len() <= first.input().len().min(30),
            "{name}: {last:?}"
        );
    }
}

#[test]
fn numbers_are_lowered_as_far_as_the_settings_allow() {
    let rules = Rules::load("hiker").unwrap();
    let (generator, holds) = (
        generator(&rules, "ground.value=100..1000000"),
        costs_at_least(50),
    );
    let last = generator.shrink(generator.generate(1).unwrap(), |sample| {
        Continue(holds(sample))
    });
    let mut numbers: Vec<&str> = last.input().split_whitespace().collect();
    numbers.sort_unstable();
    assert_eq!(numbers, ["100", "150"]);
}

#[test]
fn a_break_keeps_the_best_so_far() {
    let rules = Rules::load("tank").unwrap();
    let (generator, mut seen) = (generator(&rules, "cases=4..8 rows=5..9"), Vec::new());
    let last = generator.shrink(generator.generate(1).unwrap(), |sample| {
        seen.push(sample.input().to_owned());
        if seen.len() == 1 {
            Continue(true)
        } else {
            Break(())
        }
    });
    assert_eq!((seen.len(), last.input()), (2, &seen[0][..]));
}
