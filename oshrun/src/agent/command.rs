//! What the PEs of one section run on this host, in the form that `exec` takes.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{env, fs, io};

use crate::protocol::{Plan, SectionPlan};
use crate::sys::find_program;

/// Variables of an enclosing launcher or job, which would mislead the PEs.
const WITHHELD: [&str; 4] = ["PMI_", "PMIX_", "OSHRUN_", "OMPI_COMM_WORLD_"];

/// The variables that give a PE its rank, and its index on its host. Wrappers that were written for Open MPI pick a
/// GPU by its names, which no MPI takes for a launcher to connect to.
pub const RANK: [&str; 2] = ["OSHRUN_PE", "OMPI_COMM_WORLD_RANK"];
pub const LOCAL_RANK: [&str; 2] = ["OSHRUN_LOCAL_PE", "OMPI_COMM_WORLD_LOCAL_RANK"];

pub struct Command {
    /// The program as the user named it.
    pub name: OsString,
    pub program: CString,
    pub arguments: Vec<CString>,
    /// All but those that differ between PEs.
    pub variables: Vec<CString>,
    /// Where it starts, if not where the agent is.
    pub wdir: Option<CString>,
}

fn c_string(parts: &[&OsStr]) -> io::Result<CString> {
    Ok(CString::new(parts.iter().flat_map(|part| part.as_bytes()).copied().collect::<Vec<_>>())?)
}

impl Command {
    /// Prepares `section` on a host that has `local_pes` in all, which may be more than its cores.
    pub fn new(plan: &Plan, section: &SectionPlan, local_pes: usize, is_crowded: bool) -> io::Result<Self> {
        let mut variables: BTreeMap<_, _> = env::vars_os().collect();
        variables
            .retain(|name, _| !WITHHELD.iter().any(|start| name.as_bytes().starts_with(start.as_bytes())));
        variables.extend(
            section.variables.iter().map(|(name, value)| (name.to_os_string(), value.to_os_string())),
        );
        variables.retain(|name, _| !RANK.iter().chain(&LOCAL_RANK).any(|own| name == own));
        if is_crowded {
            // OpenMP would give each PE a thread for every core.
            variables.entry("OMP_NUM_THREADS".into()).or_insert("1".into());
        }
        let pes = plan.pes() as usize;
        let sizes =
            [("OSHRUN_NPES", pes), ("OMPI_COMM_WORLD_SIZE", pes), ("OMPI_COMM_WORLD_LOCAL_SIZE", local_pes)];
        variables.extend(sizes.map(|(name, size)| (name.into(), size.to_string().into())));
        if let Some(prefix) = &plan.prefix {
            for (name, folder) in [("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")] {
                let rest = variables.remove(OsStr::new(name)).filter(|rest| !rest.is_empty());
                let parts: Vec<_> =
                    [Path::new(&**prefix).join(folder).into()].into_iter().chain(rest).collect();
                variables.insert(name.into(), parts.join(":".as_ref()));
            }
        }

        let here =
            section.wdir.as_ref().map_or_else(env::current_dir, fs::canonicalize).unwrap_or(".".into());
        let (name, path) = (&section.command[0], variables.get(OsStr::new("PATH")));
        let program = find_program(name, path, &here)
            .or_else(|error| find_program(name, None, plan.folder.as_ref()).map_err(|_| error))?;
        // A `PWD` that is right stays, since it may lead through the user's own links.
        let identity = |path: &OsStr| fs::metadata(path).map(|folder| (folder.dev(), folder.ino())).ok();
        if variables.get(OsStr::new("PWD")).and_then(|pwd| identity(pwd)) != identity(here.as_ref()) {
            variables.insert("PWD".into(), here.into());
        }
        Ok(Self {
            name: name.to_os_string(),
            program: c_string(&[program.as_ref()])?,
            arguments: section.command.iter().map(|word| c_string(&[word])).collect::<Result<_, _>>()?,
            variables: (variables.iter().map(|(name, value)| c_string(&[name, "=".as_ref(), value])))
                .collect::<Result<_, _>>()?,
            wdir: section.wdir.as_ref().map(|wdir| c_string(&[wdir])).transpose()?,
        })
    }
}
