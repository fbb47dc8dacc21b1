use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::puzzles::{ENDLESS, TANK, THREE_TANKS};
use crate::scratch::{Scratch, finish};

const EVERY_COMMAND: [&str; 12] = [
    "solve a.rules a.txt",
    "solve a.rules a.txt --path --show",
    "solve a.rules a.txt --json",
    "solve a.rules a.txt --svg a.svg",
    "check a.rules",
    "test tank",
    "explain a.rules",
    "list",
    "new b.rules",
    "completions bash",
    "man",
    "--help",
];

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let scratch = Scratch::with(TANK);
    for arguments in EVERY_COMMAND {
        let (_, writer) = std::io::pipe().unwrap();
        let ran = finish(scratch.command(arguments).stdout(writer));
        assert_eq!((ran.code, &*ran.err), (Some(0), ""), "{arguments}");
    }
    assert!(scratch.read("a.svg").ends_with("</svg>\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_every_command() {
    let scratch = Scratch::with(TANK);
    for arguments in EVERY_COMMAND {
        let full = std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .unwrap();
        let ran = finish(scratch.command(arguments).stdout(full));
        assert_eq!(
            (
                ran.code,
                ran.err.matches("cannot write to standard output").count()
            ),
            (Some(1), 1),
            "{arguments}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_failed_write_leaves_the_old_picture_and_the_answer() {
    let scratch = Scratch::with(TANK);
    scratch.write("a.svg", "old");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" solve a.rules a.txt --svg a.svg";
    let ran = finish(
        scratch
            .program("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_gridrule")]),
    );
    assert_eq!((ran.code, &*ran.out), (Some(1), "8\n"));
    assert!(ran.err.contains("cannot write `a.svg`"), "{}", ran.err);
    assert_eq!((&*scratch.read("a.svg"), scratch.files()), ("old", 3));
}

#[test]
fn mistakes_are_named() {
    let scratch = Scratch::with(THREE_TANKS);
    scratch.write("plain", TANK.0);
    scratch.write("none.txt", "0 0\n");
    for (arguments, code, out, message) in [
        (
            "solve a.rules a.txt --case 4",
            1,
            "",
            "there is no case 4: the input holds 3 cases",
        ),
        ("solve a.rules a.txt --case 0", 2, "", "--case"),
        (
            "solve a.rules a.txt --json --show",
            2,
            "",
            "cannot be used with",
        ),
        (
            "solve a.rules a.txt --svg a.txt",
            2,
            "",
            "would overwrite `a.txt`",
        ),
        (
            "solve a.rules a.txt --svg gone/a.svg",
            1,
            "1\n3\n-1\n",
            "cannot write `gone/a.svg`",
        ),
        ("solve a.rules none.txt", 0, "", "The input holds no case"),
        (
            "solve a.rules none.txt --svg a.svg",
            1,
            "",
            "no case to draw",
        ),
        ("explain a.rules none.txt", 1, "", "holds no case"),
        ("solve a.txt plain", 1, "", "wrong order"),
        ("explain a.txt tank", 1, "", "wrong order"),
    ] {
        let ran = scratch.run(arguments);
        assert_eq!((ran.code, &*ran.out), (Some(code), out), "{arguments}");
        assert!(ran.err.contains(message), "{arguments}: {}", ran.err);
    }
}

#[test]
fn an_answer_does_not_wait_for_the_next_search() {
    let scratch = Scratch::with(ENDLESS);
    let mut child = scratch
        .command("solve a.rules a.txt")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut line)
        .unwrap();
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    // Had it waited, the search would have reached its memory limit first.
    assert_eq!((&*line, &output.stderr[..]), ("1\n", &[][..]));
    assert_ne!(output.status.code(), Some(3));
}

#[cfg(unix)]
fn shell(scratch: &Scratch, script: &str) -> crate::scratch::Ran {
    finish(
        scratch
            .program("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_gridrule")]),
    )
}

#[test]
#[cfg(unix)]
fn a_picture_is_added_to_a_stream_that_is_open_already() {
    for (target, before) in [
        ("/dev/stdout >> log", "old\n8\n<svg"),
        ("log >> log", "old\n8\n<svg"),
        ("/dev/stdout > log", "8\n<svg"),
        ("/dev/stderr 2>> log", "old\n<svg"),
        ("/dev/fd/5 5>> log", "old\n<svg"),
        ("log 5< log", "<svg"),
    ] {
        let scratch = Scratch::with(TANK);
        scratch.write("log", "old\n");
        let ran = shell(
            &scratch,
            &format!("\"$0\" solve a.rules a.txt --svg {target}"),
        );
        assert_eq!(ran.code, Some(0), "{target}: {}", ran.err);
        let log = scratch.read("log");
        assert!(
            log.starts_with(before) && log.ends_with("</svg>\n"),
            "{target}: {log}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_picture_is_written_through_links_but_never_over_its_input() {
    for link in [
        "ln -s real link",
        "touch real; ln -s real link",
        "touch real; ln real link",
    ] {
        let scratch = Scratch::with(TANK);
        shell(
            &scratch,
            &format!("{link}; \"$0\" solve a.rules a.txt --svg link"),
        );
        assert!(scratch.read("real").starts_with("<svg"), "{link}");
    }
    for script in [
        "ln a.txt link; \"$0\" solve a.rules a.txt --svg link",
        "\"$0\" solve a.rules --svg a.txt < a.txt",
    ] {
        let scratch = Scratch::with(TANK);
        assert_eq!(shell(&scratch, script).code, Some(2), "{script}");
        assert_eq!(scratch.read("a.txt"), TANK.1);
    }
}

#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let scratch = Scratch::with(THREE_TANKS);
    scratch.write("a\u{202e}b.rules", TANK.0);
    for arguments in [
        "check NAME.rules",
        "test NAME.rules",
        "new NAME.new",
        "solve a.rules NAME.absent",
        "solve a.rules a.txt --svg NAME.svg",
        "solve a.rules a.txt NAME",
        "generate tank --out NAME",
    ] {
        let ran = scratch.run(&arguments.replace("NAME", "a\u{202e}b"));
        let said = ran.out + &ran.err;
        assert!(
            said.contains("a\u{fffd}b") && !said.contains('\u{202e}'),
            "{said}"
        );
    }
}

#[test]
fn drawing_many_answers_sees_the_clock() {
    let rules = "input { fill 300, 300 with floor }; tile floor; start at (0, 0); goal each floor
        move wait; otherwise \"\"";
    let scratch = Scratch::with((rules, ""));
    let ran = finish(
        scratch
            .command("solve a.rules a.txt --show --timeout 1")
            .stdout(Stdio::null()),
    );
    assert_eq!(ran.code, Some(3), "{}", ran.err);
}
