//! This host's RDMA adapters, as the kernel lists them, and the choices that depend on them.

use std::fs;
use std::path::{Path, PathBuf};

/// An RDMA adapter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Adapter {
    /// Such as `mlx5_0` or `cxi1`.
    pub name: String,
    /// The kernel's driver; empty for an adapter that is only software.
    pub driver: String,
    /// Its fastest port that is up, if any is.
    pub port: Option<Port>,
    /// The subnet prefix of its first port. Adapters that differ in it do not reach each other.
    pub subnet: String,
    /// The NUMA node that it is attached to.
    pub node: Option<usize>,
    /// How far it is from the processors that this process may use, on the kernel's scale for NUMA nodes.
    pub distance: u32,
}

/// A port that is up. Both fields are blank if the driver does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port {
    /// In gigabits a second.
    pub rate: u32,
    /// `InfiniBand` or `Ethernet`.
    pub link_layer: String,
}

impl std::fmt::Display for Adapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let port = self.port.as_ref();
        let facts = [
            Some(if port.is_some() { "up" } else { "down" }.into()),
            port.map(|port| port.link_layer.clone()).filter(|layer| !layer.is_empty()),
            port.filter(|port| port.rate > 0).map(|port| format!("{} Gb/s", port.rate)),
            (!self.driver.is_empty()).then(|| format!("driver {}", self.driver)),
            self.node.map(|node| format!("NUMA node {node}")),
        ];
        write!(f, "{}: {}", self.name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// This host's RDMA adapters, in the order of their names.
pub fn adapters() -> Vec<Adapter> {
    let allowed = rustix::thread::sched_getaffinity(None).ok();
    let may_use = |cpu| cpu < rustix::thread::CpuSet::MAX_CPU && allowed.is_none_or(|cpus| cpus.is_set(cpu));
    list(Path::new("/sys"), may_use)
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn text(file: PathBuf) -> String {
    fs::read_to_string(file).unwrap_or_default().trim().into()
}

fn last_part(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The numbers of the entries of `folder` that are named as `cpu12` is for the `kind` `cpu`.
fn numbered(folder: PathBuf, kind: &str) -> Vec<usize> {
    let mut numbers: Vec<_> =
        entries(folder).filter_map(|path| last_part(&path).strip_prefix(kind)?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

/// The adapters below `sys`, for a process that `may_use` some processors.
fn list(sys: &Path, may_use: impl Fn(usize) -> bool) -> Vec<Adapter> {
    let adapter = |folder: PathBuf, port| {
        let node = text(folder.join("device/numa_node")).parse().ok();
        Adapter {
            name: last_part(&folder),
            driver: last_part(&folder.join("device/driver").read_link().unwrap_or_default()),
            port,
            subnet: text(folder.join("ports/1/gids/0")).split(':').take(4).collect(),
            node,
            distance: node.and_then(|node| distance(sys, node, &may_use)).unwrap_or(u32::MAX),
        }
    };
    let verbs = entries(sys.join("class/infiniband"))
        .map(|folder| adapter(folder.clone(), entries(folder.join("ports")).filter_map(port).max()));
    // libfabric leaves out the Slingshot adapters that are down.
    let slingshot = entries(sys.join("class/cxi")).map(|folder| adapter(folder, Some(Port::default())));
    let mut all: Vec<_> = verbs.chain(slingshot).collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

fn port(folder: PathBuf) -> Option<Port> {
    // As in `2.5 Gb/sec (1X SDR)`.
    let rate = text(folder.join("rate")).split([' ', '.']).next()?.parse().unwrap_or(0);
    let link_layer = text(folder.join("link_layer")).replace("Unknown", "");
    text(folder.join("state")).ends_with(": ACTIVE").then_some(Port { rate, link_layer })
}

/// From the NUMA node `from` to the nearest that has a processor which the process `may_use`.
fn distance(sys: &Path, from: usize, may_use: impl Fn(usize) -> bool) -> Option<u32> {
    let nodes = sys.join("devices/system/node");
    let folder = |node| nodes.join(format!("node{node}"));
    let row = text(folder(from).join("distance"));
    let distances = numbered(nodes.clone(), "node").into_iter().zip(row.split(' '));
    let usable = distances.filter(|&(node, _)| numbered(folder(node), "cpu").into_iter().any(&may_use));
    usable.filter_map(|(_, distance)| distance.parse().ok()).min()
}

/// Which of `candidates` the host's `local_pe`-th PE should use: of the fastest, the nearest, and those that tie in turn.
///
/// An adapter of another speed or kind may well be on another network, such as that of the storage.
pub fn nearest(candidates: &[&Adapter], local_pe: u32) -> Option<usize> {
    let key = |adapter: &Adapter| (adapter.port.clone(), std::cmp::Reverse(adapter.distance));
    let best = candidates.iter().map(|adapter| key(adapter)).max()?;
    let ties: Vec<_> = (0..candidates.len()).filter(|&index| key(candidates[index]) == best).collect();
    Some(ties[turn(local_pe as usize, ties.len())])
}

/// The sum of the digits of `number` in base `ways`, modulo `ways`. The last digit alone would give one turn to all the
/// PEs of a socket when they are dealt to the sockets alternately.
fn turn(number: usize, ways: usize) -> usize {
    if number == 0 || ways == 1 { 0 } else { (number + turn(number / ways, ways)) % ways }
}

/// Why a host with these `adapters` may have no RDMA through `library`; `None` if it has no adapter.
///
/// `lockable` is `ulimit -l` in bytes, and `has_device_files` says whether this process can open an adapter.
pub fn why_unused(
    adapters: &[Adapter],
    library: &str,
    lockable: Option<u64>,
    has_device_files: bool,
) -> Option<String> {
    /// The usual defaults are 64 KiB and 8 MiB, and an adapter's queues alone can need more.
    const TOO_LITTLE: u64 = 64 << 20;
    let Some(up) = adapters.iter().find(|adapter| adapter.port.is_some()) else {
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.name.as_str()).collect();
        return (!names.is_empty()).then(|| format!("no port of {} is up", names.join(", ")));
    };
    let cause = match lockable {
        _ if !has_device_files => "its device file cannot be opened".into(),
        Some(bytes @ ..=TOO_LITTLE) => {
            format!("{library} cannot use it, and `ulimit -l` allows only {} KiB", bytes >> 10)
        }
        _ => format!("{library} has no working support for it"),
    };
    Some(format!("{} is up, but {cause}", up.name))
}

/// Whether a write could come in through one of `adapters` and a later one through another.
pub fn are_several(adapters: &[Adapter]) -> bool {
    adapters.iter().filter(|adapter| adapter.port.is_some()).count() > 1
}

/// Whether the network `interface` probably leads to no other host: it is only software, as a container's bridge is, and
/// does not have the default route.
pub fn is_inward(interface: &str) -> bool {
    let is_default = |route: &str| route.split_whitespace().take(2).eq([interface, "00000000"]);
    Path::new("/sys/devices/virtual/net").join(interface).exists()
        && !text("/proc/net/route".into()).lines().any(is_default)
}

/// Whether this process may open some adapter, which one in a container often may not.
pub fn has_device_files() -> bool {
    let is_adapter =
        |file: &PathBuf| ["uverbs", "cxi", "hfi1"].iter().any(|kind| last_part(file).starts_with(kind));
    let is_open = |file: PathBuf| rustix::fs::access(file, rustix::fs::Access::WRITE_OK).is_ok();
    entries("/dev/infiniband".into()).chain(entries("/dev".into())).filter(is_adapter).any(is_open)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    const HDR: [&str; 3] = ["4: ACTIVE", "200 Gb/sec (4X HDR)", "InfiniBand"];
    const ROCE: [&str; 3] = ["4: ACTIVE", "25 Gb/sec (1X EDR)", "Ethernet"];
    const DOWN: [&str; 3] = ["1: DOWN", "10 Gb/sec (4X SDR)", "InfiniBand"];
    const EFA: [&str; 3] = ["4: ACTIVE", "100 Gb/sec (4X EDR)", "Unknown"];

    const TWO_SOCKETS: &[&str] = &["10 21", "21 10"];
    const TWO_SOCKETS_OF_TWO: &[&str] = &["10 12 32 32", "12 10 32 32", "32 32 10 12", "32 32 12 10"];
    const ONE_SOCKET_OF_FOUR: &[&str] = &["10 12 12 12", "12 10 12 12", "12 12 10 12", "12 12 12 10"];

    /// The `/sys` of a host with four processors in each NUMA node.
    struct Host(tempfile::TempDir);

    impl Host {
        fn new(distances: &[&str], driver: &str, adapters: &[(&str, i32, [&str; 3])]) -> Host {
            let sys = tempfile::tempdir().unwrap();
            let write = |file: String, text: &str| {
                fs::create_dir_all(sys.path().join(&file).parent().unwrap()).unwrap();
                fs::write(sys.path().join(file), format!("{text}\n")).unwrap();
            };
            for (node, row) in distances.iter().enumerate() {
                let folder = format!("devices/system/node/node{node}");
                write(format!("{folder}/distance"), row);
                write(format!("{folder}/cpulist"), &format!("{}-{}", 4 * node, 4 * node + 3));
                (4 * node..4 * node + 4).for_each(|cpu| write(format!("{folder}/cpu{cpu}/online"), "1"));
            }
            for (name, node, port) in adapters {
                let class = if name.starts_with("cxi") { "cxi" } else { "infiniband" };
                let folder = format!("class/{class}/{name}");
                write(format!("{folder}/device/numa_node"), &node.to_string());
                symlink(format!("../drivers/{driver}"), sys.path().join(&folder).join("device/driver"))
                    .unwrap();
                for (file, text) in
                    ["state", "rate", "link_layer"].iter().zip(port).filter(|_| class != "cxi")
                {
                    write(format!("{folder}/ports/1/{file}"), text);
                }
            }
            Host(sys)
        }

        fn adapters(&self) -> Vec<Adapter> {
            list(self.0.path(), |_| true)
        }

        /// The last character of the name of each PE's adapter, for PEs that are bound to these processors, or not at all.
        fn choices(&self, cpus: impl IntoIterator<Item = Option<usize>>) -> String {
            let choice = |(cpu, pe): (Option<usize>, u32)| {
                let adapters = list(self.0.path(), |other| cpu.is_none_or(|cpu| cpu == other));
                adapters[nearest(&adapters.iter().collect::<Vec<_>>(), pe)?].name.chars().last()
            };
            cpus.into_iter().zip(0..).filter_map(choice).collect()
        }
    }

    #[test]
    fn a_pe_takes_the_adapter_of_its_own_node() {
        let cxi = [("cxi0", 3, HDR), ("cxi1", 1, HDR), ("cxi2", 0, HDR), ("cxi3", 2, HDR)];
        let host = Host::new(ONE_SOCKET_OF_FOUR, "cxi_core", &cxi);
        assert_eq!(host.choices([0, 1, 4, 8, 15].map(Some)), "22130");
        assert_eq!(host.choices([None; 4]), "0123");
    }

    #[test]
    fn a_node_without_an_adapter_takes_that_of_its_socket() {
        let host = Host::new(TWO_SOCKETS_OF_TWO, "mlx5_core", &[("mlx5_0", 1, HDR), ("mlx5_1", 3, HDR)]);
        assert_eq!(host.choices([0, 4, 8, 12].map(Some)), "0011");
    }

    #[test]
    fn pes_that_tie_take_turns_however_they_are_mapped() {
        let efa = [("efa_0", 0, EFA), ("efa_1", 0, EFA), ("efa_2", 1, EFA), ("efa_3", 1, EFA)];
        let host = Host::new(TWO_SOCKETS, "efa", &efa);
        assert_eq!(host.choices((0..8).map(Some)), "01103223");
        assert_eq!(host.choices([0, 4, 1, 5].map(Some)), "0312");
        let virtual_machine = Host::new(&["10"], "efa", &[("efa_0", -1, EFA), ("efa_1", -1, EFA)]);
        assert_eq!(virtual_machine.choices([0, 1].map(Some)), "01");
    }

    #[test]
    fn a_near_adapter_that_is_down_or_slow_is_passed_over() {
        let mlx5 = [("mlx5_0", 0, ROCE), ("mlx5_1", 0, DOWN), ("mlx5_2", 1, HDR)];
        let host = Host::new(TWO_SOCKETS, "mlx5_core", &mlx5);
        assert_eq!(host.choices([0, 1, 4].map(Some)), "222");
        let lines: Vec<_> = host.adapters().iter().map(Adapter::to_string).collect();
        assert_eq!(lines[1], "mlx5_1: down, driver mlx5_core, NUMA node 0");
        assert_eq!(lines[2], "mlx5_2: up, InfiniBand, 200 Gb/s, driver mlx5_core, NUMA node 1");
    }

    #[test]
    fn an_unused_adapter_is_explained() {
        let with =
            |port| Host::new(&["10"], "mlx5_core", &[("mlx5_0", 0, DOWN), ("mlx5_1", 0, port)]).adapters();
        assert_eq!(why_unused(&[], "UCX", Some(0), false), None);
        for (port, lockable, has_device_files, expected) in [
            (DOWN, None, true, "no port of mlx5_0, mlx5_1 is up"),
            (HDR, None, false, "mlx5_1 is up, but its device file cannot be opened"),
            (
                HDR,
                Some(65536),
                true,
                "mlx5_1 is up, but UCX cannot use it, and `ulimit -l` allows only 64 KiB",
            ),
            (HDR, None, true, "mlx5_1 is up, but UCX has no working support for it"),
        ] {
            assert_eq!(why_unused(&with(port), "UCX", lockable, has_device_files).unwrap(), expected);
        }
    }
}
