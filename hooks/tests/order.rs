//! The order of the hooks, in a process that forks and exits.

use std::process::Command;

use hooks::{Exit, Fork, ForkHook, at_exit, at_fork};

fn main() {
    if std::env::var_os("SUBJECT").is_some() {
        subject();
    }
    let output = Command::new(std::env::current_exe().unwrap()).env("SUBJECT", "1").output().unwrap();
    let steps = [
        "before detach",
        "before statics",
        "child statics",
        "child detach",
        "the program's handler",
        "the program's handler",
        "begin 7",
        "the program's handler",
        "disconnect 7",
        "the program's handler",
        "finalize 7",
        "stop progress",
    ];
    assert_eq!(String::from_utf8_lossy(&output.stdout).lines().collect::<Vec<_>>(), steps);
    assert_eq!(output.status.code(), Some(7));
}

/// Registers the hooks in an order that the C library would not run them in.
fn subject() -> ! {
    extern "C" fn own_handler() {
        println!("the program's handler");
    }
    // SAFETY: the handler is a plain function.
    unsafe { libc::atexit(own_handler) };
    at_exit(Exit::Finalize, |status| println!("finalize {status}"));
    at_exit(Exit::Disconnect, |status| println!("disconnect {status}"));
    at_exit(Exit::StopProgress, |_| println!("stop progress"));
    at_exit(Exit::Begin, |status| println!("begin {status}"));
    // SAFETY: as above.
    unsafe { libc::atexit(own_handler) };
    let (before, parent) = (|| println!("before detach"), || {});
    at_fork(Fork::Detach, ForkHook { before, parent, child: || println!("child detach") });
    let before = || println!("before statics");
    at_fork(Fork::Statics, ForkHook { before, parent, child: || println!("child statics") });
    // SAFETY: the process has one thread, and `wait` may be given no place for the status.
    unsafe {
        if libc::fork() != 0 {
            libc::wait(std::ptr::null_mut());
        }
    }
    std::process::exit(256 + 7)
}
