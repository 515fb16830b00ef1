//! A private Slurm cluster, with no munge and no control groups.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use super::{Host, have_transports};
use crate::{Job, TIME_LIMIT, find_program, needs, run, within, write};

const NODES: [&str; 2] = ["n1", "n2"];

/// Nodes `n1` and `n2`, of eight processors each, emulated on one host that has only loopback.
pub struct Slurm {
    /// The host that runs all of it.
    pub host: Host,
}

impl Slurm {
    /// Starts the daemons, and waits until both nodes take jobs.
    pub fn new() -> Option<Self> {
        needs!("slurmctld", "slurmd", "srun");
        let mut slurm = Self { host: Host::alone().filter(|_| have_transports())? };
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
        write(&folder, "slurm.conf", settings);
        // slurmd insists on a plugin. This one leaves the machine's control groups alone until asked to use them.
        write(&folder, "cgroup.conf", "CgroupPlugin=cgroup/v1\n");

        let variable = slurm.variable();
        slurm.host.serve(["env", &variable, find_program("slurmctld")?.to_str()?, "-D"]);
        for node in NODES {
            slurm.host.serve(["env", &variable, find_program("slurmd")?.to_str()?, "-DN", node]);
        }
        let ready = || run(slurm.command("sinfo").args(["-h", "-o", "%t %D"])).stdout == "idle 2\n";
        assert!(within(TIME_LIMIT, ready), "Slurm did not start:\n{}", slurm.host.log());
        Some(slurm)
    }

    /// A command, such as `srun`, that will run on this cluster.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut env = self.host.command("env");
        env.arg(self.variable()).arg(program);
        env
    }

    /// Has `job` run in an allocation made with a line of `options`.
    pub fn salloc(&self, options: &str, job: Job) -> Job {
        job.under(self.host.enter())
            .under(["env", &self.variable(), "salloc", "--quiet"])
            .under(options.split(' '))
    }

    fn variable(&self) -> String {
        format!("SLURM_CONF={}/slurm.conf", self.host.folder().display())
    }
}
