//! Rule files that between them use every input step, each with a sample. The fuzz targets use them too.

use gridrule::Rules;

pub struct Format {
    pub rules: &'static str,
    pub sample: &'static str,
}

impl Format {
    pub fn load(&self) -> Rules {
        Rules::parse("format.rules", self.rules).expect("a format's rules are valid")
    }
}

macro_rules! formats {
    ($($input:literal, $tiles:literal, $sample:literal;)*) => {
        &[$(Format {
            rules: concat!(
                "input { ", $input, " }\n", $tiles, "\n",
                "move step orthogonal\nstart at (0, 0)\ngoal at (height - 1, width - 1)\n"
            ),
            sample: $sample,
        }),*]
    };
}

pub const ALL: &[Format] = formats! {
    "read r, c; grid r, c", "tile f \".SE\"; tile w \"#\" solid", "2 3\nS.#\n..E\n";
    "cases until \"0 0\" { read r, c; grid r, c }", "tile f \"EYT\"; tile w \"B\" solid", "2 2\nYB\nET\n1 2\nYT\n0 0\n";
    "read n; cases n { read r, c; grid r, c }", "tile f \"0\"..\"9\"", "2\n2 2\n12\n34\n1 3\n567\n";
    "cases until eof { grid }", "tile f \" .\"; tile w \"#\" solid", ". #\n#..\n\n. .\n";
    "read r, c; grid r, c", "tile f \" .\"; tile w \"#\" solid", "3 3\n. #\n\n#..\n";
    "read r; grid r", "tile f \".é🙂\"; tile w \"█\" solid", "2\né.█\n█🙂.\n";
    "grid", "tile w \"#\" solid; tile f other", "ab#\n#cd\n";
    "read d, r, c; grid d, r, c", "tile f \".\"; tile w \"#\" solid", "2 2 2\n..\n#.\n\n##\n..\n";
    "read r, c; grid r, c of numbers", "tile f 0..; tile w -1 solid", "2 3\n1 20 -1\n-1 300 4\n";
    "grid of numbers", "tile f 0; tile w 1 solid", "0,0,1\n1,0,0\n";
    "cases until eof { grid of json }", "tile f \". \", 0; tile w \"#\", 1 solid", "[[0,1],[0,0]]\n[\"..\",\"#.\"]\n[[\".\"]]\n";
    "read r, c, n; fill r % 99, c % 99 with f; repeat n { read y, x; put w at (y - 1, x - 1) value here.value + y }",
        "tile f \".\"; tile w \"#\" solid", "3 3 2\n1 2\n2 2\n";
    "read \"type\", kind: word, \"size\", n; grid n, n; cases until \"END\" { read k: char, y, x; put w at (y, x) }",
        "tile f \".\"; tile w \"#\" solid", "type maze\nsize 2\n..\n..\na 0 1\nb 1 0\nEND\n";
    "cases until eof { read n; grid n; repeat until \"-1\" { read v }; cases size(v) { read q; put w at (0, v[q]) } }",
        "tile f \".\"; tile w \"#\" solid", "2\n...\n...\n1 2 -1\n0 1\n";
    "cases until eof { grid of json; read k, w: word }", "tile f 0, 2..; tile w 1 solid; tile s \"SE\"",
        "Input: g = np.array([['S', 1.0], [\"0\", True],], dtype=int), k = 2, w = \"a\\u0062\"\nint g[1][2] = {{0 2}}; // end\n3 x\n";
    "grid of json", "tile f other; tile w \"#1\" solid", "```js\nconst g = {\"rows\": ['a #', “1⬜\u{fe0f}”]};\n```\n";
    "cases until \"0 0\" { read r, c; grid r, c of numbers }", "tile f 0..; tile w \"#\" solid; tile s \"S\"",
        "2;2;\n\"S\";1,0\n;;\n1e+00;2\n1,2\n\"3\",4.0,\"\"\n0;0\n";
    "cases until eof { grid of decimals 2 }", "tile f other", "0 1.5 2e-1\n,,\n0\t1\t3\n.5\t-3.\t1\n";
    "read \"[\"; fill 3, 3 with f; repeat until \"]\" { read \"[\", y: 0..2, x: 0..y, \"]\"; put w at (y, x) }",
        "tile f \".\"; tile w \"#\" solid", "walls = [[1,0], [2,1],];\n";
    "cases until eof { grid alone or among text }", "tile f \" .\"; tile w \"#\" solid", "; one\n\n .#\n#.\nTitle\n.#\n";
    "skip until \":\"; read t: line, d: decimal 3; layer a 1, 2; grid 2, 2; layer b 2, 1 of numbers; put f at (0, 0) symbol a[(0, 1)] value b[(1, 0)]",
        "tile f \"a\"..\"z\"", "Name: a map\n1.5\nxy\nab\ncd\n1\n2\n";
    "fill 9, 9 with w; keep p = (0, 0); cases until eof { repeat until eol { read t: letters, n; for i in 1..n % 9 { if t == \"R\" { set p = p + east } else { set p = p + south }; put f at p } } }",
        "tile f \".\"; tile w \"#\" solid", "R3, D2\nD1\n";
};
