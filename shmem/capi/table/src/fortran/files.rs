//! Completes `shmem.fh` and the module's source, `shmem.f90`.

use super::{FOR_MODULE, Routine, routines};
use crate::{Constant, Function, parse};

/// Parts of the names of the constants that OpenSHMEM 1.4 gives to Fortran.
const CONSTANTS: [&str; 6] = ["_VERSION", "_NAME_LEN", "_VENDOR_", "_CMP_", "_SYNC_", "_WRKDATA_"];

/// The text of `shmem.fh`.
pub fn header() -> String {
    let declare = |(name, value): (_, String)| {
        let kind = if value.starts_with('\'') { "character(len=*)" } else { "integer" };
        format!("      {kind} {name}\n      parameter ({name} = {value})\n")
    };
    include_str!("shmem.fh").replace("@CONSTANTS@\n", &constants(&[]).map(declare).collect::<String>())
}

/// The text of `shmem.f90`.
pub fn module() -> String {
    let declare = |(name, value): (_, String)| {
        let kind = match value.as_bytes()[0] {
            b'\'' => "character(len=*)",
            b's' => "type(shmem_team_t)",
            _ => "integer(c_int)",
        };
        format!("  {kind}, parameter, public :: {name} = {value}\n")
    };
    let added = ["SHMEM_SIGNAL_", "SHMEM_TEAM_INVALID", "SHMEM_TEAM_WORLD", "SHMEM_TEAM_SHARED"];

    let (chapters, routines) = (parse::chapters(), routines());
    // `shmem_wait_until` has become a generic, which also does the work of the routine of that name.
    let is_replaced = |old: &Routine| {
        old.module_name.is_none() && routines.iter().any(|new| new.module_name.as_ref() == Some(&old.name))
    };
    let declared: Vec<_> = (routines.iter().filter(|routine| !is_replaced(routine)))
        .filter_map(|routine| Some((routine, chapters.iter().find_map(|it| routine.origin(it))?)))
        .collect();
    let interfaces =
        declared.chunk_by(|(a, _), (b, _)| a.module_name.is_some() && a.module_name == b.module_name);
    include_str!("shmem.f90")
        .replace("@CONSTANTS@\n", &constants(&added).map(declare).collect::<String>())
        .replace("@INTERFACES@\n", &interfaces.map(interface).collect::<String>())
}

/// The names and values of [`CONSTANTS`], and of those whose names have an `added` part.
fn constants(added: &[&str]) -> impl Iterator<Item = (&'static str, String)> {
    parse::constants().into_iter().filter_map(move |Constant { name, value, .. }| {
        let value = match value.split_once("shmem_team_t") {
            Some((_, handle)) => format!("shmem_team_t({})", handle.replace(|c: char| !c.is_numeric(), "")),
            // These count default integers, which are half as long as C's words and may start halfway through one.
            None if name == "SHMEM_SYNC_SIZE" => format!("2 * {value} + 2"),
            None => value.trim_end_matches('L').replace('"', "'"),
        };
        let is_wanted =
            !name.starts_with('_') && CONSTANTS.iter().chain(added).any(|part| name.contains(part));
        is_wanted.then_some((name, value))
    })
}

/// The interface block for `routines`, which programs call by one name.
fn interface(routines: &[(&Routine, Function)]) -> String {
    let public = routines[0].0.module_name.as_ref().unwrap_or(&routines[0].0.name);
    let bodies: Vec<_> = routines.iter().map(|(routine, origin)| body(routine, origin, public)).collect();
    let generic = if bodies[0].0 == *public { String::new() } else { format!(" {public}") };
    let bodies: String = bodies.into_iter().map(|(_, text)| text).collect();
    format!("\n  public :: {public}\n  interface{generic}\n{bodies}  end interface\n")
}

/// The name and the text of an interface body. It has the `public` name where it can, since compilers then say which
/// argument of a call is wrong.
fn body(routine: &Routine, origin: &Function, public: &str) -> (String, String) {
    let (arguments, result) = (routine.arguments(origin, true), routine.result(origin));
    let mut declarations: Vec<_> =
        arguments.into_iter().filter_map(|argument| Some((argument.types?.0, argument.name))).collect();
    let list = declarations.iter().map(|&(_, name)| name).collect::<Vec<_>>().join(", ");
    declarations.extend(result.map(|kind| (kind.into(), "answer")));

    let export = routine.name.clone() + FOR_MODULE;
    let c_lacks = |kind: &str| ["logical", "real(real128)"].iter().any(|it| kind.starts_with(it));
    let (name, binding) = if !routine.has_export_for_module(Some(*origin)) {
        (routine.name.clone(), String::new())
    } else if declarations.iter().any(|(kind, _)| c_lacks(kind)) {
        (export, String::new())
    } else {
        let binding = format!(" &\n        bind(c, name='{export}_')");
        (if routine.name == public { public.into() } else { export }, binding)
    };
    let (keyword, result) =
        if result.is_some() { ("function", " result(answer)") } else { ("subroutine", "") };
    let declarations: String =
        declarations.iter().map(|(kind, name)| format!("      {kind} :: {name}\n")).collect();
    let text = format!(
        "    {keyword} {name}({list}){result}{binding}\n      import\n{declarations}    end {keyword}\n"
    );
    (name, text)
}
