//! Networks, clusters and schedulers on one machine.
//!
//! Every bed lives in namespaces of its own, so tests can run side by side and none can reach the machine's
//! network. Dropping a bed ends everything in it. A constructor returns `None`, having said that the test is
//! skipped, if root or a package is missing.
//!
//! ```no_run
//! use shmem_tests::{Job, beds::Cluster};
//!
//! let Some(cluster) = Cluster::new(2) else { return };
//! cluster.launch(Job::new("hostname")).options(["-H", "node1:2,node2"]).run().succeeds();
//! cluster.assert_idle();
//! ```
//!
//! | Bed | What it is |
//! |---|---|
//! | [`Host`] | one host with only loopback |
//! | [`Cluster`] | a login host and several nodes on a switch, reached by a launch agent or a real sshd |
//! | [`Slurm`] | a controller and two emulated nodes |

mod cluster;
mod host;
mod slurm;

pub use cluster::Cluster;
pub use host::{Host, Process};
pub use slurm::Slurm;

use std::path::Path;
use std::time::{Duration, Instant};

use crate::{command, have_library, run};

/// Whether both transports are installed, which a bed of several hosts needs.
pub fn have_transports() -> bool {
    ["libucp.so.0", "libfabric.so.1"].into_iter().all(have_library)
}

/// Polls until `done`, and returns whether that came within `limit`.
fn eventually(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    true
}

/// Writes a shell script. Another process writes it, because a file that one test's thread has open while
/// another's forks cannot be executed.
fn write_script(path: &Path, body: &str) {
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
    run(command("sh").args(["-c", write]).arg(path).arg(body)).succeeds();
}
