//! Ordinary files give the clean file's answer.

use gridrule::Rules;

use crate::{CORNERS, MAZE, answers, load};

const TANK: &str = "3 4\nYBEB\nEERE\nSSTE\n1 3\nYBT\n0 0\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(order)
        .collect()
}

/// The ways in which editors, shells and web pages change any text.
fn file_forms(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let mut forms = vec![
        utf16(&crlf, u16::to_le_bytes),
        utf16(&crlf, u16::to_be_bytes),
    ];
    let texts = [
        format!("\u{feff}{text}"),
        format!("{crlf}\x1a"),
        format!("{crlf}\x1a\r\n"),
        format!("\n\n{text}\n\n"),
        text.trim_end().into(),
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', "\n\n"),
        text.replace('\n', " \t\n"),
        text.replace('\n', "\n    "),
        text.replace('\n', "\u{a0}\n"),
        text.replace(' ', "\u{a0}"),
        crlf,
    ];
    forms.extend(texts.map(String::into_bytes));
    forms
}

#[test]
fn input_in_any_file_form() {
    let rules = Rules::load("tank").unwrap();
    for form in file_forms(TANK) {
        assert_eq!(
            answers(&rules, &form[..]),
            ["8", "3"],
            "{:?}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn rules_in_any_file_form() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("maze.rules");
    let text = format!(
        "input {{\nread r, c # the size\ngrid r, c\n}}\noutput \"It is {{cost}}\"\ntile gap \" \"{MAZE}"
    );
    for form in file_forms(&text) {
        std::fs::write(&path, &form).unwrap();
        assert_eq!(
            answers(&Rules::load(&path).unwrap(), "2 3\nS#E\n.\n"),
            ["It is 4"]
        );
    }
}

#[test]
fn a_grid_in_any_spelling() {
    let rules = Rules::load("tank").unwrap();
    let spellings = [
        TANK.to_lowercase(),
        TANK.replace("0 0\n", ""),
        TANK.replace('\n', " "),
        TANK.replace('\n', ""),
        TANK.replace(' ', ","),
        TANK.replace("3 4\n", "3,4,,\n").replace("0 0", "0 , 0,"),
        TANK.replace('E', " E\t"),
        TANK.replace("YBEB\nEERE\n", "YBEBEERE"),
        TANK.replace("4\n", "4 "),
    ];
    for spelling in spellings {
        assert_eq!(answers(&rules, &*spelling), ["8", "3"], "{spelling:?}");
    }
}

#[test]
fn numbers_from_a_spreadsheet() {
    let tiles = "tile ground 0.. { cost there.value }";
    let sized = load(&format!(
        "input {{ cases until eof {{ read r, c; grid r, c of numbers }} }}\n{tiles}{CORNERS}"
    ));
    for input in [
        "2,3,\n1,200,300,\n4,5,6,\n",
        "2, 3\n1, 200, 300\n4, 5, 6",
        "2,3,1,200,300,4,5,6",
        "2\t3\n1\t200\t300\n4\t5\t6",
    ] {
        assert_eq!(answers(&sized, input), ["15"], "{input:?}");
    }
    let bare = load(&format!("input {{ grid of numbers }}\n{tiles}{CORNERS}"));
    assert_eq!(answers(&bare, "1,200,300,,\r\n4,5,6,,\r\n"), ["15"]);
}

#[test]
fn a_terminator_is_not_taken_for_a_record() {
    let records = |until| {
        load(&format!(
            "input {{ grid 1, 2; repeat until \"{until}\" {{ read w: word }} }}\noutput \"{{size(w)}}\"{MAZE}"
        ))
    };
    assert_eq!(answers(&records("END"), "SE\na b\nend\n"), ["2"]);
    assert_eq!(answers(&records("END"), "SE\nend a\nEND\n"), ["2"]);
    let numbers = load(&format!(
        "input {{ grid 1, 2; repeat until \"-1\" {{ read n }} }}\noutput \"{{size(n)}}\"{MAZE}"
    ));
    assert_eq!(answers(&numbers, "SE\n4,5,-1\n"), ["2"]);
}

#[test]
fn spaces_as_tiles() {
    let sized = load(&format!(
        "input {{ read r, c; grid r, c }}\ntile gap \" \"{MAZE}"
    ));
    for input in [
        "2 3\nS#E\n\n",
        "2 3 \nS#E  \n   \n\n",
        "2 3\r\nS#E\r\n\u{a0}\r\n",
    ] {
        assert_eq!(answers(&sized, input), ["4"], "{input:?}");
    }
    assert_eq!(
        answers(&load(&format!("tile gap \" \"{MAZE}")), "S##\n   \n##E\n"),
        ["4"]
    );
}

#[test]
fn doubled_carriage_returns_do_not_split_a_grid() {
    let rules = load(&format!(
        "input {{ cases until eof {{ grid }} }}\ntile floor \".\"{CORNERS}"
    ));
    assert_eq!(answers(&rules, "..\r\r\n..\r\r\n\r\r\n.\r\r\n"), ["2", "0"]);
}

#[test]
fn flattened_grids_one_after_another() {
    assert_eq!(
        answers(
            &load(&format!("input {{ cases 2 {{ grid 2, 2 }} }}{MAZE}")),
            "S..E\nSE..\n"
        ),
        ["2", "1"]
    );
    let digits = load(&format!(
        "input {{ cases until \"0 0\" {{ read r, c; grid r, c }} }}\ntile d \"0\"..\"9\"{CORNERS}"
    ));
    assert_eq!(answers(&digits, "2 2\n1234\n2 2 5678 0 0"), ["2", "2"]);
}
