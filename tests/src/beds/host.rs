//! One host: a network, a name, `/etc/hosts`, `/dev/shm` and `/run` of its own, and the machine's other files.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use procfs::process::{Process, all_processes};
use tempfile::TempDir;

use super::{UCX, write_script};
use crate::{Job, command, kill, needs, run, scratch, within, write};

/// UCX finds interfaces in `/sys`, which shows the network of whoever mounted it.
const SET_UP: &str = r#"
    echo "$1" >/proc/sys/kernel/hostname
    mount --bind "$2" /etc/hosts
    mount -t sysfs sysfs /sys
    mount -t tmpfs tmpfs /dev/shm
    mount -t tmpfs -o mode=755 tmpfs /run
    ip link set lo up
    echo ready
    exec cat
"#;

/// A set of namespaces. Dropping it kills every process inside.
pub struct Host {
    name: String,
    folder: TempDir,
    /// The process that holds the namespaces, then those that mind daemons. Each ends when its input closes,
    /// so even a test that is killed leaves none behind.
    children: Vec<Child>,
    network: PathBuf,
}

impl Host {
    /// A host called `alone` whose only interface is loopback.
    pub fn alone() -> Option<Self> {
        Self::new("alone", "127.0.0.1 alone\n")
    }

    /// The same, if UCX is installed.
    pub fn with_ucx() -> Option<Self> {
        needs!("libucp.so.0");
        Self::alone()
    }

    /// `addresses` are lines for its `/etc/hosts`.
    pub(super) fn new(name: &str, addresses: &str) -> Option<Self> {
        needs!("root", "ip");
        let folder = scratch();
        let hosts = write(&folder, "hosts", format!("127.0.0.1 localhost\n{addresses}"));
        let mut unshare = command("unshare");
        unshare.args(["--net", "--uts", "--ipc", "--mount", "sh", "-ec", SET_UP, "sh", name]).arg(hosts);
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("unshare runs");
        let said = BufReader::new(holder.stdout.take().expect("a pipe")).lines().next();
        assert!(said.is_some_and(|line| line.is_ok_and(|line| line == "ready")), "cannot make namespaces");

        let id = holder.id();
        // Entering a mount namespace changes the folder, so `env` changes it back.
        let enter = format!(r#"exec nsenter -t {id} --net --uts --ipc --mount env -C "$PWD" "$@""#);
        write_script(&folder.path().join("enter"), &enter);
        let network = fs::read_link(format!("/proc/{id}/ns/net")).expect("the new namespace");
        Some(Self { name: name.into(), folder, children: vec![holder], network })
    }

    /// Its host name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The wrapper for [`Job::under`] that runs a command here, keeping its process id.
    pub fn enter(&self) -> [PathBuf; 1] {
        [self.folder().join("enter")]
    }

    /// Has `job` run here, with all its traffic going through UCX.
    pub fn over_ucx(&self, job: Job) -> Job {
        job.with("--no-shm").with(UCX).under(self.enter())
    }

    /// A command that will run here.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut enter = command(&self.enter()[0]);
        enter.arg(program);
        enter
    }

    /// Runs a shell script here, which must succeed. What it puts in `/run` or `/dev/shm` only this host sees.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        run(self.command("sh").args(["-ec", script])).succeeds().stdout
    }

    /// The id and the command line of each process here, apart from the bed's own.
    pub fn processes(&self) -> Vec<(i32, String)> {
        let is_the_beds = |id| self.children.iter().any(|child| child.id() as i32 == id);
        let of_a_job = |process: Process| {
            let (line, parent) = (process.cmdline().ok()?.join(" "), process.stat().ok()?.ppid);
            // After a link is cut, sshd keeps its end of the session for hours.
            let is_daemon = ["sshd: ", ": slurmscriptd"].iter().any(|title| line.contains(title));
            (!is_daemon && !is_the_beds(process.pid) && !is_the_beds(parent)).then_some((process.pid, line))
        };
        self.everything().filter_map(of_a_job).collect()
    }

    /// Asserts that within 30 seconds no process is left here, and no shared memory.
    #[track_caller]
    pub fn assert_idle(&self) {
        let idle = within(Duration::from_secs(30), || self.processes().is_empty());
        assert!(idle, "left on {}: {:#?}", self.name, self.processes());
        assert_eq!(self.shell("ls -A /dev/shm"), "", "left in /dev/shm on {}", self.name);
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn id(&self) -> u32 {
        self.children[0].id()
    }

    /// Starts a daemon that stays in the foreground, with its output added to [`log`](Self::log).
    pub(super) fn serve(&mut self, daemon: impl IntoIterator<Item: AsRef<OsStr>>) {
        let mut minder = self.command("sh");
        minder.args(["-c", r#""$@" >>"$0" 2>&1 & read _; kill $!"#]).arg(self.folder().join("log"));
        self.children.push(minder.args(daemon).stdin(Stdio::piped()).spawn().expect("the daemon starts"));
    }

    pub(super) fn log(&self) -> String {
        fs::read_to_string(self.folder().join("log")).unwrap_or_default()
    }

    fn everything(&self) -> impl Iterator<Item = Process> {
        let network = |process: &Process| fs::read_link(format!("/proc/{}/ns/net", process.pid));
        all_processes()
            .expect("/proc")
            .flatten()
            .filter(move |it| network(it).is_ok_and(|it| it == self.network))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // The holder goes last: once a namespace is gone, another bed's may get its number.
        let holder = self.id() as i32;
        within(Duration::from_secs(10), || {
            self.everything().filter(|it| it.pid != holder).map(|it| kill(it.pid, libc::SIGKILL)).count() == 0
        });
        for child in &mut self.children {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
