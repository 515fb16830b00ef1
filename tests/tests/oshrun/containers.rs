//! PEs under wrappers that close their descriptors, or give each namespaces or a user of its own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::*;

const CLOSE: [&str; 3] = ["python3", "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"];
const NOBODY: [&str; 4] = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

fn everyone() -> PathBuf {
    compile("tests/c/statics/everyone.c")
}

fn wrapped(wrapper: &[&str], program: &Path) -> Job {
    Job::new(wrapper[0]).pes(3).args(&wrapper[1..]).args([program])
}

/// A copy of [`everyone`] in `folder`, which other users may run but not read.
fn execute_only(folder: &Path) -> PathBuf {
    let copy = folder.join("program");
    let program = compile_with("tests/c/statics/everyone.c", &["-static-libshmem"]);
    // Written from this process, the file could still be open in another test's child when it is run.
    run(command("cp").arg(program).arg(&copy)).succeeds();
    [folder, &copy].iter().for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o711)).unwrap());
    copy
}

#[test]
fn many_pes_share_all_their_memory_even_if_the_agent_has_no_room_for_their_files() {
    let job = Job::new(everyone()).pes(56);
    passes(job.clone());
    passes(job.in_shell(r#"ulimit -n 200 && exec "$@""#));
}

#[test]
fn a_wrapper_may_close_descriptors_and_run_programs_in_turn() {
    needs!("python3");
    passes(wrapped(&CLOSE, &everyone()));
    let program = compile("tests/c/failures.c");
    let twice =
        wrapped(&[&CLOSE[..], &["sh", "-c", r#""$0" hello && "$0" parent "'$0' hello""#]].concat(), &program);
    assert_eq!(sorted(&ends(twice, 0, &[]).stdout), ["0 of 1", "0 of 3", "1 of 3", "2 of 3"]);
}

#[test]
fn each_pe_may_have_namespaces_or_a_user_of_its_own() {
    needs!("root", "python3");
    passes(wrapped(&["unshare", "-Urnipf", "--mount-proc"], &everyone()));
    passes(wrapped(&[&CLOSE[..], &["unshare", "-Urpf", "--mount-proc"]].concat(), &everyone()));
    let folder = scratch();
    passes(wrapped(&NOBODY, &execute_only(folder.path())));
}

#[test]
fn pes_that_cannot_reach_oshrun_or_each_other_say_why() {
    needs!("root", "python3");
    let cut_off = wrapped(&[&CLOSE[..], &["unshare", "-n"]].concat(), &everyone());
    assert_eq!(cut_off.run().fails_with("must leave descriptors").stdout, "");
    let apart = wrapped(&["unshare", "-n"], &everyone()).in_shell(r#"ulimit -n 42 && exec "$@""#);
    apart.run().fails_with("different network namespaces");
}

#[test]
fn calling_by_name_takes_both_the_secret_and_oshruns_user() {
    needs!("root", "python3");
    let guess = ["sh", "-c", r#"OSHRUN_CONTACT="${OSHRUN_CONTACT%,*},1" exec "$0""#];
    let folder = scratch();
    let program = execute_only(folder.path());
    for stranger in [&guess[..], &NOBODY] {
        wrapped(&[&CLOSE[..], stranger].concat(), &program).run().fails_with("must be run by oshrun's user");
    }
}
