//! Signals that stop a command.

#![cfg(target_os = "linux")]

use std::{
    fs,
    io::Read,
    process::{Command, Stdio},
};

use crate::{
    command::{Folder, Running},
    common::{PUZZLED, wait_for},
    output::{ENDLESS, SLOW},
};

#[test]
fn a_hangup_removes_the_hidden_file() {
    let folder = Folder::new();
    // The tests themselves may run under nohup.
    let mut command =
        Running::spawn(&mut folder.script(&format!("exec env --default-signal \"$0\" {SLOW} --output out")));
    wait_for(|| folder.names().pop());
    command.signal("HUP");
    command.wait().fails(3, "interrupted");
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn a_command_under_nohup_still_ignores_hangups() {
    let folder = Folder::new();
    let mut command = Running::spawn(&mut folder.script(&format!("exec nohup \"$0\" {SLOW} --output out")));
    wait_for(|| folder.names().pop());
    let status = fs::read_to_string(format!("/proc/{}/status", command.child().id())).unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap().trim();
    assert_eq!(u64::from_str_radix(ignored, 16).unwrap() & 1, 1);
}

#[test]
fn process_1_stops_without_an_output_file() {
    let namespace = ["--map-root-user", "--pid", "--fork", "--kill-child"];
    if !Command::new("unshare").args(namespace).arg("true").status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this user may not make namespaces");
    }
    for signal in ["TERM", "INT", "HUP"] {
        let mut unshare = Command::new("unshare");
        unshare.args(namespace).args(["env", "--default-signal", PUZZLED]).args(ENDLESS.split(' '));
        unshare.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = Running::spawn(&mut unshare);
        command.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let inner = fs::read_to_string(format!("/proc/{0}/task/{0}/children", command.child().id())).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill -s {signal} {inner}")]).status().unwrap().success());
        wait_for(|| command.child().try_wait().unwrap());
        let ended = command.wait();
        assert_eq!((ended.status, ended.errors.as_str()), (Some(3), "puzzled: interrupted\n"));
    }
}
