//! Puts what a PE is doing, or how it ended, into words.

use modex::status::{Phase, Slot, Watch};
use rustix::process::WaitStatus;
use symbols::{LoadedFiles, Symbols};

use crate::protocol::{Ending, Up};
use crate::sys::signals;

/// What a live PE is doing. `pid` is its program, if that has connected.
pub fn state(slot: &Slot, pid: Option<i32>, is_stopped: bool, symbols: &mut Symbols) -> String {
    let motion = if is_stopped { "stopped" } else { "running" };
    let wait = match (slot.phase(), slot.call()) {
        (Phase::NotStarted, _) => return format!("{motion}, has not called shmem_init"),
        (Phase::Finalized, _) => return format!("{motion}, after shmem_finalize"),
        (Phase::FinalizedAtExit, _) => return format!("{motion}, in exit"),
        (Phase::Initializing, _) => "shmem_init".into(),
        (Phase::Finalizing, _) => "shmem_finalize".into(),
        (Phase::Running, Some(call)) if slot.is_waiting() => wait(call, slot, pid, symbols),
        (Phase::Running, Some(call)) => return format!("{motion}, last blocking call {call}"),
        (Phase::Running, None) => return motion.into(),
    };
    if is_stopped { format!("stopped in {wait}") } else { wait }
}

/// A wait in `call`, with all that the slot and the program's symbols say about it.
fn wait(call: String, slot: &Slot, pid: Option<i32>, symbols: &mut Symbols) -> String {
    let (mut text, mut names) = (call, Vec::new());
    text.extend(slot.awaited().map(|pe| format!(", waiting for PE {pe}")));
    text.extend(slot.awaited_handlers().map(|pe| format!(", waiting for PE {pe} to handle its mail")));
    let files = pid.map(LoadedFiles::of);
    if let Some(Watch { address, comparison, wanted, holds }) = slot.watched() {
        if !comparison.is_empty() {
            text += &format!(", waiting for {comparison} {wanted}, holds {holds}");
        }
        let variable = files.as_ref().and_then(|files| symbols.variable(&files.locate(address as u64)?));
        names.extend(variable.map(|name| format!("variable {name}")));
    }
    let caller = files.and_then(|files| {
        let mut places = slot.callers().into_iter().map_while(|address| files.locate(address));
        let place = places.find(|place| !symbols.is_library(place))?;
        symbols.caller(&place)
    });
    names.extend(caller.map(|name| format!("called from {name}")));
    if names.is_empty() { text } else { format!("{text} ({})", names.join(", ")) }
}

/// How many processes the kernel has killed for want of memory since it booted.
pub fn oom_kills() -> Option<i64> {
    procfs::vmstat().ok()?.remove("oom_kill")
}

/// How a process ended, as in "was killed by SIGSEGV", and the exit status that a shell would give it.
pub fn fate(status: WaitStatus) -> (String, u8) {
    let code = status.exit_status().unwrap_or(0);
    match status.terminating_signal() {
        Some(signal) => {
            let core = if libc::WCOREDUMP(status.as_raw()) { " (core dumped)" } else { "" };
            (format!("was killed by {}{core}", signals::name(signal)), 128 + signal as u8)
        }
        // This is how a shell passes on its child's death.
        None if (129..160).contains(&code) => {
            (format!("exited with status {code} (128 + {})", signals::name(code - 128)), code as u8)
        }
        None => (format!("exited with status {code}"), code as u8),
    }
}

/// The failure of the PE called `who`, unless it ended well. There is no `status` if the PE's program has gone
/// while the wrapper that started it lives on. `oom_kills_before` is [`oom_kills`] at the start of the job.
pub fn failure(
    who: &str,
    slot: &Slot,
    status: Option<WaitStatus>,
    oom_kills_before: Option<i64>,
) -> Option<Up> {
    let (mut how, code) = status.map_or(("ended".into(), 0), fate);
    if code == 0 && !slot.is_active() {
        return None;
    }
    let was_killed = code > 128;
    if i32::from(code) == 128 + libc::SIGKILL && oom_kills_before.is_some() && oom_kills() > oom_kills_before
    {
        how += " when the host or the job ran out of memory";
    }
    let call = slot.call().map(|call| match (slot.is_waiting(), slot.awaited()) {
        (true, Some(pe)) => format!("; it was waiting in {call} for PE {pe}"),
        (true, None) => format!("; it was waiting in {call}"),
        (false, _) => format!("; its last blocking call was {call}"),
    });
    let place = match slot.phase() {
        Phase::NotStarted | Phase::FinalizedAtExit => String::new(),
        Phase::Initializing => " during shmem_init".into(),
        Phase::Running if was_killed => call.unwrap_or_default(),
        Phase::Running => {
            let hint =
                if status.is_some() && code == 0 { " (by _exit, or from a signal handler)" } else { "" };
            format!(" without calling shmem_finalize{hint}{}", call.unwrap_or_default())
        }
        Phase::Finalizing => " during shmem_finalize".into(),
        Phase::Finalized => " after shmem_finalize".into(),
    };
    let ending = if was_killed { Ending::Now } else { Ending::Soon };
    let ending = (!matches!(slot.phase(), Phase::Finalized | Phase::FinalizedAtExit)).then_some(ending);
    Some(Up::Failed { status: code, report: format!("{who} {how}{place}"), ending })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_names_the_pe_that_it_is_for() {
        let state = |is_stopped| state(modex::status::slot(), None, is_stopped, &mut Symbols::default());
        modex::status::set_phase(Phase::Running);
        modex::status::blocked(c"shmem_long_g", None);
        modex::status::awaits(Some(0));
        assert_eq!(state(false), "shmem_long_g, waiting for PE 0");
        assert_eq!(state(true), "stopped in shmem_long_g, waiting for PE 0");
        modex::status::blocked(c"shmem_quiet", None);
        assert_eq!(state(false), "shmem_quiet");
    }
}
