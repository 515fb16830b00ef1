//! The settings.

use std::path::PathBuf;
use std::time::Duration;

use crate::kinds::{ANY, FOLDER, Modex, SECONDS, SIZE, SWITCH, Transport, text};
use crate::setting::Shortcut::{Flag, Value};
use crate::setting::{Environment, Invalid, Setting};

macro_rules! table {
    ($(
        #[doc = $help:literal]
        $field:ident: $type:ty = $id:ident $names:tt, $kind:expr, $default:literal $(, $shortcut:expr)?;
    )+) => {
        $(
            #[doc = $help]
            pub const $id: Setting = Setting {
                names: &$names,
                help: $help.trim_ascii(),
                values: $kind.takes,
                choices: $kind.choices,
                default: $default,
                shortcut: [$(Some($shortcut),)? None][0],
                check: |value| $kind.read(value).map(drop),
            };
        )+

        /// Every variable that the library reads.
        pub const TABLE: &[Setting] = &[$($id),+];

        /// What an environment asks for.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(#[doc = $help] pub $field: $type,)+
        }

        impl Settings {
            /// Reads every setting.
            pub fn read(environment: Environment) -> Result<Self, Invalid> {
                Ok(Self { $($field: $id.read(&$kind, environment)?,)+ })
            }
        }
    };
}

// Each entry: its help; its field and type; its constant and names; its kind; its default; any option of oshrun.
table! {
    /// The bytes in each PE's symmetric heap.
    heap_len: Option<usize> =
        SYMMETRIC_SIZE ["SHMEM_SYMMETRIC_SIZE", "SHMEM_SYMMETRIC_HEAP_SIZE", "SMA_SYMMETRIC_SIZE"], SIZE,
        "on one host, the PE's share of the memory; on several, 4G; where the network pins memory, 512M";
    /// Print the library's version at init.
    version: bool = VERSION ["SHMEM_VERSION", "SMA_VERSION"], ANY, "unset";
    /// Print help on these variables at init.
    info: bool = INFO ["SHMEM_INFO", "SMA_INFO"], ANY, "unset";
    /// Log what each PE sets up and uses.
    debug: bool = DEBUG ["SHMEM_DEBUG", "SMA_DEBUG"], ANY, "unset";
    /// Run the checks for mistakes that cost time.
    check: bool = CHECK ["SHMEM_CHECK"], SWITCH, "0",
        Flag { long: "check", sets: "1", help: "Turn on the checks that cost time" };
    /// Report data races, in a job on one host.
    races: bool = RACES ["SHMEM_RACES"], SWITCH, "0",
        Flag { long: "races", sets: "1", help: "Report data races, in a job on one host" };
    /// End the job at mistakes that could be passed over with a warning.
    strict: bool = STRICT ["SHMEM_STRICT"], SWITCH, "1";
    /// Write a profile of the job there, on the host of PE 0.
    profile: Option<PathBuf> = PROFILE ["SHMEM_PROFILE"], FOLDER, "unset",
        Value { long: "profile", value_name: "DIR" };
    /// Write a timeline of the job there, on the host of PE 0.
    trace: Option<PathBuf> = TRACE ["SHMEM_TRACE"], FOLDER, "unset", Value { long: "trace", value_name: "DIR" };
    /// Reach PEs on the same host through shared memory, not the network.
    shm: bool = SHM ["SHMEM_SHM"], SWITCH, "1",
        Flag { long: "no-shm", sets: "0", help: "Reach PEs on the same host through the network transport too" };
    /// The network transport, loaded only if some peer needs it.
    spml: Transport = SPML ["SHMEM_SPML"], Transport::KIND, "auto", Value { long: "spml", value_name: "NAME" };
    /// How PEs learn each other's network addresses.
    modex: Modex = MODEX ["SHMEM_MODEX"], Modex::KIND, "auto", Value { long: "modex", value_name: "MODE" };
    /// Send small operations together over software transports such as TCP.
    batch: bool = BATCH ["SHMEM_BATCH"], SWITCH, "1";
    /// How long a peer may take to answer first contact over the network.
    connect_timeout: Option<Duration> = CONNECT_TIMEOUT ["SHMEM_CONNECT_TIMEOUT"], SECONDS, "as for a silent host";
    /// How long a silent host is waited for.
    link_timeout: Duration = LINK_TIMEOUT ["SHMEM_LINK_TIMEOUT"], SECONDS, "60";
    /// How long every PE may sit in one wait before oshrun shows where they are.
    hang_time: Duration = HANG_TIME ["SHMEM_HANG_TIME"], SECONDS, "60";
    /// The libfabric provider.
    ofi_provider: Option<String> = OFI_PROVIDER ["SHMEM_OFI_PROVIDER"], text("a provider's name"), "the best found";
    /// For tests: act as if the provider asked for these.
    ofi_force: Option<String> = OFI_FORCE ["SHMEM_OFI_FORCE"], text("a list of modes"), "unset";
}

