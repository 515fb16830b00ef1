//! Writes the exported Rust functions, and the constants that they use.

use crate::{Chapter, Constant, Function, parse};

/// The source of a chapter's exports, which its module includes.
pub fn source(chapter: &Chapter) -> String {
    chapter.functions().filter(|function| !is_in_c(function)).map(|function| export(&function)).collect()
}

/// The source of `name_of`, which knows each function by its address, the `fortran` routines too. It is code, since a
/// table would have to be relocated as every program starts.
pub fn names(fortran: Vec<String>) -> String {
    let chapters = parse::chapters();
    let names = chapters.iter().flat_map(Chapter::functions).map(|function| function.name());
    let names: Vec<_> = names.chain(fortran.into_iter().map(|name| name + "_")).collect();
    let each = |line: fn(&String) -> String| names.iter().map(line).collect::<String>();
    format!(
        "#[allow(clashing_extern_declarations, clippy::all)]\n\
         fn name_of(address: usize) -> Option<&'static std::ffi::CStr> {{\nunsafe extern \"C\" {{\n{}}}\n{}None\n}}\n",
        each(|name| format!("fn {name}();\n")),
        each(|name| format!(
            "if address == {name} as *const () as usize {{ return Some(c\"{}\"); }}\n",
            name.trim_end_matches('_')
        )),
    )
}

/// The source of the constants. A handle is a number, and a second name for a constant is left out.
pub fn constants() -> String {
    let constant = |Constant { name, value, .. }| {
        let (rust, value) = match value.as_bytes() {
            [b'"', ..] => ("&std::ffi::CStr", format!("c{value}")),
            [b'(', ..] => ("usize", value.matches(char::is_numeric).collect()),
            [b'0'..=b'9', .., b'L'] => ("i64", value.replace('L', "")),
            [b'0'..=b'9', ..] => ("i32", value.into()),
            _ => return None,
        };
        Some(format!("pub const {name}: {rust} = {value};\n"))
    };
    parse::constants().into_iter().filter_map(constant).collect()
}

/// Rust cannot pass a `long double` by value, nor define a variadic function.
fn is_in_c(function: &Function) -> bool {
    let family = function.family;
    let by_value = family.returns == "T " || family.params.iter().any(|param| param.c == "T ");
    family.body == "C" || (by_value && function.element.is_some_and(|t| t.name == "longdouble"))
}

fn export(function: &Function) -> String {
    let (name, family) = (function.name(), function.family);
    let element = function.element.map_or("()", |t| t.rust);
    let params: String =
        function.params().map(|param| format!("{}: {}, ", param.name, rust(param.c, element))).collect();
    let returns = rust(family.returns, element);
    let body = body(function);
    format!(
        "#[unsafe(no_mangle)]\n#[allow(unused_variables, non_snake_case, clippy::all)]\n\
         unsafe extern \"C\" fn {name}({params}) -> {returns} {{\n    \
             let call = shmem_runtime::Call(c\"{name}\"); {body}\n\
         }}\n"
    )
}

/// The family's expression, which expects `call` and the function's parameters.
pub(crate) fn body(function: &Function) -> String {
    let family = function.family;
    let (ctx, arguments) = match family.has_ctx() && !function.with_ctx {
        true => ("let ctx = shmem_runtime::Ctx::DEFAULT; ", format!("ctx, {}", function.arguments())),
        false => ("", function.arguments()),
    };
    let group = match family.params.first().is_some_and(|param| param.name == "team") {
        true => "Group::Team(team)",
        false => "active_set(PE_start, logPE_stride, PE_size, pSync)",
    };
    format!("{ctx}{}", family.body.replace("..", &arguments).replace("GROUP", group))
}

/// The Rust type for a C one, with `element` for `T`.
pub(crate) fn rust(c: &str, element: &str) -> String {
    let c = c.trim_end();
    if let Some(pointee) = c.strip_suffix(" *") {
        let (mutability, pointee) =
            pointee.strip_prefix("const ").map_or(("mut", pointee), |rest| ("const", rest));
        let pointee = if pointee == "void" { "u8".into() } else { rust(pointee, element) };
        return format!("*{mutability} {pointee}");
    }
    match c {
        "T" => element,
        "void" => "()",
        "noreturn" => "!",
        "char" => "std::ffi::c_char",
        "double" => "f64",
        "int" => "i32",
        "long" => "i64",
        "size_t" => "usize",
        "ptrdiff_t" => "isize",
        "uint64_t" => "u64",
        "shmem_ctx_t" => "shmem_runtime::Ctx",
        "shmem_team_t" => "shmem_runtime::Team",
        "shmemx_mailbox_t" => "Mailbox",
        "shmemx_req_h" => "Request",
        "shmemx_handler_t" => "Handler",
        "shmem_team_config_t" => "TeamConfig",
        "shmem_ctx_session_config_t" => "std::ffi::c_void",
        _ => panic!("api.table: there is no Rust type for `{c}`"),
    }
    .into()
}
