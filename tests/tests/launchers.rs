//! Programs under other people's launchers, alone and beside MPI.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use shmem_tests::beds::*;
use shmem_tests::*;

/// A way to start tasks, and the first neighbour that each of them should find.
struct Launcher<'a> {
    line: String,
    on: Box<dyn Fn(&str) -> Command + 'a>,
    first_neighbours: &'a [usize],
}

impl<'a> Launcher<'a> {
    fn new(first_neighbours: &'a [usize], line: &str, on: impl Fn(&str) -> Command + 'a) -> Self {
        Self { line: format!("{line} -n {}", first_neighbours.len()), on: Box::new(on), first_neighbours }
    }

    fn run(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Outcome {
        run((self.on)("env")
            .arg("UCX_TLS=tcp,self")
            .args(self.line.split_whitespace())
            .arg(program)
            .args(args))
    }

    /// Runs a program whose tasks each print their number and some words, and returns those words by task.
    #[track_caller]
    fn report(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Vec<Vec<String>> {
        let outcome = self.run(program, args).succeeds();
        let words = |line: &str| line.split(' ').map(str::to_owned).collect();
        let lines: Vec<Vec<_>> = sorted(&outcome.stdout).into_iter().map(words).collect();
        let tasks = (0..self.first_neighbours.len()).map(|task| task.to_string());
        assert!(lines.iter().map(|words| words[0].clone()).eq(tasks), "{outcome}");
        lines
    }

    /// `received` is how many blobs a rank has, after asking for one, in a direct, an async and a full exchange.
    fn trades_blobs(&self, received: &str) {
        let ranks = self.report(env!("CARGO_BIN_EXE_modex-probe"), &["direct", "async", "full"]);
        for (rank, &first) in ranks.iter().zip(self.first_neighbours) {
            assert_eq!(ranks.iter().position(|it| it[1] == rank[1]), Some(first), "host keys: {ranks:?}");
            assert_eq!((&*rank[2], &rank[3]), (received, &ranks[0][3]));
        }
    }

    fn runs_programs(&self) {
        let pes = self.report(program("exercise"), &[]);
        let found: Vec<usize> = pes.iter().map(|pe| pe[2].parse().unwrap()).collect();
        assert_eq!(found, self.first_neighbours);
    }

    /// `status` is what the launcher returns for the status that the job was ended with.
    fn ends_jobs(&self, status: impl Fn(i32) -> i32) {
        for asked in [7, 0] {
            let outcome = self.run(program("ending"), &["global_exit", &asked.to_string()]);
            outcome.exits(status(asked)).shows(&["all started\n"]);
        }
        self.run(program("ending"), &["late"]).succeeds();
        self.run(program("ending"), &["exit", "0"]).fails_with("without calling shmem_finalize");
    }
}

fn program(name: &str) -> PathBuf {
    compile(format!("tests/c/cluster/{name}.c"))
}

/// That program, built for the MPI that `wrapper` belongs to.
fn with_mpi(name: &str, wrapper: &str) -> Option<PathBuf> {
    needs!(wrapper);
    let line = run(command(wrapper).arg("-show")).succeeds().stdout;
    let flags: Vec<_> = line.split_whitespace().skip(1).collect();
    let has_header =
        |flag: &&str| flag.strip_prefix("-I").is_some_and(|dir| Path::new(dir).join("mpi.h").exists());
    have(&format!("the headers of {wrapper}"), flags.iter().any(has_header)).then_some(())?;
    // Open MPI has a shmem.h of its own, so its folders are searched last.
    let flags = flags
        .iter()
        .map(|flag| flag.strip_prefix("-I").map_or(flag.to_string(), |dir| format!("-idirafter{dir}")));
    Some(Build::new(format!("tests/c/cluster/{name}.c")).flags(flags).finish())
}

const ORDERS: [[&str; 2]; 4] = [["mpi", "shmem"], ["shmem", "shmem"], ["mpi", "mpi"], ["shmem", "mpi"]];
const MPIRUN: &str = "mpirun.openmpi --allow-run-as-root --oversubscribe";

fn hydra_across(cluster: &Cluster) -> Launcher<'_> {
    let line = format!(
        "mpiexec.hydra -launcher rsh -launcher-exec {} -hosts node1:2,node2",
        cluster.agent().display()
    );
    Launcher::new(&[0, 0, 2, 0], &line, |name| cluster.login.command(name))
}

/// Emulates `hosts` on one, to keep MPICH 4.0 on shared memory: over UCX's TCP, its finalize sometimes hangs.
fn hydra_for_mpich<'a>(host: &'a Host, hosts: &str, first_neighbours: &'a [usize]) -> Launcher<'a> {
    let line = format!("env UCX_TLS=sm,self SHMEM_SPML=ofi mpiexec.hydra -launcher fork -hosts {hosts}");
    Launcher::new(first_neighbours, &line, |name| host.command(name))
}

fn mpirun_across(cluster: &Cluster) -> Launcher<'_> {
    let agent = cluster.agent();
    let line = format!(
        "{MPIRUN} --mca plm_rsh_agent {} --mca plm_rsh_no_tree_spawn 1 --mca orte_tmpdir_base /run \
         --mca rtc ^hwloc -x UCX_TLS -H node1:2,node2:2 --map-by node",
        agent.display()
    );
    Launcher::new(&[0, 1, 0], &line, |name| cluster.login.command(name))
}

