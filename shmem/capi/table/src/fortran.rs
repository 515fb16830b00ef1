//! The Fortran interface: reads the table's `fortran` lines, and writes the exports and `shmem.fh`.

use std::collections::HashMap;

use crate::{Chapter, Constant, Function, Param, Type, exports, parse};

/// One Fortran routine.
struct Routine {
    name: String,
    /// The pattern of the C family whose expression it runs, and its element. One that is written by hand has none.
    origin: Option<(&'static str, Option<Type>)>,
}

/// The routines' names, in lower case and with no underscore added.
pub fn names() -> Vec<String> {
    routines().into_iter().map(|routine| routine.name).collect()
}

fn routines() -> Vec<Routine> {
    let types = parse::types();
    let member = |text: &'static str| {
        let (fortran, c) = text.split_once('=').unwrap_or((text, text));
        (fortran, *types.iter().find(|t| t.name == c).unwrap_or_else(|| panic!("api.table: no type {c}")))
    };
    let (mut sets, mut routines) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for line in parse::TABLE.lines().filter_map(|line| line.strip_prefix("fortran ")) {
        let (line, set) = line.split_once(" for ").map_or((line, None), |(line, set)| (line, Some(set)));
        let (name, pattern) = match line.split(' ').collect::<Vec<_>>()[..] {
            ["set", name, ref members @ ..] => {
                let members =
                    members.iter().flat_map(|&it| sets.get(it).cloned().unwrap_or_else(|| vec![member(it)]));
                sets.insert(name.trim_end_matches(':'), members.collect());
                continue;
            }
            [name, "by", "hand"] => (name, None),
            [name, "=", pattern] => (name, Some(pattern)),
            [name] => (name, Some(name)),
            _ => panic!("api.table: cannot make sense of: fortran {line}"),
        };
        let members = set.map(|set| sets.get(set).cloned().unwrap_or_else(|| vec![member(set)]));
        let members =
            members.map_or(vec![("", None)], |it| it.iter().map(|&(word, t)| (word, Some(t))).collect());
        routines.extend(members.into_iter().map(|(word, element)| Routine {
            name: name.replace("{}", word),
            origin: pattern.map(|pattern| (pattern, element)),
        }));
    }
    routines
}

/// The source of the routines that come from the families of `chapter`.
pub fn source(chapter: &Chapter) -> String {
    let source = |Routine { name, origin }| {
        let (pattern, element) = origin?;
        // Where two families share a pattern, the later is the older form, which is the one that Fortran has.
        let family =
            chapter.families.iter().rfind(|family| family.pattern.replace("{ctx}", "") == pattern)?;
        Some(export(&name, &Function { family, element, with_ctx: false }))
    };
    routines().into_iter().filter_map(source).collect()
}

fn export(name: &str, function: &Function) -> String {
    let element = function.element.map_or("()", |t| t.rust);
    let (mut params, mut conversions) = (String::new(), String::new());
    for Param { c, name } in function.params() {
        let (rust, value) = match c {
            _ if name == "pSync" => ("*mut i32".into(), "crate::fortran::psync(pSync)".into()),
            _ if name == "lock" => ("*mut i32".into(), name.into()),
            _ if c.ends_with('*') => (exports::rust(c, element), name.into()),
            "size_t " => ("&i32".into(), format!("crate::fortran::count(call, \"{name}\", *{name})")),
            "ptrdiff_t " => ("&i32".into(), format!("*{name} as isize")),
            _ => (format!("&{}", exports::rust(c, element)), format!("*{name}")),
        };
        params += &format!("{name}: {rust}, ");
        conversions += &format!("let {name} = {value}; ");
    }
    format!(
        "#[unsafe(no_mangle)]\n#[allow(unused_variables, non_snake_case, clippy::all)]\n\
         unsafe extern \"C\" fn {name}_({params}) -> {} {{\n    \
             let call = shmem_runtime::Call(c\"{name}\"); {conversions}{}\n\
         }}\n",
        exports::rust(function.family.returns, element),
        exports::body(function),
    )
}

/// The text of `shmem.fh`, which reads the same as fixed-form and as free-form source.
pub fn header() -> String {
    const WANTED: [&str; 6] = ["_VERSION", "_NAME_LEN", "_VENDOR_", "_CMP_", "_SYNC_", "_WRKDATA_"];
    let declare = |Constant { name, value, .. }| {
        let (kind, value) = match value {
            // These count default integers, which are half as long as C's words and may start halfway through one.
            _ if name == "SHMEM_SYNC_SIZE" => ("integer", format!("2 * {value} + 2")),
            _ if value.starts_with('"') => ("character*(*)", value.replace('"', "'")),
            _ => ("integer", value.trim_end_matches('L').into()),
        };
        let is_wanted = !name.starts_with('_') && WANTED.iter().any(|part| name.contains(part));
        is_wanted.then(|| format!("      {kind} {name}\n      parameter ({name} = {value})\n"))
    };
    format!(
        "! shmem.fh: OpenSHMEM's Fortran interface, as implemented by Ferrite.\n\n{}\n\
         ! Programs declare the types of all other functions themselves.\n      \
         logical shmem_pe_accessible, shmem_addr_accessible\n      \
         integer*8 shmem_ptr\n      \
         external shmem_pe_accessible, shmem_addr_accessible, shmem_ptr\n",
        parse::constants().into_iter().filter_map(declare).collect::<String>()
    )
}
