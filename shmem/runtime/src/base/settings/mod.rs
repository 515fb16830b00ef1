//! The table of environment variables, and reading them.

pub(crate) mod size;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use modex::Mode;
use spml::net::{Batching, Choice};

use super::Error;

/// One environment variable.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Its names. The first that is set counts.
    pub names: &'static [&'static str],
    /// The values it takes.
    pub values: &'static str,
    /// What holds when it is not set.
    pub default: &'static str,
    /// What it does.
    pub help: &'static str,
}

macro_rules! table {
    ($($id:ident = [$($name:literal),+], $values:literal, $default:literal, $help:literal;)+) => {
        $(const $id: Setting = Setting { names: &[$($name),+], values: $values, default: $default, help: $help };)+

        /// Every variable that the library reads.
        pub const TABLE: &[Setting] = &[$($id),+];
    };
}

table! {
    SYMMETRIC_SIZE = ["SHMEM_SYMMETRIC_SIZE", "SHMEM_SYMMETRIC_HEAP_SIZE", "SMA_SYMMETRIC_SIZE"],
        "a size, such as 512M or 1.5G",
        "on one host, the PE's share of the memory; on several, 4G; where the network pins memory, 512M",
        "The bytes in each PE's symmetric heap.";
    VERSION = ["SHMEM_VERSION", "SMA_VERSION"], "any value", "unset", "Print the library's version at init.";
    INFO = ["SHMEM_INFO", "SMA_INFO"], "any value", "unset", "Print help on these variables at init.";
    DEBUG = ["SHMEM_DEBUG", "SMA_DEBUG"], "any value", "unset", "Log what each PE sets up and uses.";
    CHECK = ["SHMEM_CHECK"], "0 or 1", "0", "Run the checks for mistakes that cost time.";
    PROFILE = ["SHMEM_PROFILE"], "a folder", "unset", "Write a profile of the job there, on the host of PE 0.";
    SHM = ["SHMEM_SHM"], "0 or 1", "1", "Reach PEs on the same host through shared memory, not the network.";
    SPML = ["SHMEM_SPML"], "auto, ucx or ofi", "auto", "The network transport, loaded only if some peer needs it.";
    MODEX = ["SHMEM_MODEX"], "auto, full, async or direct", "auto", "How PEs learn each other's network addresses.";
    BATCH = ["SHMEM_BATCH"], "0 or 1", "1", "Send small operations together over software transports such as TCP.";
    CONNECT_TIMEOUT = ["SHMEM_CONNECT_TIMEOUT"], "seconds", "20", "How long to try to reach a peer over the network.";
    OFI_PROVIDER = ["SHMEM_OFI_PROVIDER"], "a provider's name", "the best found", "The libfabric provider.";
    OFI_FORCE = ["SHMEM_OFI_FORCE"], "a list of modes", "unset", "For tests: act as if the provider asked for these.";
}

/// Help on every variable.
pub fn help() -> String {
    let entry = |Setting { names, values, default, help }: &Setting| {
        format!("{}\n    {help}\n    Takes {values}. Default: {default}.", names.join(", "))
    };
    TABLE.iter().map(entry).collect::<Vec<_>>().join("\n")
}

impl Setting {
    fn find(&self) -> Option<(&'static str, OsString)> {
        self.names.iter().find_map(|&name| Some((name, std::env::var_os(name)?)))
    }

    /// The name it is set by and its value. An empty value counts as none.
    fn given(&self) -> Option<(&'static str, OsString)> {
        self.names
            .iter()
            .find_map(|&name| Some((name, std::env::var_os(name).filter(|value| !value.is_empty())?)))
    }

    fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>, Error> {
        let Some((name, value)) = self.given() else { return Ok(None) };
        let value = value.to_string_lossy();
        parse(&value)
            .map(Some)
            .map_err(|why| Error(format!("{name}={} is not valid: {why}", value.escape_debug())))
    }

    fn expected(&self) -> String {
        format!("expected {}", self.values)
    }

    fn choose<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        self.read(|text| {
            let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
            chosen.map(|&(_, value)| value).ok_or_else(|| self.expected())
        })
    }

    fn switch(&self, default: bool) -> Result<bool, Error> {
        let words = [["0", "1"], ["no", "yes"], ["off", "on"], ["false", "true"]];
        Ok(self.choose(words.map(|[off, on]| [(off, false), (on, true)]).as_flattened())?.unwrap_or(default))
    }
}

/// What the environment asks for.
#[derive(Debug)]
pub(crate) struct Settings {
    pub heap_len: Option<usize>,
    /// The variable to name when the heap has the wrong size.
    pub heap_variable: &'static str,
    pub version: bool,
    pub info: bool,
    pub debug: bool,
    pub check: bool,
    pub profile: Option<PathBuf>,
    pub shm: bool,
    pub spml: Choice,
    pub modex: Option<Mode>,
    pub batching: Batching,
    pub connect_timeout: Duration,
    pub ofi_provider: Option<String>,
    pub ofi_force: Option<String>,
}

impl Settings {
    pub fn from_environment() -> Result<Self, Error> {
        let seconds = |text: &str| {
            let duration =
                text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            duration.filter(|duration| !duration.is_zero()).ok_or_else(|| CONNECT_TIMEOUT.expected())
        };
        let transports = [("auto", Choice::Auto), ("ucx", Choice::Ucx), ("ofi", Choice::Ofi)];
        let modes = [
            ("auto", None),
            ("full", Some(Mode::Full)),
            ("async", Some(Mode::Async)),
            ("direct", Some(Mode::Direct)),
        ];
        Ok(Self {
            heap_len: SYMMETRIC_SIZE.read(|text| Ok(size::parse(text)?))?,
            heap_variable: SYMMETRIC_SIZE.given().map_or(SYMMETRIC_SIZE.names[0], |(name, _)| name),
            version: VERSION.find().is_some(),
            info: INFO.find().is_some(),
            debug: DEBUG.find().is_some(),
            check: CHECK.switch(false)?,
            profile: PROFILE.given().map(|(_, folder)| folder.into()),
            shm: SHM.switch(true)?,
            spml: SPML.choose(&transports)?.unwrap_or(Choice::Auto),
            modex: MODEX.choose(&modes)?.flatten(),
            batching: if BATCH.switch(true)? { Batching::Auto } else { Batching::Off },
            connect_timeout: CONNECT_TIMEOUT.read(seconds)?.unwrap_or(Duration::from_secs(20)),
            ofi_provider: OFI_PROVIDER.read(|text| Ok(text.into()))?,
            ofi_force: OFI_FORCE.read(|text| Ok(text.into()))?,
        })
    }
}
