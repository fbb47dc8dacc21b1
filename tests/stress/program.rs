//! Programs that misbehave.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::{GRIDRULE, Outcome, gridrule};

const ONE_INPUT: &str = "stress knight --count 1 --set rows=1 --set cols=2";

fn stress(folder: &Path, options: &str, script: &str) -> Outcome {
    gridrule(
        folder,
        &format!("{ONE_INPUT} {options} -- sh -c"),
        &[script],
    )
}

/// Makes a named pipe. Reading it to its end waits until every process that has it open is gone.
fn lifeline(folder: &Path) -> std::path::PathBuf {
    assert!(
        Command::new("mkfifo")
            .arg(folder.join("line"))
            .status()
            .unwrap()
            .success()
    );
    folder.join("line")
}

fn ends(line: fs::File) -> bool {
    let (done, wait) = std::sync::mpsc::channel();
    thread::spawn(move || done.send(std::io::read_to_string(line).is_ok()));
    wait.recv_timeout(Duration::from_secs(60)) == Ok(true)
}

#[test]
fn no_grandchild_is_left_after_an_exit_a_time_out_or_a_signal() {
    let endings = [
        ("echo -1", "100", None),
        ("wait", "2", None),
        ("wait", "100", Some(Signal::INT)),
        ("wait", "100", Some(Signal::TERM)),
    ];
    for (last, limit, signal) in endings {
        let folder = tempfile::tempdir().unwrap();
        let line = lifeline(folder.path());
        let mut command = Command::new(GRIDRULE);
        command.args(ONE_INPUT.split(' ')).args([
            "--time-limit",
            limit,
            "--shrink-time",
            "1e-9",
            "--",
            "sh",
            "-c",
        ]);
        command
            .arg(format!("exec 3>line; sleep 100 & {last}"))
            .current_dir(&folder)
            .stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        let line = fs::File::open(line).unwrap();
        if let Some(signal) = signal {
            kill_process(Pid::from_child(&child), signal).unwrap();
        }
        assert!(ends(line), "{last} {signal:?}");
        assert_eq!(child.wait().unwrap().signal(), signal.map(Signal::as_raw));
    }
}

#[test]
fn a_program_need_not_read_its_input() {
    let line = "stress knight --count 1 --set rows=1 --set cols=70000 --time-limit 60 -- echo -1";
    assert_eq!(
        gridrule(Path::new("."), line, &[]).out,
        "The program was right on 1 input; 0 had a route.\n"
    );
}

#[test]
fn output_is_bounded_and_cleaned() {
    let flood = stress(Path::new("."), "--time-limit 60", "yes");
    assert!(
        flood.out.starts_with("Too much output") && flood.out.len() < 2000,
        "{}",
        flood.out
    );
    let chatter = stress(
        Path::new("."),
        "--time-limit 60",
        "yes | head -c 3000000 >&2; echo -1",
    );
    assert_eq!(chatter.code, Some(0), "{}", chatter.out);
    let escapes = stress(
        Path::new("."),
        "",
        r"printf 'a\033[2Jb\377'; printf 'c\007' >&2",
    );
    assert!(
        escapes.out.contains("a\u{fffd}[2Jb\u{fffd}\n") && escapes.out.contains("c\u{fffd}\n"),
        "{}",
        escapes.out
    );
}

#[test]
fn arguments_reach_the_program_as_they_are() {
    let outcome = gridrule(
        Path::new("."),
        &format!("{ONE_INPUT} -- echo"),
        &["$HOME; *"],
    );
    assert!(
        outcome.out.contains("answer:\n$HOME; *\n"),
        "{}",
        outcome.out
    );
}

#[test]
fn a_program_that_cannot_start_and_a_file_that_cannot_be_saved_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my-solution"), "").unwrap();
    let absent = gridrule(folder.path(), "stress knight -- my-solution", &[]);
    assert!(
        absent.code == Some(1) && absent.err.contains("is written `./my-solution`"),
        "{}",
        absent.err
    );
    let unsaved = stress(folder.path(), "--save no/bad.in", "echo 7");
    assert!(
        unsaved.out.starts_with("Wrong answer") && unsaved.err.contains("cannot write `no/bad.in`"),
        "{}",
        unsaved.err
    );
    assert_eq!(
        gridrule(
            folder.path(),
            "stress knight --save my-solution -- sh my-solution",
            &[]
        )
        .code,
        Some(2)
    );
}

#[test]
fn named_files_are_used_in_a_folder_of_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("echo chatter; '{GRIDRULE}' solve knight a.in > a.out; touch litter");
    fs::write(folder.path().join("solve.sh"), script).unwrap();
    fs::write(folder.path().join("a.in"), "mine").unwrap();
    let files = "--input-file a.in --output-file a.out";
    let right = gridrule(
        folder.path(),
        &format!("stress knight --count 5 {files} -- sh solve.sh"),
        &[],
    );
    assert_eq!(right.code, Some(0), "{}{}", right.out, right.err);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(
        fs::read_to_string(folder.path().join("a.in")).unwrap(),
        "mine"
    );

    let silent = stress(folder.path(), files, "echo -1");
    assert!(
        silent.out.starts_with("No file `a.out` was written"),
        "{}",
        silent.out
    );
    let flood = stress(
        folder.path(),
        &format!("{files} --time-limit 60"),
        "yes > a.out",
    );
    assert!(flood.out.starts_with("Too much output"), "{}", flood.out);
    assert_eq!(
        stress(
            folder.path(),
            "--output-file a.out",
            "cat > /dev/null; echo -1 > a.out"
        )
        .code,
        Some(0)
    );
    assert_eq!(
        stress(folder.path(), "--input-file ../a.in", "echo -1").code,
        Some(2)
    );
}

#[test]
fn under_nohup_a_hang_up_is_survived() {
    let arguments = format!("{ONE_INPUT} --time-limit 60 -- sh -c");
    let output = Command::new("nohup")
        .arg(GRIDRULE)
        .args(arguments.split(' '))
        .arg("kill -HUP $PPID; echo -1")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert!(output.stdout.starts_with(b"The program was right"));
}