impl Settings {
    /// Reads every setting from this process's environment.
    pub fn from_environment() -> Result<Self, Invalid> {
        Self::read(&|name| std::env::var_os(name))
    }

    /// The settings that change what PEs expect of each other, and so must be the same on all: `NAME=VALUE`, between tabs.
    pub fn agreement(&self) -> String {
        let (profile, trace) = (self.profile.is_some(), self.trace.is_some());
        let switches = [
            (&SHM, self.shm),
            (&CHECK, self.check),
            (&PROFILE, profile),
            (&RACES, self.races),
            (&TRACE, trace),
        ];
        let switches =
            switches.map(|(setting, on)| format!("{}={}", setting.name(), if on { "on" } else { "off" }));
        let heap = self.heap_len.map_or("unset".into(), |len| len.to_string());
        format!("{}\t{}={heap}", switches.join("\t"), heap_variable())
    }
}

/// The variable to name when the heap has the wrong size: the one that set it, if one did.
pub fn heap_variable() -> &'static str {
    SYMMETRIC_SIZE.find(&|name| std::env::var_os(name)).map_or(SYMMETRIC_SIZE.name(), |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> Result<Settings, Invalid> {
        Settings::read(&|wanted| {
            variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.into())
        })
    }

    #[test]
    fn an_empty_value_is_the_default_unless_any_value_will_do() {
        let defaults = read(&[]).unwrap();
        assert!(defaults.shm && !defaults.check && !defaults.info && defaults.heap_len.is_none());
        assert_eq!((defaults.spml, defaults.link_timeout), (Transport::Auto, Duration::from_secs(60)));
        let empty: Vec<_> = TABLE.iter().map(|setting| (setting.name(), "")).collect();
        assert_eq!(read(&empty), Ok(Settings { version: true, info: true, debug: true, ..defaults }));
    }

    #[test]
    fn words_are_taken_in_either_case_and_with_spaces() {
        let settings =
            read(&[("SHMEM_SPML", " UCX\r"), ("SHMEM_SHM", "Off"), ("SHMEM_LINK_TIMEOUT", "1.5 ")]).unwrap();
        assert_eq!(
            (settings.spml, settings.shm, settings.link_timeout.as_millis()),
            (Transport::Ucx, false, 1500)
        );
    }

    #[test]
    fn a_bad_value_is_named_with_what_would_do() {
        for (variable, message) in [
            (("SHMEM_MODEX", "x\n"), r"SHMEM_MODEX=x\n is not valid: expected auto, full, async or direct"),
            (("SHMEM_CHECK", "2"), "SHMEM_CHECK=2 is not valid: expected 0 or 1"),
            (("SHMEM_LINK_TIMEOUT", "0"), "SHMEM_LINK_TIMEOUT=0 is not valid: expected seconds"),
            (
                ("SMA_SYMMETRIC_SIZE", "1e30"),
                "SMA_SYMMETRIC_SIZE=1e30 is not valid: no machine has that much memory",
            ),
        ] {
            assert_eq!(read(&[variable]).unwrap_err().to_string(), message);
        }
    }

    #[test]
    fn every_flag_sets_a_valid_value() {
        for setting in TABLE {
            if let Some(Flag { sets, .. }) = setting.shortcut {
                assert_eq!((setting.check)(sets.as_ref()), Ok(()));
            }
        }
    }
}
