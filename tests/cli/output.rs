//! Where results go: files, pipes and colours.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink},
};

use crate::{
    command::{Ended, Folder, Running, run},
    common::wait_for,
};

/// Its first records come at once, and its last never.
pub const ENDLESS: &str = "moves list Qa1 Qc4 Qf5 Qh2 Qe8 Qb6 Qg7 Qd3 Qp9 Qk16 --side 16";
/// Long too, with few enough bytes to be written to a disk.
pub const SLOW: &str = "queens list 24 --threads 1";

/// Waits until records have reached the disk.
fn start_writing(folder: &Folder) -> Running {
    let command = folder.start(&format!("{SLOW} --output out"));
    let has_records = |name: &String| name != "out" && fs::metadata(folder.path(name)).unwrap().len() > 0;
    wait_for(|| folder.names().into_iter().find(has_records));
    command
}

#[test]
fn a_file_gets_what_standard_output_would() {
    let folder = Folder::new();
    for command in ["queens list 9", "queens count 9", "klotski solve 4WVE1 --format svg", "completions zsh"] {
        assert_eq!(folder.run(&format!("{command} --output out")).text(), "");
        assert_eq!(folder.read("out"), folder.run(&format!("{command} --output -")).text());
        assert_eq!(folder.names(), ["out"]);
    }
}

#[test]
fn a_refused_or_interrupted_command_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    folder.write("out", "old");
    folder.run("queens list 33 --output out").is_refused("must be 1 to 32");
    for signal in ["INT", "TERM"] {
        let mut command = start_writing(&folder);
        command.signal(signal);
        command.wait().fails(3, "interrupted");
        assert_eq!((folder.names(), folder.read("out")), (vec!["out".into()], "old".into()));
    }
}

#[test]
fn a_killed_command_leaves_only_a_hidden_file_that_says_it_is_partial() {
    let folder = Folder::new();
    drop(start_writing(&folder));
    assert!(matches!(&folder.names()[..], [name] if name.starts_with('.') && name.ends_with(".partial")));
}

#[test]
fn a_replaced_file_keeps_its_link_and_permissions() {
    let folder = Folder::new();
    folder.write("real", "old");
    fs::set_permissions(folder.path("real"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.run("queens count 8 --output link").text();
    assert_eq!(folder.read("real"), "92\n");
    assert_eq!(fs::metadata(folder.path("real")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_link_that_leads_nowhere_yet_is_followed() {
    let folder = Folder::new();
    fs::create_dir(folder.path("far")).unwrap();
    symlink("far/next", folder.path("link")).unwrap();
    symlink("real", folder.path("far/next")).unwrap();
    folder.run("queens count 8 --output link").text();
    assert_eq!(folder.read("far/real"), "92\n");
    assert!(folder.path("link").is_symlink() && folder.path("far/next").is_symlink());

    symlink("absent/real", folder.path("lost")).unwrap();
    folder.run("queens count 8 --output lost").is_refused("its folder does not exist");
}

#[test]
fn a_read_only_file_or_manifest_is_refused_and_kept() {
    for name in ["out", "out.manifest.json"] {
        let folder = Folder::new();
        folder.write(name, "old");
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o444)).unwrap();
        folder.run("queens count 8 --shard 0/2 --output out").is_refused(&format!("{name}: permission denied"));
        assert_eq!((folder.names(), folder.read(name)), (vec![name.into()], "old".into()));
    }
}

#[test]
fn a_replaced_file_keeps_its_owner() {
    let folder = Folder::new();
    folder.write("out", "old");
    if chown(folder.path("out"), Some(1234), Some(5678)).is_err() {
        return eprintln!("skipped: only root can give a file away");
    }
    folder.run("queens count 8 --output out").text();
    let metadata = fs::metadata(folder.path("out")).unwrap();
    assert_eq!((folder.read("out").as_str(), metadata.uid(), metadata.gid()), ("92\n", 1234, 5678));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_is_mounted_is_written() {
    let folder = Folder::new();
    folder.write("real", "something longer");
    folder.write("out", "");
    let mounted = |command: &str| -> Ended {
        let script = format!("unshare --map-root-user --mount sh -ec 'mount --bind real out; {command}' \"$0\"");
        folder.script(&script).output().unwrap().into()
    };
    if mounted("true").status != Some(0) {
        return eprintln!("skipped: this user may not make namespaces");
    }
    mounted(r#""$0" queens count 8 --output out"#).text();
    assert_eq!((folder.read("real"), folder.names()), ("92\n".into(), vec!["out".into(), "real".into()]));
}

#[test]
fn a_log_that_the_shell_has_open_is_added_to() {
    let folder = Folder::new();
    folder.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command("queens count 8 --output /dev/stderr").stderr(log).status().unwrap().success());
    assert_eq!(folder.read("log"), "earlier\n92\n");
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_work() {
    run("queens count 28 --output absent/out").is_refused("cannot write absent/out: its folder does not exist");
    run("queens count 28 --output absent/").is_refused("is a directory");
    run("queens count 28 --output .").is_refused("is a directory");
}

#[test]
#[cfg(target_os = "linux")]
fn a_fault_that_may_pass_is_status_3() {
    run("queens count 8 --output /dev/full").fails(3, "No space left");
    // Neither opening a socket nor reading this file's first byte works, though both are rightly named.
    let folder = Folder::new();
    let _socket = std::os::unix::net::UnixListener::bind(folder.path("socket")).unwrap();
    folder.run("queens count 8 --output socket").fails(3, "cannot write socket");
    run("queens count --input /proc/self/mem").fails(3, "Input/output error");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.write("items", crate::batch::many_items());
    let drawn = format!("{ENDLESS} --format draw");
    for arguments in [ENDLESS, &drawn, "klotski cases", "klotski explore 4WVE1 --edges", "batch --input items"] {
        let mut command = folder.start(arguments);
        let first = BufReader::new(command.child().stdout.take().unwrap()).lines().next();
        assert!(!first.unwrap().unwrap().is_empty());
        assert_eq!(command.wait().text(), "", "{arguments}");
    }
}

#[test]
fn colours_are_added_to_a_drawing_only_on_request_or_for_a_terminal() {
    let draw = "klotski solve 4WVE1 --format draw";
    let coloured = Ended::from(Folder::new().command(draw).env("CLICOLOR_FORCE", "1").output().unwrap()).text();
    assert!(coloured.contains("\u{1b}[48;2;"));
    let stripped = anstream::adapter::strip_str(&coloured).to_string();
    assert_eq!(stripped.lines().map(str::trim_end).collect::<Vec<_>>(), run(draw).lines());
}

#[test]
#[cfg(target_os = "linux")]
fn threads_bounds_all_the_threads() {
    let folder = Folder::new();
    let mut command = start_writing(&folder);
    // The main thread, one that moves messages and one that computes.
    assert_eq!(fs::read_dir(format!("/proc/{}/task", command.child().id())).unwrap().count(), 3);
}
