//! oshrun inside a scheduler's allocation.

use crate::*;

fn show(text: &str) -> Job {
    Job::sh(&format!("echo $OSHRUN_PE {text}"))
}

#[test]
fn pbs_lsf_and_grid_engine_need_no_options() {
    let Some(cluster) = Cluster::new(1) else { return };
    let folder = scratch();
    let file = |name, text| write(&folder, name, text).into_os_string();
    for (job, variable, value) in [
        ("PBS_JOBID", "PBS_NODEFILE", file("pbs", "login.example\nnode1\nnode1\n")),
        ("LSB_JOBID", "LSB_MCPU_HOSTS", "login 1 node1 2".into()),
        (
            "JOB_ID",
            "PE_HOSTFILE",
            file("sge", "login 1 all.q@login UNDEFINED\nnode1 2 all.q@node1 UNDEFINED\n"),
        ),
    ] {
        let outcome = ends(cluster.launch(show("$(uname -n)")).env(job, "1").env(variable, value), 0, &[]);
        assert_eq!(sorted(&outcome.stdout), ["0 login", "1 node1", "2 node1"]);
    }
}

#[test]
fn slurms_agents_start_whatever_the_allocation_says_of_its_tasks() {
    let Some(slurm) = Slurm::new() else { return };
    let variables =
        "SLURM_NTASKS_PER_GPU=2 SLURM_EXACT=1 SLURM_HINT=nomultithread SLURM_LABELIO=1 SLURM_STDINMODE=none";
    let job = slurm.salloc("-N2 --ntasks-per-node=2 -c2", show("$SLURMD_NODENAME $SLURM_CPUS_PER_TASK"));
    let outcome = job.under(["env"]).under(variables.split(' ')).run().succeeds_quietly();
    assert_eq!(sorted(&outcome.stdout), ["0 n1 2", "1 n1 2", "2 n2 2", "3 n2 2"]);
}

#[test]
fn a_heterogeneous_slurm_job_runs_as_one_step_on_all_its_components() {
    let Some(slurm) = Slurm::new() else { return };
    let job = show("$SLURMD_NODENAME $SLURM_STEP_ID $SLURM_PROCID");
    let outcome = slurm.salloc("-wn2 -n1 : -wn1 -n2", job).run().succeeds();
    // The PEs have their agents' task numbers, which count through a step.
    assert_eq!(sorted(&outcome.stdout), ["0 n2 0 0", "1 n1 0 1", "2 n1 0 1"]);
}

#[test]
fn a_program_under_a_launcher_that_it_cannot_speak_to_says_so() {
    let mut task = command(compile("tests/c/failures.c"));
    run(task.arg("hello").envs([("PALS_RANKID", "0"), ("PALS_LOCAL_SIZE", "2")])).fails_with("--pmi=pmix");
}
