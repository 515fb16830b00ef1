//! A private Slurm cluster, with no munge and no control groups.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::process::Command;

use super::{Host, eventually, have_transports};
use crate::{TIME_LIMIT, find_program, have_program, run};

const NODES: [&str; 2] = ["n1", "n2"];

/// Nodes `n1` and `n2`, of eight processors each, emulated on one host that has only loopback.
pub struct Slurm {
    /// The host that runs all of it.
    pub host: Host,
}

impl Slurm {
    /// Starts the daemons, and waits until both nodes take jobs.
    pub fn new() -> Option<Self> {
        if !(["slurmctld", "slurmd", "srun"].into_iter().all(have_program) && have_transports()) {
            return None;
        }
        let mut slurm = Self { host: Host::alone()? };
        let folder = slurm.host.folder().to_owned();
        let (dir, name) = (folder.display(), slurm.host.name());
        // Without EnableIPv6, look-ups fail where there is only loopback. Without a TmpFS each, the nodes' PMIx
        // servers collide. Only backfilling starts a heterogeneous job.
        let mut settings = format!(
            "ClusterName=bed\nSlurmctldHost={name}(127.0.0.1)\nSlurmUser=root\nAuthType=auth/none\n\
             CredType=cred/none\nProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n\
             SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nSlurmdParameters=config_overrides\n\
             CommunicationParameters=EnableIPv6\nMailProg=/bin/true\nReturnToService=2\nMessageTimeout=60\n\
             SchedulerParameters=bf_interval=1\n\
             StateSaveLocation={dir}\nSlurmctldPidFile={dir}/controller.pid\nSlurmdPidFile={dir}/%n.pid\n\
             SlurmdSpoolDir={dir}/%n\nTmpFS={dir}/tmp%n\nPartitionName=all Nodes=ALL Default=YES\n"
        );
        for (node, port) in NODES.into_iter().zip(17001..) {
            settings +=
                &format!("NodeName={node} NodeHostname={name} NodeAddr=127.0.0.1 Port={port} CPUs=8\n");
            for subfolder in [node, &format!("tmp{node}")] {
                fs::create_dir(folder.join(subfolder)).expect("a folder for the node");
            }
        }
        fs::write(folder.join("slurm.conf"), settings).expect("Slurm's settings");
        // slurmd insists on a plugin. This one leaves the machine's control groups alone until asked to use them.
        fs::write(folder.join("cgroup.conf"), "CgroupPlugin=cgroup/v1\n").expect("Slurm's settings");

        let env = ["env".into(), slurm.variable()];
        slurm.host.serve(env.iter().cloned().chain([find_program("slurmctld")?.into(), "-D".into()]));
        for node in NODES {
            slurm.host.serve(env.iter().cloned().chain([
                find_program("slurmd")?.into(),
                "-DN".into(),
                node.into(),
            ]));
        }
        let ready = || run(slurm.command("sinfo").args(["-h", "-o", "%t %D"])).stdout == "idle 2\n";
        assert!(eventually(TIME_LIMIT, ready), "Slurm did not start:\n{}", slurm.host.log());
        Some(slurm)
    }

    /// A command, such as `srun`, that will run on this cluster.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut env = self.host.command("env");
        env.arg(self.variable()).arg(program);
        env
    }

    /// The wrapper for [`Job::under`](crate::Job::under) that runs a command in an allocation made with `options`.
    pub fn salloc(&self, options: &[&str]) -> Vec<OsString> {
        let [enter] = self.host.enter();
        let salloc = [enter.into(), "env".into(), self.variable(), "salloc".into(), "--quiet".into()];
        salloc.into_iter().chain(options.iter().map(Into::into)).collect()
    }

    fn variable(&self) -> OsString {
        format!("SLURM_CONF={}/slurm.conf", self.host.folder().display()).into()
    }
}
