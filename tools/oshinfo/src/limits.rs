//! The limits that matter to a job, with advice where one is too low.

use rustix::process::{Resource, getrlimit};
use settings::size;

/// Room for what a PE pins besides its heap: the library's segment, the statics, and the adapter's queues.
const OTHER_PINNED: usize = 128 << 20;
/// Over TCP a PE has two sockets for each host that it talks to, and the agent has several descriptors for each PE.
const ENOUGH_FILES: usize = 1024;

/// No limit is `usize::MAX`.
#[derive(Clone, Copy)]
pub struct Limits {
    symmetric: sshmem::Limits,
    locked: usize,
    open_files: usize,
    cpus: usize,
}

impl Limits {
    pub fn here() -> Limits {
        let limit = |resource| getrlimit(resource).current.map_or(usize::MAX, |limit| limit as usize);
        Limits {
            symmetric: sshmem::Limits::here(),
            locked: limit(Resource::Memlock),
            open_files: limit(Resource::Nofile),
            cpus: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

/// A line for each limit. `pinned` is the size of a PE's heap, if the network would pin it.
pub fn describe(limits: Limits, pinned: Option<usize>) -> Vec<String> {
    let Limits { symmetric: sshmem::Limits { memory, address_space, file_size }, locked, open_files, cpus } =
        limits;
    let bytes =
        |limit| if limit == usize::MAX { "unlimited".into() } else { size::display(limit).to_string() };
    let line = |name: &str, value: String, advice: Option<String>| match advice {
        Some(advice) => format!("{name}: {value}, which is low: {advice}"),
        None => format!("{name}: {value}"),
    };
    let for_memory = pinned.filter(|heap| heap.saturating_mul(cpus) > memory).map(|heap| {
        format!(
            "{cpus} pinned heaps of {} do not fit; lower SHMEM_SYMMETRIC_SIZE, or run fewer PEs",
            bytes(heap)
        )
    });
    let for_locked = pinned.filter(|heap| locked < heap.saturating_add(OTHER_PINNED)).map(|heap| {
        format!(
            "RDMA pins each PE's heap of {}; make it unlimited, and under Slurm set PropagateResourceLimitsExcept=MEMLOCK",
            bytes(heap)
        )
    });
    let for_files = (open_files < ENOUGH_FILES)
        .then(|| format!("over TCP each PE needs two for each host; raise it to {ENOUGH_FILES} or more"));
    let for_heaps = |limit| {
        (limit < memory).then(|| "all the heaps of a host must fit in it together; make it unlimited".into())
    };
    vec![
        line("memory", bytes(memory), for_memory),
        line("locked memory (ulimit -l)", bytes(locked), for_locked),
        line("open files (ulimit -n)", open_files.to_string(), for_files),
        line("address space (ulimit -v)", bytes(address_space), for_heaps(address_space)),
        line("file size (ulimit -f)", bytes(file_size), for_heaps(file_size)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_given_only_where_a_limit_is_in_the_way() {
        let symmetric = sshmem::Limits { memory: 64 << 30, address_space: usize::MAX, file_size: usize::MAX };
        let usual = Limits { symmetric, locked: 8 << 20, open_files: 1024, cpus: 64 };
        let low = |limits, pinned| -> Vec<usize> {
            let lines = describe(limits, pinned);
            (0..lines.len()).filter(|&index| lines[index].contains("which is low")).collect()
        };
        assert!(low(usual, None).is_empty());
        assert_eq!(low(usual, Some(512 << 20)), [1]);
        assert_eq!(low(Limits { locked: usize::MAX, ..usual }, Some(2 << 30)), [0]);
        let symmetric = sshmem::Limits { address_space: 4 << 30, file_size: 1 << 30, ..symmetric };
        assert_eq!(low(Limits { symmetric, open_files: 256, ..usual }, None), [2, 3, 4]);
    }
}
