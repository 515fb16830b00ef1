//! What tools do at finalize: bringing their records to PE 0, writing files, and changing the job's status.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::Access;
use scoll::kernel::Max;
use scoll::{Kernel, Kind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Call, Error, ending};
use crate::state::Runtime;

/// Gives PE 0 every PE's `record`, in order. A collective of all PEs.
///
/// They travel through the runtime segment, in as many rounds as that takes: the heap may be full, and a folder may not
/// be shared between hosts.
pub fn gather<T: Serialize + DeserializeOwned>(
    runtime: &Runtime,
    call: Call,
    record: &T,
    mut take: impl FnMut(T),
) {
    const HEADER: usize = size_of::<usize>();
    let (ops, world, space) = (runtime.team_ops(call), &runtime.world, runtime.slots.report_space());
    let text = serde_json::to_vec(record).expect("numbers and strings can be written");
    let mut parts = text.chunks(space.len - HEADER);
    let rounds =
        world.reduce_value(runtime, call, Kind::Reduce, parts.len() as u64, Kernel::of::<Max, u64>());
    let mut texts = vec![Vec::new(); if runtime.pe() == 0 { world.members().size() as usize } else { 0 }];
    for round in 1..=rounds {
        let part = parts.next().unwrap_or_default();
        let framed = [&part.len().to_ne_bytes()[..], part].concat();
        // SAFETY: the part fits the space, which is this PE's to write.
        unsafe { (space.start as *mut u8).copy_from_nonoverlapping(framed.as_ptr(), framed.len()) };
        world.sync(runtime, call, Kind::Sync);
        for (pe, text) in (0..).zip(&mut texts) {
            // SAFETY: the range lies within the symmetric space, and `text` has room for it.
            unsafe {
                let (start, len) =
                    (text.len(), ops.read(space.start as *const usize, pe).min(space.len - HEADER));
                text.resize(start + len, 0);
                if len > 0 {
                    ops.read_bytes(text[start..].as_mut_ptr(), (space.start + HEADER) as *const u8, len, pe);
                }
            }
            if round == rounds {
                let record = serde_json::from_slice(&std::mem::take(text));
                take(
                    record.unwrap_or_else(|cause| {
                        call.fail(format_args!("PE {pe}'s record is damaged: {cause}"))
                    }),
                );
            }
        }
        world.sync(runtime, call, Kind::Sync);
    }
}

/// Where a tool writes its files, on the host of PE 0.
pub struct Folder {
    pub path: PathBuf,
    /// What the files are, as in `a profile`.
    contents: &'static str,
}

impl Folder {
    /// PE 0 makes the folder now, so that a bad one does not waste a whole run.
    pub fn prepare(path: &Path, contents: &'static str, pe: u32) -> Result<Self, Error> {
        let prepare = || {
            let path = std::path::absolute(path)?;
            if pe == 0 {
                fs::create_dir_all(&path)?;
                rustix::fs::access(&path, Access::WRITE_OK | Access::EXEC_OK)?;
            }
            io::Result::Ok(Self { path, contents })
        };
        prepare().map_err(|cause| Error(format!("cannot write {contents} to {}: {cause}", path.display())))
    }

    /// Writes a file, and says whether it could. A full disk costs the file and the exit status, but not the program's
    /// results.
    pub fn write(&self, call: Call, name: &str, text: &str) -> bool {
        // An earlier file stays whole until the new one is.
        let partial = self.path.join(format!(".{name}.{}", std::process::id()));
        let written = fs::write(&partial, text).and_then(|()| fs::rename(&partial, self.path.join(name)));
        if let Err(cause) = &written {
            let _ = fs::remove_file(&partial);
            call.report(format_args!("cannot write {} to {}: {cause}", self.contents, self.path.display()));
            ending::fail_at_exit();
        }
        written.is_ok()
    }
}

/// A time for people to read.
pub fn time(nanoseconds: u64) -> String {
    if nanoseconds == 0 {
        "-".into()
    } else {
        format!("{:.1?}", std::time::Duration::from_nanos(nanoseconds))
    }
}
