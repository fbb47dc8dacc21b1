// Turns the pages of `docs/` that teach the language into the data that the playground shows.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { lexer, type MarkedToken, type Token, type Tokens } from "marked";

import { type Content, PAGES, type Pages } from "../src/manual/content";
import { repository } from "./paths";

type Files = Map<string, string>;

function titleOf({ lang }: Tokens.Code): string | undefined {
  return /title=(\S+)/.exec(lang ?? "")?.[1];
}

/** The playground has one rule file, so a parent's lines are copied in, less the statements that the child replaces. */
function withParent(rules: string, files: Files): string {
  const subject = (line: string) => /^(?:(?:tile|move|state|let) \w+|output|otherwise|start|goal)/.exec(line)?.[0];
  const own = rules.split("\n").map(subject);
  return rules.replace(/^extends "(.*)"\n/m, (statement, name: string) => {
    const lines = files.get(name)?.split("\n");
    return lines?.filter((line) => !subject(line) || !own.includes(subject(line))).join("\n") ?? statement;
  });
}

/** What the first command among these blocks gives to the rule file of this name. */
function inputOf(name: string, blocks: Tokens.Code[]): string | undefined {
  const commands = blocks.flatMap(({ text }) => text.split("\n")).filter((line) => line.startsWith("$ "));
  const command = commands.find((line) => line.includes(name)) ?? "";
  const piped = /^\$ \w+ '(.*)' \|/.exec(command)?.[1]?.replaceAll("\\n", "\n");
  return (
    piped ??
    blocks.find((block) => titleOf(block)?.endsWith(".txt") && command.endsWith(` ${titleOf(block) ?? ""}`))?.text
  );
}

function convert(markdown: string): Content[] {
  const tokens = lexer(markdown);
  const blocks = tokens.filter((token): token is Tokens.Code => token.type === "code");
  const files: Files = new Map();
  const all = (children: Token[] = []): Content[] => (children as MarkedToken[]).flatMap(one);
  const tag = (tag: string, children: Content[]): Content => ({ tag, children });
  const row = (cells: Tokens.TableCell[], kind: string) =>
    tag(
      "tr",
      cells.map((cell) => tag(kind, all(cell.tokens))),
    );

  function one(token: MarkedToken): Content | Content[] {
    switch (token.type) {
      case "heading": {
        const slug = token.text
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-");
        // The dialog's title is the heading above these.
        return { tag: `h${token.depth + 2}`, slug, children: all(token.tokens) };
      }
      case "paragraph":
        return tag("p", all(token.tokens));
      case "em":
      case "strong":
        return tag(token.type, all(token.tokens));
      case "codespan":
        return tag("code", [token.text]);
      case "list":
        return tag(
          token.ordered ? "ol" : "ul",
          token.items.map((item) => tag("li", all(item.tokens))),
        );
      case "table":
        return tag("table", [
          tag("thead", [row(token.header, "th")]),
          tag(
            "tbody",
            token.rows.map((cells) => row(cells, "td")),
          ),
        ]);
      case "link": {
        const [children, page = ""] = [all(token.tokens), token.href.split("#")[0]];
        const puzzle = /^\.\.\/rules\/(.*)\.rules$/.exec(page)?.[1];
        return puzzle ? { puzzle, children } : page === "" || page in PAGES ? { link: token.href, children } : children;
      }
      case "code": {
        if (!token.lang?.startsWith("rules")) return tag("pre", [token.text]);
        const [name, rules] = [titleOf(token), withParent(`${token.text}\n`, files)];
        if (name) files.set(name, rules);
        return { code: token.text, rules, input: name && inputOf(name, blocks) };
      }
      case "text":
        return token.tokens ? all(token.tokens) : token.text;
      case "escape":
        return token.text;
      case "space":
        return [];
      default:
        throw new Error(`the playground cannot show the manual's ${token.type}: ${token.raw}`);
    }
  }
  return all(tokens);
}

export function manual(): Pages {
  const read = (page: string) => readFileSync(join(repository, "docs", page), "utf8");
  return Object.fromEntries(Object.keys(PAGES).map((page) => [page, convert(read(page))]));
}
