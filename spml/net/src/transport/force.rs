//! `SHMEM_OFI_FORCE`: takes the paths that only some hardware needs, so that they can be tested anywhere.

use crate::types::{Error, Result};

/// A greeting, with the longest endpoint name, must fit in one message.
const LEAST_MAX_MSG_SIZE: usize = 512;

#[derive(Clone, Copy, Default)]
pub struct Force {
    pub hardware: bool,
    pub mr_local: bool,
    pub mr_endpoint: bool,
    pub max_msg_size: Option<usize>,
}

impl Force {
    pub fn parse(list: &str) -> Result<Force> {
        let mut force = Force::default();
        for word in list.split(',').filter(|word| !word.is_empty()) {
            let size = word.strip_prefix("max_msg_size=").and_then(|size| size.parse().ok());
            match (word, size) {
                ("hardware", _) => force.hardware = true,
                ("mr_local", _) => force.mr_local = true,
                ("mr_endpoint", _) => force.mr_endpoint = true,
                (_, Some(LEAST_MAX_MSG_SIZE..)) => force.max_msg_size = size,
                _ => {
                    return Err(Error(format!(
                        "SHMEM_OFI_FORCE: {word:?} is not one of hardware, mr_local, mr_endpoint and \
                         max_msg_size=BYTES ({LEAST_MAX_MSG_SIZE} or more)"
                    )));
                }
            }
        }
        Ok(force)
    }
}
