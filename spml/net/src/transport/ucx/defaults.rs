//! The settings in which UCX's defaults do not suit us. The user's own always hold.

use std::time::Duration;

/// A value for the setting that the user would call `UCX_{TABLE}{NAME}`.
pub struct Setting {
    table: &'static str,
    name: &'static str,
    value: String,
}

/// Our values, for a job that waits `link_timeout` for a silent host.
pub fn wanted(link_timeout: Duration, has_adapters: bool) -> Vec<Setting> {
    let setting = |table, name, value: &dyn ToString| Setting { table, name, value: value.to_string() };
    // While its own interface is down, Linux gives up after 15 probes, so they must not come too fast.
    let probe_interval = format!("{}s", link_timeout.as_secs().div_ceil(6).clamp(1, i16::MAX as u64));
    let mut settings = vec![
        // When UCX aborts, each PE would print a backtrace.
        setting("", "HANDLE_ERRORS", &"none"),
        // A blocking connect to a dead address would outlast any timeout of ours.
        setting("TCP_", "CONN_NB", &"y"),
        // Each segment is a system call, and the default is 8 KiB. These hold the longest message.
        setting("TCP_", "TX_SEG_SIZE", &"192k"),
        setting("TCP_", "RX_SEG_SIZE", &"192k"),
        // The defaults end an idle connection after 18 to 28 s of silence.
        setting("TCP_", "KEEPIDLE", &probe_interval),
        setting("TCP_", "KEEPINTVL", &probe_interval),
        setting("TCP_", "KEEPCNT", &7),
    ];
    if has_adapters {
        settings.extend([
            // UCX copies what is shorter, and so takes any memory. For the rest we register it, and hear if that fails.
            setting("", "ZCOPY_THRESH", &super::RDMA_BATCH.next_power_of_two()),
            setting("RC_", "TIMEOUT", &format!("{}us", retry_interval(link_timeout).as_micros())),
            // It is the peer's processor that answers here, so a stopped PE looks like a silent host. These
            // transports make first contact, whose deadline is the engine's.
            setting("UD_", "TIMEOUT", &"86400s"),
            // Flushing an endpoint waits for the adapter's acknowledgement, and with relaxed ordering a later put can
            // still reach memory first. UCX turns that on for some processors, AMD's among them.
            setting("IB_", "PCI_RELAXED_ORDERING", &"n"),
        ]);
    }
    settings
}

/// The time between an adapter's seven retries, of those that it can be given: 4.096 us times a power of two.
fn retry_interval(link_timeout: Duration) -> Duration {
    let intervals = (18..=30).map(|power| Duration::from_nanos(4096 << power));
    intervals
        .reduce(|shorter, next| if 7 * shorter < link_timeout { next } else { shorter })
        .unwrap_or_default()
}

impl Setting {
    /// Whether the user, by setting `variable`, has said what this should be.
    fn is_overruled_by(&self, variable: &str) -> bool {
        // One segment size must not be below the other.
        let names = if self.name.ends_with("X_SEG_SIZE") {
            &["TX_SEG_SIZE", "RX_SEG_SIZE"][..]
        } else {
            &[self.name]
        };
        let table = names.iter().find_map(|name| variable.strip_prefix("UCX_")?.strip_suffix(name));
        let dc = self.table != "TCP_" && table == Some("DC_MLX5_");
        let own = ["", "VERBS_", "MLX5_"].map(|variant| format!("{}{variant}", self.table));
        dc || table.is_some_and(|table| table.is_empty() || own.iter().any(|own| own == table))
    }

    /// The names that `ucp_config_modify` may know it by in `version`.
    fn names(&self, version: (u32, u32)) -> Vec<String> {
        let tables: &[&str] = match (self.table, version) {
            // Old versions leave out the prefix of a transport's outermost table.
            ("TCP_" | "IB_", (1, ..=13)) => &[""],
            ("TCP_" | "IB_", (1, 14..22)) => &["", self.table],
            _ => &[self.table],
        };
        tables.iter().map(|table| format!("{table}{}", self.name)).collect()
    }
}

/// The names and values to give UCX's `version`, for those of `settings` that none of the user's `variables` overrules.
pub fn overrides(settings: &[Setting], variables: &[String], version: (u32, u32)) -> Vec<(String, String)> {
    let ours = settings.iter().filter(|setting| !variables.iter().any(|name| setting.is_overruled_by(name)));
    ours.flat_map(|setting| setting.names(version).into_iter().map(|name| (name, setting.value.clone())))
        .collect()
}

/// How many endpoints to tell UCX of. Told of more than 256, it finds RC unfit and leaves the adapter's atomics
/// unused, even if `UCX_TLS`, which is `transports`, leaves it nothing else.
pub fn estimated_endpoints(n_pes: u32, transports: &str) -> usize {
    let has =
        |start| !transports.starts_with('^') && transports.split(',').any(|name| name.starts_with(start));
    let is_only_rc = has("rc") && !has("dc") && !has("ib");
    (if is_only_rc { n_pes.min(256) } else { n_pes }) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(seconds: u64, variables: &[&str], version: (u32, u32)) -> Vec<String> {
        let variables: Vec<_> = variables.iter().map(|name| name.to_string()).collect();
        let overrides = overrides(&wanted(Duration::from_secs(seconds), true), &variables, version);
        overrides.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }

    #[test]
    fn timeouts_follow_the_link_timeout() {
        for (seconds, version, expected) in [
            (60, (1, 13), ["KEEPIDLE=10s", "KEEPINTVL=10s", "RC_TIMEOUT=8589934us"]),
            (1, (1, 22), ["TCP_KEEPIDLE=1s", "TCP_KEEPINTVL=1s", "RC_TIMEOUT=1073741us"]),
            (u64::MAX, (1, 16), ["KEEPIDLE=32767s", "TCP_KEEPINTVL=32767s", "RC_TIMEOUT=4398046511us"]),
        ] {
            let given = given(seconds, &[], version);
            assert!(expected.iter().all(|setting| given.contains(&setting.to_string())), "{given:?}");
        }
    }

    #[test]
    fn the_users_settings_hold_under_each_of_their_names() {
        for (variable, dropped) in [
            ("UCX_TCP_KEEPCNT", "TCP_KEEPCNT"),
            ("UCX_RX_SEG_SIZE", "TCP_TX_SEG_SIZE TCP_RX_SEG_SIZE"),
            ("UCX_RC_MLX5_TIMEOUT", "RC_TIMEOUT"),
            ("UCX_DC_MLX5_TIMEOUT", "RC_TIMEOUT UD_TIMEOUT"),
            ("UCX_IB_PCI_RELAXED_ORDERING", "IB_PCI_RELAXED_ORDERING"),
            ("UCX_RC_RNR_TIMEOUT", ""),
        ] {
            let (mut all, kept) = (given(60, &[], (1, 22)), given(60, &[variable], (1, 22)));
            all.retain(|setting| !kept.contains(setting));
            let names: Vec<_> = all.iter().filter_map(|setting| setting.split('=').next()).collect();
            assert_eq!(names.join(" "), dropped, "{variable}");
        }
    }

    #[test]
    fn a_large_job_keeps_the_atomics_of_rc_if_it_has_nothing_else() {
        let estimates =
            ["rc_x", "rc,self", "rc_x,dc_x", "^rc", ""].map(|names| estimated_endpoints(1000, names));
        assert_eq!(estimates, [256, 256, 1000, 1000, 1000]);
    }
}