fn srun<'a>(slurm: &'a Slurm, plugin: &str) -> Launcher<'a> {
    let line = format!("srun --mpi={plugin} -N2 --ntasks-per-node=2 --distribution=cyclic");
    Launcher::new(&[0, 1, 0, 1], &line, |name| slurm.command(name))
}

/// Other launchers have overrun a buffer at these sizes.
#[test]
fn oshrun_trades_blobs_of_any_length_between_a_thousand_ranks() {
    let generations =
        ["full", "async", "direct"].map(|mode| ["0", "odd", "65536", ""].map(|it| format!("{mode}:{it}")));
    for pes in [896, 1000] {
        let job = Job::new(env!("CARGO_BIN_EXE_modex-probe")).pes(pes).args(generations.as_flattened());
        let output = job.time_limit(200).run().succeeds_quietly().stdout;
        let ranks: BTreeSet<usize> =
            output.lines().flat_map(|line| line.split(' ').next()?.parse().ok()).collect();
        assert!(ranks.into_iter().eq(0..pes) && output.lines().count() == pes);
        let hosts = BTreeSet::from_iter(output.lines().map(|line| line.split(' ').nth(1)));
        assert_eq!(hosts.len(), 1, "all ranks are neighbours");
    }
}

#[test]
fn hydra() {
    let (true, Some(cluster)) = (have_program("mpiexec.hydra"), Cluster::new(2)) else { return };
    let hydra = hydra_across(&cluster);
    hydra.trades_blobs("1,1,3");
    hydra.runs_programs();
    hydra.ends_jobs(|status| status);
    cluster.assert_idle();
}

#[test]
fn open_mpis_mpirun() {
    let (true, Some(cluster)) = (have_program("mpirun.openmpi"), Cluster::new(2)) else { return };
    let mpirun = mpirun_across(&cluster);
    mpirun.trades_blobs("1,2,2");
    mpirun.runs_programs();
    mpirun.ends_jobs(|status| status);
}

#[test]
fn srun_with_pmi2() {
    let Some(slurm) = Slurm::new() else { return };
    let srun = srun(&slurm, "pmi2");
    srun.trades_blobs("1,1,3");
    srun.runs_programs();
    // Slurm's PMI-1 server ignores the status, and kills the step.
    srun.ends_jobs(|_| 128 + libc::SIGKILL);
    slurm.host.assert_idle();
}

#[test]
fn srun_with_pmix() {
    let Some(slurm) = Slurm::new() else { return };
    let srun = srun(&slurm, "pmix");
    srun.trades_blobs("3,3,3");
    srun.runs_programs();
    // Slurm takes a status of 0 for none, and reports the PEs that it killed.
    srun.ends_jobs(|status| if status == 0 { 128 + libc::SIGKILL } else { status });
}

#[test]
fn srun_with_no_pmi_runs_one_task_and_refuses_several() {
    let Some(slurm) = Slurm::new() else { return };
    Launcher::new(&[0], "srun --mpi=none", |name| slurm.command(name)).runs_programs();
    let outcome = srun(&slurm, "none").run(program("exercise"), &[]).fails_with("use srun --mpi=pmix");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn beside_open_mpi_in_any_order() {
    let (Some(program), Some(cluster)) = (with_mpi("with_mpi", "mpicc.openmpi"), Cluster::new(2)) else {
        return;
    };
    for order in ORDERS {
        mpirun_across(&cluster).report(&program, &order);
    }
}

#[test]
fn beside_mpich_on_one_host_in_any_order() {
    let (Some(program), Some(host)) = (with_mpi("with_mpi", "mpicc.mpich"), Host::alone()) else { return };
    for order in ORDERS {
        hydra_for_mpich(&host, "a:2", &[0, 0]).report(&program, &order);
    }
}

#[test]
fn beside_mpich_across_hosts_mpi_must_end_last() {
    let (Some(program), Some(host)) = (with_mpi("with_mpi", "mpicc.mpich"), Host::alone()) else { return };
    let hydra = hydra_for_mpich(&host, "a:2,b", &[0, 0, 2]);
    hydra.report(&program, &["mpi", "shmem"]);
    hydra.report(&program, &["shmem", "shmem"]);
    hydra.run(&program, &["mpi", "mpi"]).fails_with("call shmem_finalize first");
}

#[test]
fn beside_mpi_under_srun_with_pmi2_is_refused() {
    let (Some(program), Some(slurm)) = (with_mpi("with_mpi", "mpicc.mpich"), Slurm::new()) else { return };
    srun(&slurm, "pmi2").run(&program, &["shmem", "mpi"]).fails_with("cannot share the one connection");
}

#[test]
fn under_oshrun_open_mpis_variables_do_not_mislead_an_mpi() {
    for wrapper in ["mpicc.openmpi", "mpicc.mpich"] {
        let (Some(program), Some(host)) = (with_mpi("mpi_alone", wrapper), Host::alone()) else {
            return;
        };
        Job::new(program).pes(2).under(host.enter()).run().succeeds().shows(&["0 1\n", "1 1\n"]);
    }
}

#[test]
fn under_hydra_pes_may_have_namespaces_of_their_own_except_the_networks() {
    let (true, Some(host)) = (have_program("mpiexec.hydra"), Host::alone()) else { return };
    let hydra = Launcher::new(&[0, 0, 0], "mpiexec.hydra", |name| host.command(name));
    let program = compile("tests/c/statics/everyone.c");
    let unshare = |options| hydra.run("unshare", &[options, "--mount-proc", program.to_str().unwrap()]);
    assert_eq!(unshare("-Urpf").succeeds().stdout, "ok\n");
    unshare("-n").fails_with("different network namespaces");
}
