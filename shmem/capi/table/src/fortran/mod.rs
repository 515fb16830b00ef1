//! The Fortran interface, from the table's `fortran` lines.
//!
//! | Module | Job |
//! |---|---|
//! | `arguments` | what each of C's parameters and results is in Fortran |
//! | `exports` | writes the exported Rust functions |
//! | `files` | completes `shmem.fh` and the module's source, `shmem.f90` |

mod arguments;
mod exports;
mod files;

use std::collections::HashMap;

pub use exports::source;
pub use files::{header, module};

use crate::{Chapter, Function, Type, parse};

/// Ends the name of an export that only the module calls.
const FOR_MODULE: &str = "_f08";

/// One Fortran routine.
struct Routine {
    name: String,
    /// The pattern of the C family whose expression it runs. One that is written by hand has none.
    pattern: Option<&'static str>,
    element: Option<Element>,
    /// What the table says that it `gives` in place of C's `int`.
    gives: Option<&'static str>,
    /// What programs call it, if it is only in the module. The routines of one generic share that.
    module_name: Option<String>,
}

/// An element type.
#[derive(Clone, Copy)]
struct Element {
    /// As it is spelled in a routine's name.
    word: &'static str,
    c: Type,
    fortran: &'static str,
}

/// The exports' names, in lower case and with no underscore added.
pub fn names() -> Vec<String> {
    let chapters = parse::chapters();
    let names = |routine: Routine| {
        let external = routine.module_name.is_none().then(|| routine.name.clone());
        let has_twin = routine.has_export_for_module(chapters.iter().find_map(|it| routine.origin(it)));
        external.into_iter().chain(has_twin.then(|| routine.name + FOR_MODULE))
    };
    routines().into_iter().flat_map(names).collect()
}

/// The functions that a program with `shmem.fh` may call, each with the type of its result.
pub fn functions() -> Vec<(String, &'static str)> {
    let chapters = parse::chapters();
    let typed = |routine: Routine| {
        let result = routine.result(&chapters.iter().find_map(|it| routine.origin(it))?)?;
        routine.module_name.is_none().then_some((routine.name, result))
    };
    routines().into_iter().filter_map(typed).collect()
}

impl Routine {
    /// The C function whose expression it runs, if `chapter` has that.
    fn origin<'a>(&self, chapter: &'a Chapter) -> Option<Function<'a>> {
        // Where two families share a pattern, the later is the older form, which is the one that Fortran has.
        let family =
            chapter.families.iter().rfind(|it| Some(&*it.pattern.replace("{ctx}", "")) == self.pattern)?;
        Some(Function { family, element: self.element.map(|element| element.c), with_ctx: false })
    }

    /// The module passes an array by descriptor, so a routine that takes one cannot use the export of `shmem.fh`.
    fn has_export_for_module(&self, origin: Option<Function>) -> bool {
        let takes_array = |it| self.arguments(&it, true).iter().any(arguments::Argument::has_descriptor);
        self.module_name.is_some() || origin.is_some_and(takes_array)
    }
}

fn routines() -> Vec<Routine> {
    let types = parse::types();
    let (mut sets, mut routines) = (HashMap::<_, Vec<Element>>::new(), Vec::new());
    for line in parse::TABLE.lines().filter_map(|line| line.strip_prefix("fortran ")) {
        read(line, &types, &mut sets, &mut routines)
            .unwrap_or_else(|| panic!("api.table: cannot make sense of: fortran {line}"));
    }
    routines
}

fn read(
    line: &'static str,
    types: &[Type],
    sets: &mut HashMap<&str, Vec<Element>>,
    routines: &mut Vec<Routine>,
) -> Option<()> {
    let clause = |line: &'static str, word| line.split_once(word).map_or((line, None), |(a, b)| (a, Some(b)));
    let (line, gives) = clause(line, " gives ");
    let (line, set) = clause(line, " for ");
    let (line, is_new) = line.strip_prefix("module ").map_or((line, false), |rest| (rest, true));
    let (name, pattern) = match line.split(' ').collect::<Vec<_>>()[..] {
        ["type", word, c, fortran] => {
            let c = *types.iter().find(|it| it.name == c)?;
            sets.insert(word, vec![Element { word, c, fortran }]);
            return Some(());
        }
        ["set", name, ref members @ ..] => {
            let members: Vec<_> = members.iter().map(|it| sets.get(it).cloned()).collect::<Option<_>>()?;
            sets.insert(name.strip_suffix(':')?, members.concat());
            return Some(());
        }
        [name, "by", "hand"] => (name, None),
        [name, "=", pattern] => (name, Some(pattern)),
        [name] => (name, Some(name)),
        _ => return None,
    };
    let elements = match set {
        Some(set) => sets.get(set)?.iter().copied().map(Some).collect(),
        None => vec![None],
    };
    routines.extend(elements.into_iter().map(|element| Routine {
        name: name.replace("{}", element.map_or("", |it| it.word)),
        module_name: is_new.then(|| name.replace("{}_", "")),
        pattern,
        element,
        gives,
    }));
    Some(())
}
