//! Writes the exported Rust functions.

use super::{FOR_MODULE, Routine, routines};
use crate::{Chapter, Function, exports};

/// The source of the routines that come from the families of `chapter`.
pub fn source(chapter: &Chapter) -> String {
    let mut source = String::new();
    for routine in routines() {
        let Some(origin) = routine.origin(chapter) else { continue };
        if routine.module_name.is_none() {
            source += &export(&routine, &origin, false);
        }
        if routine.has_export_for_module(Some(origin)) {
            source += &export(&routine, &origin, true);
        }
    }
    source
}

fn export(routine: &Routine, origin: &Function, in_module: bool) -> String {
    let (mut params, mut conversions) = (String::new(), String::new());
    for argument in routine.arguments(origin, in_module) {
        let name = argument.name;
        params.extend(argument.types.map(|(_, rust)| format!("{name}: {rust}, ")));
        conversions += &format!("let {name} = {}; ", argument.value);
    }
    let local = if routine.name.contains("get") { "dest" } else { "source" };
    let body =
        exports::body(origin).replace("Deferred", &format!("fortran::completion(call, {local}.cast())"));
    let returns = exports::rust(origin.family.returns, origin.element.map_or("()", |it| it.rust));
    let (returns, body) = match routine.gives {
        Some("stat") => ("()".into(), format!("fortran::give_stat(call, stat, {{ {body} }})")),
        None if origin.family.returns == "int " && !in_module => {
            (returns, format!("fortran::also_as_real({body})"))
        }
        _ => (returns, body),
    };
    format!(
        "#[unsafe(no_mangle)]\n#[allow(unused, non_snake_case, clippy::all)]\n\
         unsafe extern \"C\" fn {name}{suffix}_({params}) -> {returns} {{\n    \
             use {{crate::fortran, shmem_runtime::kernel::Complex}};\n    \
             let call = shmem_runtime::Call(c\"{name}\"); {conversions}{body}\n\
         }}\n",
        name = routine.name,
        suffix = if in_module { FOR_MODULE } else { "" },
    )
}
