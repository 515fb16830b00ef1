//! The variables that a job's PEs get, from oshrun's environment, `--mca`, `-x` and the other options.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use settings::{MODEX, SHM, SPML, Setting, Settings};

use super::{Options, Section};
use crate::Mistake;

/// Variables that reach every host without `-x`.
const FORWARDED: [&str; 5] = ["SHMEM_", "SMA_", "UCX_", "FI_", "OMP_"];

/// Variables that only a network transport reads.
const NETWORK_ONLY: [&str; 4] = ["UCX_", "FI_", "SHMEM_OFI_", "SHMEM_SPML"];

/// Variables that describe one host or one task, and that even `--export-all` leaves behind.
const LOCAL: [&str; 8] = ["HOSTNAME", "DISPLAY", "SSH_", "XDG_", "SLURM", "PMI_", "PMIX_", "OSHRUN_"];

pub type Variables = BTreeMap<OsString, OsString>;

/// A variable's name, and its value unless that is oshrun's own.
pub type Export = (OsString, Option<OsString>);

/// Splits the value of `-x`.
pub fn parse_export(word: OsString) -> Result<Export, &'static str> {
    let mut parts =
        word.as_bytes().splitn(2, |&byte| byte == b'=').map(|part| OsStr::from_bytes(part).into());
    let name = parts.next().filter(|name: &OsString| !name.is_empty()).ok_or("the variable has no name")?;
    Ok((name, parts.next()))
}

fn starts_with_any(name: &OsStr, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.as_bytes().starts_with(prefix.as_bytes()))
}

/// Open MPI's settings, as far as they have a meaning here.
#[derive(Default)]
struct Mca<'a> {
    spml: Option<&'a str>,
    is_async: Option<bool>,
    collects: Option<bool>,
    cutoff: Option<u64>,
    ignored: Vec<&'a str>,
}

impl<'a> Mca<'a> {
    fn parse(words: &'a [String]) -> Result<Self, Mistake> {
        let mut mca = Self::default();
        for [key, value] in words.as_chunks().0 {
            let bad = |wanted| Mistake(format!("--mca {key} must be {wanted}, not {value:?}"));
            let flag = || match &*value.to_ascii_lowercase() {
                "true" | "t" | "yes" | "y" | "enabled" => Ok(true),
                "false" | "f" | "no" | "n" | "disabled" => Ok(false),
                number => number.parse::<i64>().map(|number| number != 0).map_err(|_| bad("true or false")),
            };
            match (key.as_str(), &*value.to_ascii_lowercase()) {
                ("spml", "ucx" | "ofi") => mca.spml = Some(value),
                ("pmix_base_async_modex", _) => mca.is_async = Some(flag()?),
                ("pmix_base_collect_data", _) => mca.collects = Some(flag()?),
                ("mpi_add_procs_cutoff", _) => mca.cutoff = Some(value.parse().map_err(|_| bad("a count"))?),
                _ if mca.ignored.contains(&key.as_str()) => {}
                _ => mca.ignored.push(key),
            }
        }
        Ok(mca)
    }

    /// The closest mode. Open MPI adds every peer during init in a job below the cutoff, which takes every blob.
    fn modex(&self, pes: u32) -> Option<&'static str> {
        let adds_all = self.cutoff.map(|cutoff| u64::from(pes) < cutoff);
        match (adds_all, self.collects, self.is_async) {
            (Some(true), ..) => Some("full"),
            (_, Some(false), _) => Some("direct"),
            (.., Some(true)) => Some("async"),
            (_, Some(true), _) | (.., Some(false)) => Some("full"),
            (Some(false), None, None) => Some("direct"),
            (None, None, None) => None,
        }
    }
}

impl Options {
    /// The variables of a section in a job of `pes`, where oshrun's own are `environment`. A named option beats
    /// `-x`, which beats `--export`, which beats `--mca`, which beats the environment.
    pub fn variables(
        &self,
        section: &Section,
        environment: &Variables,
        pes: u32,
    ) -> Result<Variables, Mistake> {
        let mca = Mca::parse(&self.mca)?;
        let mut variables = environment.clone();
        variables.retain(|name, _| {
            starts_with_any(name, &FORWARDED) || (self.export_all && !starts_with_any(name, &LOCAL))
        });
        let mut set = |name: &OsStr, value: Option<&OsStr>| {
            variables.extend(value.map(|value| (name.into(), value.into())));
        };
        set(SPML.name().as_ref(), mca.spml.map(OsStr::new));
        set(MODEX.name().as_ref(), mca.modex(pes).map(OsStr::new));
        for (name, value) in self.export.iter().chain(&section.exports) {
            set(name, value.as_ref().or(environment.get(name)).map(OsString::as_os_str));
        }
        self.shortcuts.0.iter().for_each(|(name, value)| set(name.as_ref(), Some(value)));
        Ok(variables)
    }

    /// The settings as the first section's PEs get `setting`, which oshrun obeys too. All others are at their defaults,
    /// since it is for the PEs to report those that are not valid.
    pub fn only(&self, setting: &Setting, environment: &Variables) -> Result<Settings, Mistake> {
        let variables = self.variables(&self.first, environment, 1)?;
        let get = |name: &str| variables.get(OsStr::new(name)).filter(|_| name == setting.name()).cloned();
        Settings::read(&get).map_err(|error| Mistake(error.to_string()))
    }

    /// One line on all that was asked for and has no effect, if anything was.
    pub fn notice(&self, environment: &Variables, one_host: bool) -> Result<Option<String>, Mistake> {
        let (mca, mut remarks) = (Mca::parse(&self.mca)?, self.remarks.clone());
        let exports = || self.export.iter().chain(self.sections().flat_map(|section| &section.exports));
        let shares_memory = self.only(&SHM, environment).is_ok_and(|it| it.shm);
        let names_network = mca.spml.is_some()
            || self.shortcuts.0.iter().any(|(name, value)| *name == SPML.name() && value != "auto")
            || exports().any(|(name, _)| starts_with_any(name, &NETWORK_ONLY));
        if one_host && shares_memory && names_network {
            remarks.push("one host needs no network, so its settings go unused (--no-shm uses them)".into());
        }
        if !mca.ignored.is_empty() {
            remarks.push(format!("ignoring --mca {}", mca.ignored.join(", ")));
        }
        let unset = exports().filter(|(name, value)| value.is_none() && !environment.contains_key(name));
        let unset: Vec<_> = unset.map(|(name, _)| name.to_string_lossy()).collect();
        if !unset.is_empty() {
            remarks.push(format!("ignoring -x {} (not set)", unset.join(", ")));
        }
        Ok((!remarks.is_empty() && !self.quiet).then(|| remarks.join("; ")))
    }
}
