use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use gridrule::Rules;

use super::Arguments;
use super::failure::Failure;

/// Print a script that completes gridrule's commands in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gridrule completions bash > ~/.local/share/bash-completion/completions/gridrule"
)]
pub struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<(), Failure> {
        let mut root = Arguments::command();
        // `generate` panics if it cannot write, so it is given memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root, "gridrule", &mut script);
        let script = offer_rules(&String::from_utf8_lossy(&script), self.shell, &root);
        Ok(io::stdout().write_all(script.as_bytes())?)
    }
}

/// Makes a script offer both files and bundled names for `RULES`. clap can ask only for the one or the other.
fn offer_rules(script: &str, shell: Shell, root: &Command) -> String {
    let names: Vec<&str> = Rules::bundled().map(|(name, _)| name).collect();
    let listed = names.join(" ");
    let [take_one, take_many] = [false, true].map(|many| commands_with_rules(root, many));
    // In these two shells, a line begins the list of what a command takes.
    let after_headings = |heading: fn(&str) -> String, lines: String| {
        let commands = take_one.iter().chain(&take_many);
        commands.fold(script.to_owned(), |script, command| {
            script.replace(&heading(command), &(heading(command) + &lines))
        })
    };
    match shell {
        Shell::Bash => {
            let options = root.get_subcommands().flat_map(Command::get_opts);
            let options = options.filter_map(|option| Some(format!("--{}", option.get_long()?)));
            script.replace(
                "complete -F _gridrule ",
                "complete -F _gridrule_with_rules ",
            ) + &include_str!("completions.bash")
                .replace("@NAMES@", &listed)
                .replace("@TAKE_ONE@", &take_one.join("|"))
                .replace("@TAKE_MANY@", &take_many.join("|"))
                .replace("@OPTIONS@", &options.collect::<Vec<_>>().join("|"))
        }
        Shell::Zsh => {
            // The space keeps zsh from passing options of its own.
            let both =
                format!(r#": _alternative "names:bundled rules:({listed})" "files:file:_files"'"#);
            let line = |line: &str| match line.contains(":rules -- ") {
                true => line.replace(":_files'", &both),
                false => line.to_owned(),
            };
            script.split_inclusive('\n').map(line).collect()
        }
        Shell::Fish => {
            let line = |commands: &[&str], place: &str| {
                let test = format!(
                    "__fish_gridrule_using_subcommand {}{place}",
                    commands.join(" ")
                );
                format!("complete -c gridrule -n '{test}' -a '{listed}' -d 'Bundled rules'\n")
            };
            script.to_owned()
                + &line(&take_one, "; and __fish_is_nth_token 2")
                + &line(&take_many, "")
        }
        Shell::Elvish => after_headings(
            |command| format!("&'gridrule;{command}'= {{\n"),
            format!("            put {listed}\n            edit:complete-filename $words[-1]\n"),
        ),
        // It offers files whenever nothing else fits.
        Shell::PowerShell => after_headings(
            |command| format!("'gridrule;{command}' {{\n"),
            format!(
                "            '{}' | ForEach-Object {{ [CompletionResult]::new($_) }}\n",
                names.join("', '")
            ),
        ),
        _ => script.to_owned(),
    }
}

/// The commands that take one `RULES`, or those that take several.
fn commands_with_rules(root: &Command, many: bool) -> Vec<&str> {
    let takes_rules = |command: &&Command| {
        command.get_positionals().any(|operand| {
            let takes_many = operand
                .get_num_args()
                .is_some_and(|count| count.max_values() > 1);
            operand.get_id() == "rules" && takes_many == many
        })
    };
    let commands = root.get_subcommands().filter(takes_rules);
    commands.map(Command::get_name).collect()
}
