use serde_json::{Value, json};

use crate::bundled;
use crate::client::Client;

const BASE: &str = "tile пол \".😀\"; tile home \"S\"\r\nmove step orthogonal\r\nstart on home\r\ngoal at (0, 1)\r\n";

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn places_count_utf16_units_and_a_fault_has_its_fix() {
    let mut client = Client::start();
    client.open("ä b.rules", &format!("{BASE}output \"😀é{{first(hom)}}\""));
    let diagnostics = client.diagnostics("ä b.rules");
    assert_eq!(diagnostics[0]["range"], range(4, 18, 21));
    let actions = client.ask("codeAction", "ä b.rules", (4, 19));
    assert_eq!(
        actions[0]["edit"]["changes"][client.uri("ä b.rules")],
        json!([{ "range": range(4, 18, 21), "newText": "home" }])
    );
    assert_eq!(
        client.ask("definition", "ä b.rules", (2, 10))["range"],
        range(0, 21, 25)
    );
    assert_eq!(
        client.ask("hover", "ä b.rules", (0, 6))["range"],
        range(0, 5, 8)
    );
    assert_eq!(
        client.ask("documentSymbol", "ä b.rules", (0, 0))[1]["selectionRange"],
        range(0, 21, 25)
    );
    assert_eq!(
        client.ask("completion", "ä b.rules", (2, 9))[0]["label"],
        "пол"
    );
    assert!(
        !client.ask("formatting", "ä b.rules", (0, 0))[0]["newText"]
            .as_str()
            .unwrap()
            .contains('\r')
    );
    assert!(
        client
            .ask("nonsense", "ä b.rules", (0, 0))
            .as_str()
            .unwrap()
            .contains("does not serve")
    );
    client.stop();
}

#[test]
fn names_are_followed_through_extends_and_unsaved_files() {
    let mut client = Client::start();
    client.scratch.write("base.rules", "tile stale \".\"");
    client
        .scratch
        .write("closed.rules", "extends \"base.rules\"\ngoal on home");
    client
        .scratch
        .write("unrelated.rules", "extends \"maze\"\ngoal on home");
    client.open("base.rules", BASE);
    client.open("child.rules", "extends \"base.rules\"\n\ngoal on home");
    assert!(client.diagnostics("child.rules").is_empty());
    assert_eq!(
        client.ask("definition", "child.rules", (2, 9)),
        json!({ "uri": client.uri("base.rules"), "range": range(0, 21, 25) })
    );
    assert_eq!(
        client
            .ask("references", "base.rules", (0, 22))
            .as_array()
            .unwrap()
            .len(),
        4
    );
    let changes = &client.ask("rename", "child.rules", (2, 9))["changes"];
    let counts = ["base", "child", "closed", "unrelated"].map(|name| {
        changes[client.uri(&format!("{name}.rules"))]
            .as_array()
            .map_or(0, Vec::len)
    });
    assert_eq!(counts, [2, 1, 1, 0]);

    client.change("base.rules", &BASE.replace("home", "den"));
    assert!(
        client.diagnostics("child.rules")[0]["message"]
            .as_str()
            .unwrap()
            .contains("no tile called `home`")
    );

    client.open("unrelated.rules", "extends \"maze\"\ngoal on home");
    let found = client.ask("definition", "unrelated.rules", (1, 9));
    let copy = url::Url::parse(found["uri"].as_str().unwrap())
        .unwrap()
        .to_file_path()
        .unwrap();
    assert_eq!(std::fs::read_to_string(&copy).unwrap(), bundled("maze"));
    client.stop();
    assert!(!copy.exists());
}

#[test]
fn a_failing_example_is_a_diagnostic_and_an_endless_one_blocks_nothing() {
    let mut client = Client::start();
    let endless = "state n: 0..999999999999 = 0\nmove count { set n = (n * 7 + 1) % 999999999989 }\nmove add { set n = n + 1 }\n";
    client.open(
        "a.rules",
        &format!(
            "{}{endless}goal at (0, 1) when n == 999999999999 - n % 2\nexample \"S.\" gives \"1\"",
            BASE.replace("goal at (0, 1)", "")
        ),
    );
    assert!(client.diagnostics("a.rules").is_empty());
    assert!(client.ask("hover", "a.rules", (0, 6)).is_object());
    assert_eq!(client.diagnostics("a.rules")[0]["severity"], 3);
    client.change(
        "a.rules",
        &format!("{BASE}example \"S.\" gives \"1\"\nexample \"S.\" gives \"2\""),
    );
    assert!(client.diagnostics("a.rules").is_empty());
    let failure = &client.diagnostics("a.rules")[0];
    assert_eq!(failure["range"], range(5, 0, 7));
    assert!(
        failure["message"]
            .as_str()
            .unwrap()
            .contains("the rules print `1`, and it expects `2`")
    );
    client.stop();
}

#[test]
fn every_prefix_of_a_file_is_served() {
    let mut client = Client::start();
    client.open("a.rules", "");
    let text = format!(
        "{}\n# é😀\noutput \"{{join(c in path: \"{{c}}\", \"😀\")}}\"",
        bundled("snake")
    );
    for (end, _) in text.char_indices() {
        let prefix = &text[..end];
        client.change("a.rules", prefix);
        let last = prefix.rsplit('\n').next().unwrap();
        let cursor = (prefix.matches('\n').count(), last.encode_utf16().count());
        for method in [
            "completion",
            "documentSymbol",
            "formatting",
            "codeAction",
            "references",
        ] {
            assert!(
                client.ask(method, "a.rules", cursor).is_array(),
                "{method}: {prefix}"
            );
        }
        for method in ["hover", "definition", "rename"] {
            client.ask(method, "a.rules", cursor);
        }
    }
    client.stop();
}
