//! The samples of the horse, the knight and the tank, through the command.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

fn check(name: &str, pasted: &str, answers: &str) {
    // Away from the checkout, a name can only mean the bundled file.
    let scratch = tempfile::tempdir().unwrap();
    let folder = crate::root().join("rules");
    let (sample, respelled) = (
        folder.join(format!("{name}.txt")),
        scratch.path().join("pasted.txt"),
    );
    fs::write(&respelled, pasted).unwrap();
    for rules in [&folder.join(format!("{name}.rules")), Path::new(name)] {
        for input in [sample.as_path(), &respelled] {
            for argument in [Some(input), Some(Path::new("-")), None] {
                let stdin = if argument == Some(input) {
                    Stdio::null()
                } else {
                    File::open(input).unwrap().into()
                };
                let mut command = Command::new(crate::GRIDRULE);
                command
                    .arg("solve")
                    .arg(rules)
                    .args(argument)
                    .current_dir(scratch.path())
                    .stdin(stdin);
                let output = command.output().unwrap();
                let [stdout, stderr] =
                    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
                assert_eq!(
                    (output.status.code(), &*stdout, &*stderr),
                    (Some(0), answers, ""),
                    "{command:?} {input:?}"
                );
            }
        }
    }
}

#[test]
fn horse() {
    check(
        "horse",
        "3 3\nS..\n...\n.. E\n\n3 3\ns#.\n...\n#.e\n",
        "4\n-1\n",
    );
}

#[test]
fn knight() {
    check("knight", "4 5 .#.S# .#... #D#.. ....#", "4\n");
}

#[test]
fn tank() {
    check("tank", "3 4ybebeeresste0 0", "8\n");
}
