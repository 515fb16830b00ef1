//! Writes the generated parts of the committed headers.
//!
//! A part lies between the lines `/* Generated from api.table: NAME */` and `/* End of NAME */`.

use crate::parse::{self, chapters};
use crate::{Chapter, Constant, Family, Function, Type, inline};

/// The headers that have generated parts.
pub const FILES: [&str; 4] = ["shmem.h", "shmem_inline.h", "shmemx.h", "pshmem.h"];

/// `header`, with its generated parts brought up to date.
pub fn refresh(header: &str) -> String {
    let table = chapters();
    let (extensions, standard): (Vec<_>, Vec<_>) =
        table.iter().partition(|c| c.families[0].pattern.starts_with("shmemx_"));
    let [generics, extension_generics] = [&standard, &extensions].map(|chapters| {
        Vec::from_iter(chapters.iter().flat_map(|c| &c.families).filter(|family| family.generic))
    });
    let parts = [
        ("constants", parse::constants().iter().map(define).collect()),
        ("functions", prototypes(&standard, "")),
        ("extensions", prototypes(&extensions, "")),
        ("twins", prototypes(&table.iter().collect::<Vec<_>>(), "p")),
        ("inline", inline::definitions(table.iter().flat_map(|c| &c.families))),
        ("generics", c11_generics(&generics)),
        ("generics of extensions", c11_generics(&extension_generics)),
        ("volatile", cxx_volatile(table.iter().flat_map(|c| &c.families))),
        ("overloads", cxx_overloads(&generics)),
        ("overloads of extensions", cxx_overloads(&extension_generics)),
    ];
    parts.iter().fold(header.into(), |header: String, (name, lines)| {
        let (open, close) =
            (format!("/* Generated from api.table: {name} */"), format!("/* End of {name} */"));
        match (header.split_once(&open), header.split_once(&close)) {
            (Some((before, _)), Some((_, after))) => {
                format!("{before}{open}\n{}\n\n{close}{after}", lines.join("\n"))
            }
            _ => header,
        }
    })
}

fn define(Constant { comment, name, value }: &Constant) -> String {
    let heading =
        if comment.is_empty() { String::new() } else { format!("\n/* {} */\n", comment.join("\n * ")) };
    // The table has a handle as a cast, which C++ wants in another spelling.
    let value = match value.strip_prefix("((").and_then(|cast| cast.split_once(')')) {
        Some((handle, "0)")) => format!("(FERRITE_NO_HANDLE({handle}, 0))"),
        Some((handle, number)) => format!("(FERRITE_HANDLE({handle}, {number})"),
        None => value.to_string(),
    };
    format!("{heading}#define {name} {value}")
}

fn prototypes(chapters: &[&Chapter], prefix: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for chapter in chapters {
        lines.push(format!("\n/*\n * {}\n */", chapter.title));
        for family in &chapter.families {
            if !family.comment.is_empty() || family.types.len() > 2 {
                lines.push(String::new());
            }
            if !family.comment.is_empty() && prefix.is_empty() {
                lines.push(format!("/* {} */", family.comment.join("\n * ")));
            }
            let noreturn = if family.returns == "noreturn " { "FERRITE_NORETURN " } else { "" };
            lines.extend(family.functions().map(|function| {
                format!(
                    "{noreturn}FERRITE_API {};",
                    function.prototype_as(&format!("{prefix}{}", function.name()))
                )
            }));
        }
    }
    lines
}

/// What follows the type in the family's names, and `shmem` in its generic's: `_put`.
fn operation(family: &Family) -> &'static str {
    family.pattern.split_once("{}").expect("a generic family has types").1
}

/// What all its names begin with: `shmem` or `shmemx`.
fn prefix(family: &Family) -> &'static str {
    family.pattern.split_once('_').expect("a name has a prefix").0
}

/// Each set that has generics: its families, and those of its types that a compiler tells apart.
fn by_set<'a>(generics: &[&'a Family]) -> Vec<(Vec<&'a Family>, Vec<Type>)> {
    let mut sets: Vec<(Vec<&Family>, Vec<Type>)> = Vec::new();
    for &family in generics {
        if let Some((families, _)) = sets.iter_mut().find(|(families, _)| families[0].set == family.set) {
            families.push(family);
            continue;
        }
        let is_first =
            |t: &&Type| family.types.iter().find(|u| u.basic == t.basic).is_some_and(|u| u.name == t.name);
        sets.push((vec![family], family.types.iter().filter(is_first).copied().collect()));
    }
    sets
}

