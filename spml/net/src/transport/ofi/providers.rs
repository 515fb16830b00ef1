//! What we know of each of libfabric's providers. No other module names one.

use std::time::Duration;

use crate::transport::Adapter;

/// What a provider runs on. One that comes earlier here is preferred, and among equals one earlier in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// An adapter made for clusters.
    Hardware,
    /// It is not in the table, and so is taken for hardware.
    Unknown,
    /// The kernel's sockets, or shared memory.
    Software,
    /// It is used only if named: it matches on hosts that have none, or only wraps others.
    LastResort,
}

/// What a setting's value may depend on.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub n_pes: u32,
    pub link_timeout: Duration,
    pub job_key: u128,
    /// Whether this is libfabric 1.17, whose `tcp` needs the rxm layer, on a host where no adapter could need that layer.
    pub has_only_rxm_over_tcp: bool,
}

/// One of libfabric's variables, and the value that it gets unless the user has set it.
pub type Setting<T> = (&'static str, fn(T) -> Option<String>);

pub struct Provider {
    /// The bottom of its stack, such as `tcp` for `tcp;ofi_rxm`.
    pub name: &'static str,
    pub kind: Kind,
    /// How the names begin of the adapters or drivers whose makers support this provider rather than UCX.
    made_for: &'static [&'static str],
    /// Whether the adapter does its reads and writes. If the target's processor does, we only send messages: those can be
    /// batched, and the target knows that it has traffic, so it keeps polling.
    pub has_rma: bool,
    /// Whether the adapter does its atomics. The others imitate them with messages, as we do with less ceremony, and
    /// then neighbours can use the processor's.
    pub has_atomics: bool,
    /// Whether a write completes only when it is in the target's memory. Others take the adapter's acknowledgement for that.
    pub acknowledges_delivery: bool,
    /// Whether we have seen its descriptor wake a sleeper for incoming traffic. Some grant one that never does.
    pub wakes: bool,
    /// Whether threads may each use a domain of their own at once. Some providers share state between domains.
    pub has_separate_domains: bool,
    /// Whether registering memory pins it.
    pub pins: bool,
    /// Whether it offers each adapter by name and leaves the choice to us.
    pub leaves_choice: bool,
    /// The size to ask for a completion queue.
    pub queue_size: usize,
    /// Whether `fi_av_insert` takes a pointer to a string's address, as the manual says, rather than the string.
    pub indirect_names: bool,
    /// A later version of the interface to ask for, if the library has it.
    pub api_version: Option<u32>,
    /// A fabric that it offers but that lacks what we need.
    pub shuns_fabric: Option<&'static str>,
    /// Those that libfabric reads as it starts, before any provider can be chosen.
    pub early_settings: &'static [Setting<Needs>],
    /// Those that it reads for each endpoint. They are given the length of our longest message too.
    pub settings: &'static [Setting<(Needs, usize)>],
}

/// The choices that are safe with any provider.
const UNKNOWN: Provider = Provider {
    name: "",
    kind: Kind::Unknown,
    made_for: &[],
    has_rma: true,
    has_atomics: false,
    acknowledges_delivery: false,
    wakes: false,
    has_separate_domains: false,
    pins: true,
    leaves_choice: false,
    // All of a worker's requests and receives.
    queue_size: 1024,
    indirect_names: false,
    api_version: None,
    shuns_fabric: None,
    early_settings: &[],
    settings: &[],
};
const HARDWARE: Provider = Provider { kind: Kind::Hardware, ..UNKNOWN };
const SOFTWARE: Provider = Provider { kind: Kind::Software, has_rma: false, pins: false, ..UNKNOWN };
const LAST_RESORT: Provider = Provider { kind: Kind::LastResort, ..UNKNOWN };

/// The rxm layer of libfabric 1.17 sends longer messages by rendezvous, which over TCP takes three times as long.
const EAGER_LIMIT: Setting<(Needs, usize)> =
    ("FI_OFI_RXM_EAGER_LIMIT", |(_, longest)| Some(longest.to_string()));

const RXM_OVER_TCP: [Setting<Needs>; 3] = [
    // That layer reads messages straight into our buffers, but would still fill 80 MB with its own.
    ("FI_OFI_RXM_BUFFER_SIZE", |needs| needs.has_only_rxm_over_tcp.then(|| "512".into())),
    ("FI_OFI_RXM_MSG_RX_SIZE", |needs| needs.has_only_rxm_over_tcp.then(|| "512".into())),
    // A flooded PE would look for new connections only after 4,096 messages.
    ("FI_OFI_RXM_CQ_EQ_FAIRNESS", |needs| needs.has_only_rxm_over_tcp.then(|| "1".into())),
];

fn link_timeout(needs: Needs) -> Option<String> {
    Some(needs.link_timeout.as_secs().clamp(10, i32::MAX as u64).to_string())
}

