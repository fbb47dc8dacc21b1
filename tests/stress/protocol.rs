//! `judge` and `validate` as a judging system runs them.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::{GRIDRULE, MAZE, folder_with, gridrule};

const RING: &str = "S..\n.#.\n..E\n";

fn package(output: &str, answer: &str) -> tempfile::TempDir {
    let rules = format!("{MAZE}\noutput \"{output}\"");
    folder_with(&[
        ("a.rules", &rules),
        ("a.in", RING),
        ("a.ans", answer),
        ("feedback/.keep", ""),
    ])
}

/// The exit code and the standard error, with these bytes as the file `a.out` and as standard input.
fn run(folder: &Path, line: &str, bytes: impl AsRef<[u8]>) -> (i32, String) {
    fs::write(folder.join("a.out"), bytes).unwrap();
    let mut command = Command::new(GRIDRULE);
    command.args(line.split_whitespace()).current_dir(folder);
    let output = command
        .stdin(File::open(folder.join("a.out")).unwrap())
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"", "{line}");
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

const KATTIS: &str = "judge a.rules --protocol kattis a.in a.ans feedback/";
const TESTLIB: &str = "judge a.rules --protocol testlib a.in a.out a.ans";

#[test]
fn kattis_compares_as_its_default_validator_and_takes_any_cheapest_route() {
    let folder = package(
        "Yes {decimal(cost * 2500, 2)}\\n{route}",
        "Yes 100.00\nRRDD\n",
    );
    for (output, flags, code) in [
        ("yes\n100.00  ddrr", "", 42),
        ("yes 100.00\nDDRR\n", "case_sensitive", 43),
        (
            "Yes 100.00\nDDRR\n",
            "case_sensitive space_change_sensitive",
            42,
        ),
        ("Yes 100.00\nDDRR", "space_change_sensitive", 43),
        ("Yes\t100.00\nDDRR\n", "space_change_sensitive", 43),
        ("Yes 100.00 \nRRDD\n", "space_change_sensitive", 43),
        ("Yes 100 RRDD", "", 43),
        ("Yes 1e2 RRDD", "float_tolerance 0", 42),
        ("Yes 100.5 DDRR", "float_tolerance 0.01", 42),
        ("Yes 100.5 DDRR", "float_relative_tolerance 0.01", 42),
        ("Yes 100.5 DDRR", "float_absolute_tolerance 0.01", 43),
        ("Yes 100.5 DDRR", "float_absolute_tolerance 0.6", 42),
        ("Yes\u{a0}100.00 RRDD", "", 43),
        ("\u{feff}Yes 100.00 RRDD", "", 43),
        ("Yes 100.00 RRDD 1", "", 43),
        ("", "", 43),
        ("Yes 100.00 RRDD", "float_tolerance", 2),
        ("Yes 100.00 RRDD", "case_insensitive", 2),
    ] {
        assert_eq!(
            run(folder.path(), &format!("{KATTIS} {flags}"), output).0,
            code,
            "{output:?} {flags}"
        );
    }
    assert_eq!(run(folder.path(), KATTIS, b"\x80\0").0, 43);
    assert_eq!(run(folder.path(), KATTIS, "Yes 100.00 RDRD").0, 43);
    let message = fs::read_to_string(folder.path().join("feedback/judgemessage.txt")).unwrap();
    assert!(message.contains("move 2, `D`, is not legal"), "{message}");
}

#[test]
fn testlib_has_its_codes_messages_and_reports() {
    let folder = package("{cost} {route}", "4 RRDD\n");
    for (line, output, code, start) in [
        (TESTLIB, "4\nDDRR", 0, "ok "),
        (TESTLIB, "4 ddrr", 1, "wrong answer "),
        (
            "judge a.rules --protocol testlib a.in none a.ans",
            "",
            2,
            "wrong output format ",
        ),
        (
            "judge a.rules --protocol testlib --testset tests --group 1 a.in a.out a.ans",
            "4 DDRR",
            0,
            "ok ",
        ),
        (
            "judge a.rules --protocol testlib a.in a.out",
            "4 DDRR",
            3,
            "error",
        ),
    ] {
        let (found, said) = run(folder.path(), line, output);
        assert!(
            found == code && said.starts_with(start),
            "{line}: {found} {said}"
        );
    }
    assert_eq!(
        run(folder.path(), &format!("{TESTLIB} report -appes"), "<b>").0,
        1
    );
    let report = fs::read_to_string(folder.path().join("report")).unwrap();
    assert!(
        report.contains("outcome = \"wrong-answer\"") && report.contains("&#60;b&#62;"),
        "{report}"
    );
}

#[test]
fn a_fault_of_the_jury_is_never_the_contestants() {
    for (file, text) in [
        ("a.ans", "5\n"),
        ("a.ans", ""),
        ("a.in", "S?E\n"),
        ("a.rules", "tile"),
    ] {
        let folder = package("{cost}", "4\n");
        fs::write(folder.path().join(file), text).unwrap();
        for output in ["4\n", "5\n", ""] {
            assert_eq!(run(folder.path(), KATTIS, output).0, 1, "{file} {output}");
            let (code, said) = run(folder.path(), TESTLIB, output);
            assert!(
                code == 3 && said.starts_with("FAIL "),
                "{file} {output}: {said}"
            );
        }
        assert!(folder.path().join("feedback/judgeerror.txt").exists());
    }
}

#[test]
fn a_validator_reads_standard_input_strictly() {
    let folder = package("{cost}", "");
    for (rules, input, codes) in [
        ("a.rules", "S.E\n", [42, 0]),
        ("a.rules", "S.E\r\n", [43, 3]),
        ("a.rules", "", [43, 3]),
        ("none.rules", "S.E\n", [1, 3]),
    ] {
        let code = |protocol| {
            run(
                folder.path(),
                &format!("validate {rules} --protocol {protocol}"),
                input,
            )
            .0
        };
        assert_eq!(["kattis", "testlib"].map(code), codes, "{input:?}");
    }
    gridrule(
        folder.path(),
        "validate a.rules --protocol kattis a.in",
        &[],
    )
    .assert(2, &["--protocol"]);
}
