//! `test --data`.

use crate::{GRIDRULE, MAZE, folder_with, gridrule};

#[test]
fn polygon_and_kattis_folders_are_taken_as_they_come() {
    let folder = folder_with(&[
        ("a.rules", MAZE),
        ("data/tests/01", "S.E\n"),
        ("data/tests/01.a", "2\n"),
        ("data/secret/1.in", "SE\n"),
        ("data/secret/1.ans", "1\n"),
        ("data/secret/2024", "a note"),
        ("data/invalid_input/symbol.in", "S?E\n"),
        ("data/invalid_input/layout/space.in", "SE \n"),
    ]);
    let test = || gridrule(folder.path(), "test a.rules --data data", &[]);
    test().assert(0, &["4 passed, 0 failed"]);
    std::fs::write(folder.path().join("data/invalid_input/valid.in"), "SE\n").unwrap();
    std::fs::write(folder.path().join("data/tests/02"), "SE\n").unwrap();
    test().assert(
        1,
        &["should be refused", "02` has no", "4 passed, 2 failed"],
    );
}

#[test]
#[cfg(unix)]
fn linked_folders_are_followed_once() {
    let folder = folder_with(&[
        ("a.rules", MAZE),
        ("data/note", ""),
        ("real/1.in", "SE"),
        ("real/1.ans", "7"),
    ]);
    for (target, link) in [
        ("../real", "data/secret"),
        ("../data", "real/back"),
        ("nowhere", "data/gone"),
    ] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let outcome = gridrule(folder.path(), "test a.rules --data data", &[]);
    outcome.assert(
        1,
        &[
            "FAIL data/secret/1.in",
            "0 passed, 1 failed",
            "`data/gone` is a link that leads nowhere",
        ],
    );
}

#[test]
#[cfg(unix)]
fn a_program_is_graded_by_the_data_and_may_take_another_route() {
    let rules = format!("{MAZE}\noutput \"{{route}}\"\nexample \"SE\" gives \"R\"");
    let folder = folder_with(&[
        ("a.rules", &rules),
        ("data/1.in", "S.\n.E\n"),
        ("data/1.ans", "RD\n"),
    ]);
    let grade = |options: &str, script: &str| {
        gridrule(
            folder.path(),
            &format!("test a.rules {options} -- sh -c"),
            &[script],
        )
    };
    grade("--data data", "echo RD").assert(0, &["1 passed, 0 failed"]);
    grade("--data data", "echo DR").assert(0, &["1 passed, 0 failed"]);
    grade("--data data", "echo RR").assert(1, &["got `RR`", "move 2"]);
    grade("--data data", "echo dr").assert(1, &["`--ignore-case`"]);
    grade("--data data --ignore-case", "echo dr").assert(0, &[]);
    grade("--data data", "echo oops >&2; exit 3").assert(1, &["Crash", "oops"]);
    grade("--data data --time-limit 0.1", "sleep 60").assert(1, &["Time limit"]);
    grade("", "echo R").assert(0, &["ok   a.rules:"]);

    // The data's answer overrides the rules'. Without an answer file, the rules decide.
    let program = format!("'{GRIDRULE}' solve a.rules");
    std::fs::write(folder.path().join("data/1.ans"), "no\n").unwrap();
    grade("--data data", &program).assert(1, &["expected `no`"]);
    std::fs::remove_file(folder.path().join("data/1.ans")).unwrap();
    grade("--data data", &program).assert(0, &["1 passed"]);
}

#[test]
fn a_double_dash_may_still_come_before_the_rules() {
    gridrule(".".as_ref(), "test -- tank", &[]).assert(0, &["1 passed"]);
}

#[test]
fn the_output_folders_of_a_package_test_the_checker() {
    let rules = format!("{MAZE}\noutput \"{{route}}\"");
    for (purpose, output, answers, code, said) in [
        ("invalid_output", "RR", "RD", 0, "1 passed"),
        ("invalid_output", "DR", "RD", 1, "should be refused"),
        ("invalid_outputs/deep", "DR", "RD", 1, "should be refused"),
        ("invalid_output", "RR", "DD", 1, "expected `DD`"),
        ("valid_output", "DR", "RD", 0, "1 passed"),
        ("valid_output", "RR", "RD", 1, "should be accepted"),
    ] {
        let path = |extension| format!("data/{purpose}/a.{extension}");
        let folder = folder_with(&[
            ("a.rules", &rules),
            (&path("in"), "S.\n.E\n"),
            (&path("ans"), answers),
            (&path("out"), output),
        ]);
        let test = || gridrule(folder.path(), "test a.rules --data data", &[]);
        test().assert(code, &[said]);
        std::fs::remove_file(folder.path().join(path("out"))).unwrap();
        test().assert(1, &["no `.out` file"]);
    }
}

#[test]
fn running_nothing_is_a_failure() {
    let folder = folder_with(&[("a.rules", MAZE), ("data/invalid_input/a.in", "S?E\n")]);
    let test = |line, more: &[&str]| gridrule(folder.path(), line, more);
    test("test a.rules", &[]).assert(1, &["no test was run"]);
    test("test a.rules --", &[GRIDRULE]).assert(1, &["no test was run"]);
    test("test a.rules --data data --", &[GRIDRULE]).assert(1, &["no test ran the program"]);
    test("test a.rules --data data", &[]).assert(0, &["1 passed"]);
    test("test a.rules tank", &[]).assert(0, &["it has no examples"]);
}

#[test]
fn only_the_inputs_of_a_package_must_have_the_exact_layout() {
    let folder = folder_with(&[
        ("a.rules", MAZE),
        ("data/secret/group/1.in", "SE\r\n"),
        ("data/secret/group/1.ans", "1\n"),
        ("data/saved/1.in", "SE\r\n"),
        ("data/saved/1.ans", "1\n"),
    ]);
    let outcome = gridrule(folder.path(), "test a.rules --data data", &[]);
    outcome.assert(1, &["FAIL data/secret/group/1.in", "1 passed, 1 failed"]);
}

#[test]
fn answers_may_lie_in_a_folder_of_their_own() {
    for (input, answers) in [
        ("in/1.in", "out/1.out"),
        ("1.in", "answers/1.ans"),
        ("input/input01.txt", "output/output01.txt"),
        ("inputs/07", "outputs/07"),
    ] {
        for (answer, code, said) in [
            ("1\n", 0, "1 passed, 0 failed"),
            ("2\n", 1, "0 passed, 1 failed"),
        ] {
            let [input, answers] = [input, answers].map(|name| format!("data/{name}"));
            let folder = folder_with(&[("a.rules", MAZE), (&input, "SE\n"), (&answers, answer)]);
            gridrule(folder.path(), "test a.rules --data data", &[]).assert(code, &[said]);
        }
    }
}
