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
//! cluster.launch(Job::new("hostname")).with("-H node1:2,node2").run().succeeds();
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
pub use host::Host;
pub use slurm::Slurm;

use std::path::Path;

use crate::{Job, command, have_all, run};

/// The options that choose each library's TCP. The hosts of a bed share a kernel, so UCX must be kept from taking them
/// for neighbours.
pub const UCX: &str = "--spml ucx -x UCX_TLS=tcp,self";
/// See [`UCX`].
pub const OFI: &str = "--spml ofi -x SHMEM_OFI_PROVIDER=tcp;ofi_rxm";

/// Whether both transports are installed, which a bed of several hosts needs.
pub fn have_transports() -> bool {
    have_all(&["libucp.so.0", "libfabric.so.1"])
}

/// Runs `test` for jobs on shared memory, and again for jobs that [use UCX](Host::over_ucx). Its argument makes a job so.
pub fn on_both_routes(test: impl Fn(&dyn Fn(Job) -> Job)) {
    test(&|job| job);
    let Some(host) = Host::with_ucx() else { return };
    test(&|job| host.over_ucx(job));
    host.assert_idle();
}

/// Writes a shell script. Another process writes it, because a file that one test's thread has open while
/// another's forks cannot be executed.
fn write_script(path: &Path, body: &str) {
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
    run(command("sh").args(["-c", write]).arg(path).arg(body)).succeeds();
}
