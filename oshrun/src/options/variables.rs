//! The variables that a job's PEs get, from oshrun's environment, `--mca`, `-x` and the other options.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use settings::{LINK_TIMEOUT, MODEX, SPML, Settings};

use super::Options;
use crate::Result;

/// Variables that reach every host without `-x`.
const FORWARDED: [&str; 4] = ["SHMEM_", "SMA_", "UCX_", "FI_"];

/// Variables that only a network transport reads.
const NETWORK_ONLY: [&str; 4] = ["UCX_", "FI_", "SHMEM_OFI_", "SHMEM_SPML"];

/// What the PEs are told, and what the user is told about it.
pub struct Environment {
    pub variables: BTreeMap<OsString, OsString>,
    pub notice: Option<String>,
}

/// Splits the value of `-x`.
pub fn parse_export(word: OsString) -> Result<(OsString, Option<OsString>), &'static str> {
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
    fn parse(words: &'a [String]) -> Result<Self> {
        let mut mca = Self::default();
        for [key, value] in words.as_chunks().0 {
            let bad = |wanted| format!("--mca {key} must be {wanted}, not {value:?}");
            let flag = || match &*value.to_ascii_lowercase() {
                "true" | "t" | "yes" | "y" | "enabled" => Ok(true),
                "false" | "f" | "no" | "n" | "disabled" => Ok(false),
                number => number.parse::<i64>().map(|number| number != 0).map_err(|_| bad("true or false")),
            };
            match (key.as_str(), value.as_str()) {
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
    /// How long a silent host is waited for, which is the same for oshrun as for the PEs.
    pub fn link_timeout(&self) -> Result<Duration> {
        let variables = self.settings(&std::env::vars_os().collect(), 1, false)?.variables;
        let only =
            |name: &str| variables.get(OsStr::new(name)).filter(|_| name == LINK_TIMEOUT.name()).cloned();
        Ok(Settings::read(&only)?.link_timeout)
    }

    /// The settings of a job of `pes`, where oshrun's own environment is `environment`. A named option beats `-x`,
    /// which beats `--mca`, which beats the environment.
    pub fn settings(
        &self,
        environment: &BTreeMap<OsString, OsString>,
        pes: u32,
        one_host: bool,
    ) -> Result<Environment> {
        let mca = Mca::parse(&self.mca)?;
        let mut variables = environment.clone();
        variables.retain(|name, _| starts_with_any(name, &FORWARDED));
        let mut set = |name: &OsStr, value: Option<&OsStr>| {
            variables.extend(value.map(|value| (name.into(), value.into())));
        };
        set(SPML.name().as_ref(), mca.spml.map(OsStr::new));
        set(MODEX.name().as_ref(), mca.modex(pes).map(OsStr::new));
        let mut unset = Vec::new();
        for (name, value) in &self.exports {
            let value = value.as_ref().or(environment.get(name));
            unset.extend(value.is_none().then(|| name.to_string_lossy()));
            set(name, value.map(OsString::as_os_str));
        }
        self.shortcuts.0.iter().for_each(|(name, value)| set(name.as_ref(), Some(value)));

        let mut remarks = Vec::new();
        let shares_memory = variables.get(OsStr::new("SHMEM_SHM")).is_none_or(|value| value == "1");
        let names_network = mca.spml.is_some()
            || self.shortcuts.0.iter().any(|(name, value)| *name == SPML.name() && value != "auto")
            || self.exports.iter().any(|(name, _)| starts_with_any(name, &NETWORK_ONLY));
        if one_host && shares_memory && names_network {
            remarks.push("one host needs no network, so its settings go unused (--no-shm uses them)".into());
        }
        if !mca.ignored.is_empty() {
            remarks.push(format!("ignoring --mca {}", mca.ignored.join(", ")));
        }
        if !unset.is_empty() {
            remarks.push(format!("ignoring -x {} (not set)", unset.join(", ")));
        }
        Ok(Environment { variables, notice: (!remarks.is_empty()).then(|| remarks.join("; ")) })
    }
}
