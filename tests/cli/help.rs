//! `--help`, the examples in it and in the manual, and completions.

use std::{path::Path, process::Command};

use crate::{
    blokus,
    command::{Ended, Folder, run},
    common::PUZZLED,
    moves, queens, rush_hour, safe_squares,
};

/// The indented lines under a heading.
fn section<'a>(help: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    let lines = help.lines().skip_while(move |line| !line.starts_with(heading)).skip(1);
    lines.map_while(|line| line.strip_prefix("  ")).filter(|line| !line.starts_with(' '))
}

/// A command and all those under it, each with its help.
fn helps(command: &str) -> Vec<(String, String)> {
    let help = run(&format!("{command} --help")).text();
    let names = section(&help, "Commands:").filter_map(|line| line.split(' ').next()).filter(|&name| name != "help");
    let below: Vec<_> = names.flat_map(|name| helps(format!("{command} {name}").trim())).collect();
    [vec![(command.into(), help)], below].concat()
}

/// Runs a script beside the files that the examples name.
fn shell(topic: &str, script: &str) -> Ended {
    let folder = Folder::new();
    let board = if topic.starts_with("blokus") { blokus::VALID } else { queens::NAUCK };
    folder.write("board.txt", board);
    let boards = if topic.starts_with("rush-hour") { rush_hour::EASY } else { safe_squares::CONTEST };
    folder.write("boards.txt", boards);
    folder.write("cases.txt", "4WVE1\n");
    folder.write("duo.txt", (".".repeat(14) + "\n").repeat(14));
    folder.write("leetcode.json", moves::LEETCODE);
    let path = format!("{}:{}", Path::new(PUZZLED).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    bash.args(["-e", "-o", "pipefail", "-c", script]).env("PATH", path).current_dir(folder.path(""));
    bash.output().unwrap().into()
}

#[test]
fn every_command_has_examples_and_they_work() {
    let helps = helps("");
    assert!(helps.iter().any(|(command, _)| command == "klotski explore"));
    for (command, help) in &helps {
        // A worker would never end, so its arguments are only parsed.
        let bounded = |line: &str| if line.contains("puzzled serve") { format!("{line} --help") } else { line.into() };
        let examples: Vec<_> = section(help, "Example").map(bounded).collect();
        assert!(!examples.is_empty() || help.contains("Commands:"), "{command} has no example");
        let ended = shell(command, &examples.join("\n"));
        assert_eq!((ended.status, ended.errors.as_str()), (Some(0), ""), "{command}");
    }
}

#[test]
fn the_manual_shows_what_its_commands_print() {
    let sessions: Vec<_> = include_str!("../../docs/command-line.md").split("```console\n").skip(1).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let lines = session.lines().take_while(|&line| line != "```");
        let (commands, printed): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("$ "));
        let script: String = commands.iter().map(|line| format!("{}\n", &line[2..])).collect();
        assert_eq!(shell("", &script).text().trim_end(), printed.join("\n"));
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for name in ["bash", "zsh", "fish"] {
        let script = run(&format!("completions {name}")).text();
        assert!(script.contains("safe-squares") && script.contains("with-info"), "{name}");
    }
    let complete = "source <(puzzled completions bash); COMP_WORDS=(puzzled klotski so); COMP_CWORD=2
                    _puzzled puzzled so klotski; echo ${COMPREPLY[*]}";
    assert_eq!(shell("", complete).text(), "solve\n");
}

#[test]
fn bad_usage_is_status_2() {
    run("").is_refused("Usage:");
    run("queen count 8").is_refused("'queens'");
    run("queens count 8 --threads 0").is_refused("must be 1 to 1024");
    assert_eq!(run("--version").text(), concat!("puzzled ", env!("CARGO_PKG_VERSION"), "\n"));
}
