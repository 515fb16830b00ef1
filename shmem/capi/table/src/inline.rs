//! Writes the functions of `shmem_inline.h`: a macro for each set of types, and a line for each type.

use crate::{Family, Function, Type};

/// The lines that define the inline forms of those `families` that have one.
pub fn definitions<'a>(families: impl Iterator<Item = &'a Family>) -> Vec<String> {
    let mut families: Vec<_> = families.filter(|family| family.inline.is_some()).collect();
    families.sort_by_key(|family| family.set);
    let mut lines = Vec::new();
    for set in families.chunk_by(|a, b| a.set == b.set) {
        let types = &set[0].types;
        let element = types.first().map(|_| Type { name: "##NAME##", c: "T", rust: "", basic: "" });
        let functions = set.iter().flat_map(|&family| {
            family.forms().iter().map(move |&with_ctx| definition(&Function { family, element, with_ctx }))
        });
        if types.is_empty() {
            lines.push(String::new());
            lines.extend(functions.flatten());
            continue;
        }
        lines.push("\n#define FERRITE_FOR(T, NAME, SIZE) \\".into());
        lines.extend(functions.flatten().map(|line| format!("    {line} \\")));
        lines.push(String::new());
        lines.extend(types.iter().map(|t| format!("FERRITE_FOR({}, {}, {})", t.c, t.name, size(t))));
        lines.push("#undef FERRITE_FOR".into());
    }
    lines
}

fn definition(function: &Function) -> [String; 2] {
    let (look_up, action) = function.family.inline.expect("only those with a short path are defined");
    let look_up = look_up.replace("(ctx", if function.with_ctx { ", (ctx" } else { ", (SHMEM_CTX_DEFAULT" });
    let parameters: Vec<_> = function.params().map(|param| [param.c, param.name].concat()).collect();
    let (returns, name) = (function.family.returns.trim_end(), function.name());
    [
        format!(
            "FERRITE_INLINE({returns}, {}, ({}), ({}),",
            name.trim_end_matches('#'),
            parameters.join(", "),
            function.arguments()
        ),
        format!("    {look_up}, {action})"),
    ]
}

/// The bytes in an element, as C can work them out.
fn size(element: &Type) -> String {
    match element.rust.strip_prefix("[u8; ") {
        Some(length) => length.trim_end_matches(']').into(),
        None => format!("sizeof({})", element.c),
    }
}
