//! Noticing variables that were probably meant to be settings.
//!
//! Sites and other implementations have hundreds of `SHMEM_` variables, so only a name close to one of ours is suspect.

use crate::table::TABLE;

/// The setting that a variable called `name` was probably meant to be, unless it is one.
pub fn meant_by(name: &str) -> Option<&'static str> {
    let ours = || TABLE.iter().flat_map(|setting| setting.names).copied();
    if ours().any(|known| known == name) {
        return None;
    }
    let name = name.to_ascii_uppercase();
    let (prefix, rest) = name.split_once('_')?;
    let distance = |known: &str| {
        let theirs = known.strip_prefix(prefix)?.strip_prefix('_')?;
        let slips = strsim::damerau_levenshtein(rest, theirs);
        let is_shortened =
            rest.contains('_') && rest.split('_').all(|word| theirs.split('_').any(|it| it == word));
        (slips <= (theirs.len() / 5).max(1) || is_shortened).then_some(slips)
    };
    ours().filter_map(|known| Some((distance(known)?, known))).min().map(|(_, known)| known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_noticed() {
        for (name, meant) in [
            ("SHMEM_SYMETRIC_SIZE", "SHMEM_SYMMETRIC_SIZE"),
            ("SHMEM_SYMMETRICSIZE", "SHMEM_SYMMETRIC_SIZE"),
            ("SHMEM_HEAP_SIZE", "SHMEM_SYMMETRIC_HEAP_SIZE"),
            ("SMA_SYMMETRIC_SZIE", "SMA_SYMMETRIC_SIZE"),
            ("SHMEM_CHECKS", "SHMEM_CHECK"),
            ("shmem_debug", "SHMEM_DEBUG"),
        ] {
            assert_eq!(meant_by(name), Some(meant));
        }
    }

    #[test]
    fn the_variables_of_sites_and_other_implementations_are_not() {
        let others = "HOME ROOT DIR PATH INC LIB CC MPI SYMMETRIC_SIZE SYMMETRIC_HEAP_USE_HUGE_PAGES \
            SYMMETRIC_HEAP_PAGE_SIZE SYMMETRIC_PARTITION1 BOUNCE_SIZE BARRIER_ALGORITHM TEAMS_MAX OFI_DOMAIN OFI_FABRIC \
            OFI_USE_PROVIDER OFI_STX_MAX OFI_PROVIDER_DISPLAY VERSION_DISPLAY ENV_DISPLAY DEBUG_LEVEL LOGGING";
        for name in others.split_whitespace() {
            assert_eq!(meant_by(&format!("SHMEM_{name}")), None);
        }
        assert_eq!(["NVSHMEM_DEBUG", "SHMEM_", "SHMEM", "PATH"].map(meant_by), [None; 4]);
    }
}
