//! Runs commands in a folder of their own, and checks how they end.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::common::{PATIENCE, PUZZLED, signal};

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// In order, hidden ones included.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The arguments are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PUZZLED);
        command.args(arguments.split(' ').filter(|argument| !argument.is_empty())).current_dir(&self.0);
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running::spawn(&mut self.command(arguments))
    }

    /// A shell script, in which `$0` is the command.
    pub fn script(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script, PUZZLED]).current_dir(&self.0);
        shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        shell
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.start(arguments).wait()
    }
}

pub fn run(arguments: &str) -> Ended {
    Folder::new().run(arguments)
}

/// Runs a command with `--input` of a file named `in`.
pub fn run_on(arguments: &str, input: impl AsRef<[u8]>) -> Ended {
    let folder = Folder::new();
    folder.write("in", input);
    folder.run(&format!("{arguments} --input in"))
}

/// A command that is killed when dropped.
pub struct Running(Option<Child>);

impl Running {
    pub fn spawn(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn signal(&mut self, name: &str) {
        signal(self.child(), name);
    }

    /// Gives a function that sends a line and waits for one in return.
    pub fn converse(&mut self) -> impl FnMut(&str) -> String + use<> {
        let mut input = self.child().stdin.take().unwrap();
        let output = self.child().stdout.take().unwrap();
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        move |line| {
            writeln!(input, "{line}").unwrap();
            answers.recv_timeout(PATIENCE).unwrap()
        }
    }

    pub fn wait(mut self) -> Ended {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            _ = child.kill();
            _ = child.wait();
        }
    }
}

#[derive(PartialEq)]
pub struct Ended {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub output: Vec<u8>,
    pub errors: String,
}

impl From<std::process::Output> for Ended {
    fn from(ended: std::process::Output) -> Self {
        Self { status: ended.status.code(), output: ended.stdout, errors: String::from_utf8(ended.stderr).unwrap() }
    }
}

impl Ended {
    /// The output of a command that ended with this status.
    #[track_caller]
    pub fn text_with(&self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}", self.errors);
        String::from_utf8(self.output.clone()).unwrap()
    }

    /// The output of a command that succeeded without a word.
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert_eq!((self.status, self.errors.as_str()), (Some(0), ""));
        self.output
    }

    #[track_caller]
    pub fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn lines(self) -> Vec<String> {
        self.text().lines().map(String::from).collect()
    }

    #[track_caller]
    pub fn json(self) -> Vec<serde_json::Value> {
        json_lines(&self.text())
    }

    /// It wrote nothing, and ended with this status and these words.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &str) {
        assert_eq!(self.text_with(status), "");
        assert!(self.errors.contains(words), "{:?} lacks {words:?}", self.errors);
    }

    #[track_caller]
    pub fn is_refused(&self, words: &str) {
        self.fails(2, words);
    }
}

pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// What the text elements of an SVG drawing say, in order.
pub fn svg_texts(svg: &str) -> Vec<&str> {
    assert!(svg.starts_with("<svg xmlns=") && svg.ends_with("</svg>\n"), "{svg}");
    svg.split("<text").skip(1).map(|element| element.split(['>', '<']).nth(1).unwrap()).collect()
}

/// The figures of an SVG drawing in order, each with its row and column.
pub fn svg_figures(svg: &str) -> Vec<(&str, u32, u32)> {
    let square = |element, name| attribute(element, name).parse::<u32>().unwrap() / 40;
    let figure = |element| (&attribute(element, "href")[1..], square(element, "y"), square(element, "x"));
    svg.split("<use").skip(1).map(figure).collect()
}

/// The value of the first attribute of this name.
pub fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
}
