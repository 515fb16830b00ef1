//! Launchers that can be seen but not spoken to, whose tasks would each run as a job of one.

use crate::Error;

/// A variable that shows a launcher, the least value that shows several tasks, and what works there.
struct Sign(&'static str, u32, &'static str);

const PALS: &str = "give PALS's mpiexec the option --pmi=pmix";
const SRUN: &str = "use srun --mpi=pmix or srun --mpi=pmi2";
const PMI: &str = "use a launcher's PMIx (mpiexec --pmi=pmix under Cray's PALS, or srun --mpi=pmix), \
                   or one that passes a socket in PMI_FD";
const OWN_MPIEXEC: &str = "use an mpiexec that speaks PMIx or passes a socket in PMI_FD";

/// Launchers nest and inherit each other's variables, so those that others run inside come last.
const SIGNS: &[Sign] = &[
    Sign("PALS_LOCAL_SIZE", 2, PALS),
    Sign("PALS_RANKID", 1, PALS),
    Sign("PALS_NODEID", 1, PALS),
    Sign("ALPS_APP_PE", 1, "aprun offers only Cray's own PMI"),
    Sign("PMI_SIZE", 2, PMI),
    Sign("PMI_RANK", 1, PMI),
    Sign("PMI_ID", 1, "leave out mpiexec's -pmi-port"),
    Sign("OMPI_COMM_WORLD_SIZE", 2, "wrappers must keep the PMIX_ variables that mpirun sets"),
    Sign("JSM_NAMESPACE_SIZE", 2, "wrappers must keep the PMIX_ variables that jsrun sets"),
    Sign("MV2_COMM_WORLD_SIZE", 2, OWN_MPIEXEC),
    Sign("FLUX_JOB_SIZE", 2, "use flux run -o pmi=simple"),
    Sign("SLURM_STEP_NUM_TASKS", 2, SRUN),
];

/// The error for a process with these variables, if they show that it is one of several tasks.
pub fn diagnose(variable: &dyn Fn(&str) -> Option<String>) -> Option<Error> {
    let number = |name: &str| variable(name)?.parse::<u32>().ok();
    // oshrun sets Open MPI's variables too, and whoever unsets its contact wants a job of one.
    let is_oshruns = |name: &str| name.starts_with("OMPI_") && variable("OSHRUN_NPES").is_some();
    let (name, value, mut fix) = SIGNS.iter().find_map(|&Sign(name, least, fix)| {
        Some((name, number(name).filter(|&value| value >= least && !is_oshruns(name))?, fix))
    })?;
    if name == "PMI_SIZE" && variable("PMI_FD").is_some() {
        fix = "wrappers must leave the socket in PMI_FD open";
    }
    Some(Error(format!(
        "this is one of several tasks ({name}={value}) started with no PMI or PMIx to join them: \
         {fix}, or start the job with oshrun"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(variables: &str) -> Option<String> {
        let get = |name: &str| {
            variables.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        diagnose(&get).map(|error| error.0)
    }

    #[test]
    fn each_launcher_gets_advice_that_works_there() {
        for (variables, fix) in [
            ("PALS_RANKID=0 PALS_LOCAL_SIZE=2 PMI_SIZE=4", "PALS's mpiexec the option --pmi=pmix"),
            ("PALS_RANKID=1 PALS_LOCAL_SIZE=1", "--pmi=pmix"),
            ("PMI_SIZE=4 SLURM_STEP_NUM_TASKS=4", "srun --mpi=pmix"),
            ("PMI_SIZE=4 PMI_FD=5", "leave the socket in PMI_FD open"),
            ("PMI_ID=1", "-pmi-port"),
            ("OMPI_COMM_WORLD_SIZE=2", "PMIX_"),
        ] {
            assert!(advice(variables).unwrap().contains(fix), "{variables}");
        }
    }

    #[test]
    fn a_single_task_is_a_job_of_one() {
        for variables in [
            "",
            "PALS_RANKID=0 PALS_LOCAL_SIZE=1",
            "PMI_SIZE=1 PMI_RANK=0",
            "OMPI_COMM_WORLD_SIZE=2 OSHRUN_NPES=2",
        ] {
            assert_eq!(advice(variables), None, "{variables}");
        }
    }
}