fn c11_generics(generics: &[&Family]) -> Vec<String> {
    let mut lines = Vec::new();
    for (families, types) in by_set(generics) {
        let prefix = prefix(families[0]);
        let select = format!("FERRITE_{}{}_TYPES", &prefix["shmem".len()..], families[0].set).to_uppercase();
        let cases: Vec<_> =
            types.iter().map(|t| format!("    {}: {prefix}##form##{}##op", t.c, t.name)).collect();
        lines.push(format!("\n#define {select}(at, form, op) _Generic(*(at), \\\n{})", cases.join(", \\\n")));
        for family in families {
            let op = operation(family);
            let form = match family.params[0].name {
                _ if family.has_ctx() => format!("FERRITE_BY_COUNT({}, __VA_ARGS__)", family.params.len()),
                "team" => "FERRITE_ON_TEAM".into(),
                _ => "FERRITE_PLAIN".into(),
            };
            lines.push(format!("#define {prefix}{op}(...) {form}({select}, {op}, __VA_ARGS__)"));
        }
    }
    lines
}

fn cxx_overloads(generics: &[&Family]) -> Vec<String> {
    let element = Some(Type { name: "##NAME##", c: "T", rust: "", basic: "" });
    let mut lines = Vec::new();
    for (families, types) in by_set(generics) {
        lines.push("\n#define FERRITE_OVERLOAD(T, NAME) \\".into());
        for family in families {
            for &with_ctx in family.forms() {
                let function = Function { family, element, with_ctx };
                // The C function of that name takes a long, and a template may stand beside it.
                let template = if operation(family) == "_wait_until" { "template <int = 0> " } else { "" };
                let name = format!("{}{}", prefix(family), operation(family));
                let overload = function.prototype_as(&name);
                lines.push(format!("    {template}inline {overload} \\"));
                lines.push(format!("        {{ return {}({}); }} \\", function.name(), function.arguments()));
                if watches_a_flag(family) {
                    lines.extend(volatile_overload(&function, &name));
                }
            }
        }
        lines.push(String::new());
        lines.extend(types.iter().map(|t| format!("FERRITE_OVERLOAD({}, {})", t.c, t.name)));
        lines.push("#undef FERRITE_OVERLOAD".into());
    }
    lines
}

/// Whether the family's first parameter is a flag or a lock of the caller's own, which programs declare `volatile`.
fn watches_a_flag(family: &Family) -> bool {
    let is_remote = family.params.iter().any(|param| param.name == "pe");
    !is_remote
        && family.params.first().is_some_and(|it| ["ivar", "ivars", "sig_addr", "lock"].contains(&it.name))
}

/// The lines of a macro that define `name` as `function` on a volatile flag. A template loses to the plain function
/// where both would do, as for a null pointer.
fn volatile_overload(function: &Function, name: &str) -> [String; 2] {
    let flag = function.family.params[0];
    let prototype = function.prototype_as(name).replacen('(', "(volatile ", 1);
    let arguments =
        function.arguments().replacen(flag.name, &format!("const_cast<{}>({})", flag.c, flag.name), 1);
    [
        format!("    template <int = 0> inline {prototype} \\"),
        format!("        {{ return {}({arguments}); }} \\", function.name()),
    ]
}

fn cxx_volatile<'a>(families: impl Iterator<Item = &'a Family>) -> Vec<String> {
    // These make a plain function an overload set, so they are only the few that Open MPI declares `volatile`. The
    // generic covers `shmem_wait_until`.
    let is_scalar = |family: &Family| ["ivar", "lock"].contains(&family.params[0].name);
    let mut families: Vec<_> = families
        .filter(|it| watches_a_flag(it) && is_scalar(it) && it.pattern != "shmem_wait_until")
        .collect();
    families.sort_by_key(|family| family.set);
    let mut lines = Vec::new();
    for set in families.chunk_by(|a, b| a.set == b.set) {
        let types = &set[0].types;
        let element = types.first().map(|_| Type { name: "##NAME##", c: "T", rust: "", basic: "" });
        lines.push("\n#define FERRITE_OVERLOAD(T, NAME) \\".into());
        for &family in set {
            let function = Function { family, element, with_ctx: false };
            lines.extend(volatile_overload(&function, &function.name()));
        }
        lines.push(String::new());
        lines.extend(types.iter().map(|t| format!("FERRITE_OVERLOAD({}, {})", t.c, t.name)));
        lines.extend(types.is_empty().then(|| "FERRITE_OVERLOAD(,)".into()));
        lines.push("#undef FERRITE_OVERLOAD".into());
    }
    lines
}