/// The PSM providers tell jobs apart by this, and by default all of a user's have the same.
fn uuid(needs: Needs) -> Option<String> {
    let digits = format!("{:032x}", needs.job_key);
    Some([0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
}

pub const TABLE: &[Provider] = &[
    Provider {
        name: "cxi",
        made_for: &["cxi"],
        has_atomics: true,
        acknowledges_delivery: true,
        has_separate_domains: true,
        leaves_choice: true,
        // The adapter's own events share the queue, and the provider knows how many to expect.
        queue_size: 0,
        ..HARDWARE
    },
    Provider {
        name: "efa",
        made_for: &["efa"],
        has_separate_domains: true,
        leaves_choice: true,
        // Asked for less, it imitates reads and writes with messages on the first two generations of adapter.
        api_version: Some(1 << 16 | 18),
        shuns_fabric: Some("efa-direct"),
        // Neighbours have our own shared memory.
        early_settings: &[("FI_EFA_ENABLE_SHM_TRANSFER", |_| Some("0".into()))],
        ..HARDWARE
    },
    Provider {
        name: "psm2",
        made_for: &["hfi1"],
        has_rma: false,
        pins: false,
        indirect_names: true,
        early_settings: &[("FI_PSM2_CONN_TIMEOUT", link_timeout), ("FI_PSM2_UUID", uuid)],
        ..HARDWARE
    },
    Provider {
        name: "opx",
        made_for: &["hfi1"],
        has_rma: false,
        pins: false,
        early_settings: &[("FI_OPX_UUID", |needs| Some(format!("{:032x}", needs.job_key)))],
        ..HARDWARE
    },
    Provider {
        name: "verbs",
        wakes: true,
        has_separate_domains: true,
        leaves_choice: true,
        // It makes room for 128 completions a peer, of 1,024 peers. Adapters allow a queue four million.
        early_settings: &[("FI_UNIVERSE_SIZE", |needs| {
            (needs.n_pes > 1024).then(|| needs.n_pes.min(30_000).to_string())
        })],
        // Each connection has 128 receive buffers of its own, unless all share 4,096.
        settings: &[("FI_OFI_RXM_USE_SRX", |(needs, _)| (needs.n_pes > 32).then(|| "1".into()))],
        ..HARDWARE
    },
    Provider { name: "usnic", indirect_names: true, ..HARDWARE },
    Provider {
        name: "tcp",
        wakes: true,
        has_separate_domains: true,
        early_settings: &RXM_OVER_TCP,
        settings: &[EAGER_LIMIT],
        ..SOFTWARE
    },
    // In libfabric 1.17 its descriptor does not wake a sleeper for each message.
    Provider { name: "net", settings: &[EAGER_LIMIT], ..SOFTWARE },
    Provider { name: "sockets", ..SOFTWARE },
    Provider { name: "udp", ..SOFTWARE },
    Provider { name: "shm", ..SOFTWARE },
    Provider { name: "sm2", ..SOFTWARE },
    Provider {
        name: "psm3",
        has_rma: false,
        pins: false,
        indirect_names: true,
        early_settings: &[("FI_PSM3_CONN_TIMEOUT", link_timeout), ("FI_PSM3_UUID", uuid)],
        ..LAST_RESORT
    },
    Provider { name: "lnx", ..LAST_RESORT },
    Provider { name: "ucx", ..LAST_RESORT },
    Provider { name: "mrail", ..LAST_RESORT },
];

impl Provider {
    /// The one at the bottom of `stack`.
    pub fn of(stack: &str) -> &'static Provider {
        TABLE.iter().find(|provider| stack.split(';').next() == Some(provider.name)).unwrap_or(&UNKNOWN)
    }

    /// Lower is better.
    pub fn rank(&self) -> (Kind, Option<usize>) {
        (self.kind, TABLE.iter().position(|other| other.name == self.name))
    }
}

/// Whether the maker of `adapter` supports libfabric first.
pub fn suits_libfabric(adapter: &Adapter) -> bool {
    let mut starts = TABLE.iter().flat_map(|provider| provider.made_for);
    starts.any(|start| adapter.driver.starts_with(start) || adapter.name.starts_with(start))
}

/// Sets those of `settings` that the user has not. libfabric has no other way to be told.
pub fn apply<T: Copy>(settings: &[Setting<T>], needs: T) {
    for (name, value) in settings {
        value(needs).inspect(|value| super::variables::set_default(name, value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hardware_is_preferred_and_what_matches_anywhere_comes_last() {
        let mut stacks = ["psm3", "shm", "tcp;ofi_rxm", "novel", "verbs;ofi_rxm", "psm2", "cxi"];
        stacks.sort_by_key(|stack| Provider::of(stack).rank());
        assert_eq!(stacks, ["cxi", "psm2", "verbs;ofi_rxm", "novel", "tcp;ofi_rxm", "shm", "psm3"]);
    }

    #[test]
    fn each_psm_provider_gets_the_jobs_key_in_its_own_spelling() {
        let needs = Needs { n_pes: 2, job_key: 0xabc << 64 | 1, ..Needs::default() };
        let uuid = |name| {
            Provider::of(name).early_settings.iter().find(|(name, _)| name.ends_with("UUID"))?.1(needs)
        };
        let dashed = "00000000-0000-0abc-0000-000000000001";
        assert_eq!(
            ["psm2", "psm3", "opx"].map(|name| uuid(name).unwrap()),
            [dashed, dashed, &dashed.replace('-', "")]
        );
    }

    #[test]
    fn libfabric_is_preferred_for_its_own_hardware() {
        for (name, driver, expected) in [
            ("mlx5_0", "mlx5_core", false),
            ("rxe0", "", false),
            ("rdmap16s27", "efa", true),
            ("opap59s0", "hfi1", true),
            ("cxi0", "cxi_ss1", true),
        ] {
            let adapter = Adapter { name: name.into(), driver: driver.into(), ..Adapter::default() };
            assert_eq!(suits_libfabric(&adapter), expected, "{name}");
        }
    }

    #[test]
    fn verbs_is_sized_for_the_job() {
        let verbs = Provider::of("verbs;ofi_rxm");
        let values = |n_pes| {
            let needs = Needs { n_pes, ..Needs::default() };
            [verbs.settings[0].1((needs, 0)), verbs.early_settings[0].1(needs)].map(Option::unwrap_or_default)
        };
        assert_eq!(
            [8, 1024, 10_000, 100_000].map(values),
            [["", ""], ["1", ""], ["1", "10000"], ["1", "30000"]]
        );
    }
}
