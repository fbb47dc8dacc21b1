use gridrule::Rules;

use crate::puzzles::{ENDLESS, TANK, THREE_TANKS};
use crate::scratch::Scratch;

#[test]
fn list_describes_each_bundled_file_on_a_line() {
    let listed = Scratch::new().output("list");
    let names: Vec<&str> = listed
        .lines()
        .map(|line| line.split_once("  ").unwrap().0)
        .collect();
    assert_eq!(
        names,
        Rules::bundled().map(|(name, _)| name).collect::<Vec<_>>()
    );
    assert!(listed.lines().all(|line| line.ends_with('.')), "{listed}");
}

#[test]
fn new_files_pass_their_examples() {
    let origins = Rules::bundled().map(|(name, _)| format!(" --from {name}"));
    for origin in origins.chain([String::new()]) {
        let scratch = Scratch::new();
        // A bundled file extends one of this name, and its copy must not extend itself.
        scratch.output(&format!("new tank.rules{origin}"));
        let ran = scratch.run("test tank.rules");
        assert!(
            ran.code == Some(0) && ran.out.starts_with("ok") && ran.err.is_empty(),
            "{origin}: {}",
            ran.err
        );
        assert!(scratch.read("tank.rules").starts_with("# "));
    }
}

#[test]
fn new_overwrites_nothing() {
    let scratch = Scratch::with(TANK);
    let ran = scratch.run("new a.rules");
    assert!(
        ran.code == Some(1) && ran.err.contains("`a.rules` already exists"),
        "{}",
        ran.err
    );
    assert_eq!(scratch.run("new b.rules --from tnak").code, Some(2));
    assert_eq!((&*scratch.read("a.rules"), scratch.files()), (TANK.0, 2));
}

#[test]
fn the_man_page_and_the_docs_cover_every_command() {
    let scratch = Scratch::new();
    let (help, man, docs) = (
        scratch.output("--help"),
        scratch.output("man"),
        include_str!("../../docs/cli.md"),
    );
    let listed = help
        .split_once("Commands:\n")
        .unwrap()
        .1
        .lines()
        .take_while(|line| !line.is_empty());
    let commands = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let commands: Vec<&str> = commands.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"solve"));
    for command in commands {
        assert!(
            man.contains(&format!(".SH \"GRIDRULE {}\"", command.to_uppercase())),
            "{command}"
        );
        assert!(docs.contains(&format!("`gridrule {command}")), "{command}");
        assert!(
            scratch
                .output(&format!("{command} --help"))
                .contains("Example"),
            "{command}"
        );
    }
    for option in scratch
        .output("solve --help")
        .split_whitespace()
        .filter(|word| word.starts_with("--"))
    {
        assert!(
            docs.contains(&format!("`{option}")) && man.contains(&option.replace('-', "\\-")),
            "{option}"
        );
    }
}

#[test]
fn stats_go_to_standard_error() {
    let ran = Scratch::with(THREE_TANKS).run("solve a.rules a.txt --stats --engine sparse");
    assert_eq!(ran.out, "1\n3\n-1\n");
    assert!(
        ran.err
            .starts_with("cases:    3\nengine:   sparse\nstates:   1\n"),
        "{}",
        ran.err
    );
    assert!(
        ran.err.contains("\nreading: ") && ran.err.ends_with(" ms\n"),
        "{}",
        ran.err
    );
}

#[test]
fn a_picked_case_is_the_only_one_solved() {
    let scratch = Scratch::with((ENDLESS.0, "-1 ..\n3 ..\nnot read"));
    assert_eq!(
        scratch.output("solve a.rules a.txt --case 2 --max-memory 1M"),
        "3\n"
    );
}

#[test]
fn the_man_page_shows_values_and_no_hidden_option() {
    let man = Scratch::new().output("man").replace("\\-", "-");
    for part in ["<FILE>", "<RULES> [INPUT]...", "-- <PROGRAM>..."] {
        assert!(man.contains(part), "{part}");
    }
    assert!(man.contains(".SH \"SOLVE VIEWS\"") && !man.contains("--without"));
}

#[test]
fn every_shell_has_a_script_that_calls_back() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Scratch::new().output(&format!("completions {shell}"));
        assert!(script.contains("GRIDRULE_COMPLETE"), "{shell}");
    }
}

#[cfg(unix)]
#[test]
fn bash_offers_files_and_bundled_names_for_rules() {
    let scratch = Scratch::new();
    scratch.write("script", &scratch.output("completions bash"));
    scratch.write("tame.rules", "");
    let offered = |words: &str| {
        let steps = format!(
            r#"PATH="${{0%/*}}:$PATH"; source ./script
            COMP_WORDS=(gridrule {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _clap_complete_gridrule gridrule "${{COMP_WORDS[COMP_CWORD]}}"; echo "${{COMPREPLY[*]}}""#
        );
        let arguments = ["-c", &steps, env!("CARGO_BIN_EXE_gridrule")];
        crate::scratch::finish(scratch.program("bash").args(arguments)).out
    };
    for words in ["solve ta", "solve --case 2 --show ta", "check maze ta"] {
        assert_eq!(offered(words), "tank tame.rules\n", "{words}");
    }
    for words in ["solve maze ta", "solve --svg ta", "stress maze -- ta"] {
        assert_eq!(offered(words), "tame.rules\n", "{words}");
    }
    assert_eq!(offered("val"), "validate\n");
}
