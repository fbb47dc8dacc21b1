use std::fs::{self, File};

use gridrule::editor::format;

use crate::scratch::{Scratch, finish};

#[test]
fn there_is_one_style() {
    let messy = r##"

# Title
input{read a,b:1 .. 9;grid a ,b;}


tile floor "."   # plain
   tile door "A" .. "D"{when there.value in{1,2};cost - - 1}#costly
tile far 1 .. solid
move  jump(2,1)symmetric{ blocker(1,0)
when at (0,1)is floor and(a<=-b
or[1,2] [0]==size( { } ))

   then{if a>b{fail}

   else{
   put floor at(0,0)
   }
}}
"##
    .to_owned();
    let rest = "let f (x)=first (c in all(floor|door)when c . row>0:true);limit 3;\noutput   \"{ cost  }\"\nexample \"\"\"\n   a  \n\n\"\"\"  gives \"1\"";
    insta::assert_snapshot!(format("test", &(messy + rest)).unwrap());
}

#[test]
fn columns_that_are_aligned_stay_so() {
    let aligned = "tile floor \".,:\" { cost 2 }\ntile wall  \"#\"   solid\n";
    assert_eq!(format("test", aligned).unwrap(), aligned);
}

#[test]
fn the_command_rewrites_checks_and_pipes() {
    let scratch = Scratch::with(("\u{feff}limit  3\r\n", "limit 3\n"));
    let checked = scratch.run("fmt --check a.rules a.txt");
    assert_eq!(
        (checked.code, &*checked.out),
        (Some(1), "a.rules: not formatted\n")
    );
    let piped = finish(
        scratch
            .command("fmt -")
            .stdin(File::open(scratch.path("a.rules")).unwrap()),
    );
    assert_eq!(piped.out, "limit 3\n");
    assert!(scratch.read("a.rules").contains("  "));
    assert_eq!(scratch.output("fmt a.rules"), "");
    assert_eq!(scratch.read("a.rules"), "limit 3\n");
    assert_eq!(
        (scratch.output("fmt --check a.rules").len(), scratch.files()),
        (0, 2)
    );
}

#[test]
fn a_file_that_cannot_be_read_whole_is_left_as_it_is() {
    let scratch = Scratch::new();
    for (bytes, message) in [
        (&b"limit  (3"[..], "never closed"),
        (b"limit  3 # caf\xe9", "not UTF-8"),
    ] {
        fs::write(scratch.path("a.rules"), bytes).unwrap();
        scratch.write("b.rules", "limit  4");
        let ran = scratch.run("fmt a.rules b.rules");
        assert!(
            ran.code == Some(1) && ran.err.contains(message),
            "{}",
            ran.err
        );
        assert_eq!(fs::read(scratch.path("a.rules")).unwrap(), bytes);
        assert_eq!(scratch.read("b.rules"), "limit 4\n");
    }
}
