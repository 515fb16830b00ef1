//! The table of the C interface, `api.table`, and what is made from it.
//!
//! | Module | Job |
//! |---|---|
//! | `parse` | reads the table, whose first lines explain its form |
//! | [`exports`] | writes the exported Rust functions and the constants, for the library's build script |
//! | [`fortran`] | reads the table's Fortran lines, and writes those exports, `shmem.fh` and the module |
//! | [`headers`] | writes the generated parts of the committed headers |
//! | `inline` | writes the part with the inline functions |

pub mod exports;
pub mod fortran;
pub mod headers;
mod inline;
mod parse;

pub use parse::chapters;

/// The variable that the library exports: where `shmem_inline.h` finds the address map.
pub const ADDRESS_MAP: &str = "ferrite_address_map_2";

/// A macro of `shmem.h`.
struct Constant {
    /// What the header says above it, if it begins a group.
    comment: Vec<&'static str>,
    name: &'static str,
    /// As C spells it.
    value: &'static str,
}

/// A chapter of the specification, and a module of the library.
pub struct Chapter {
    /// The module's name.
    pub module: &'static str,
    title: &'static str,
    families: Vec<Family>,
}

/// An element type.
#[derive(Clone, Copy)]
struct Type {
    /// As it is spelled in a function's name.
    name: &'static str,
    c: &'static str,
    rust: &'static str,
    /// The name of the type that a C compiler takes it for, on a 64-bit Linux.
    basic: &'static str,
}

/// One entry of the table: a function for each type of a set, with and without a context.
struct Family {
    comment: Vec<&'static str>,
    returns: &'static str,
    pattern: &'static str,
    params: Vec<Param>,
    set: &'static str,
    types: Vec<Type>,
    generic: bool,
    body: &'static str,
    /// When a C program can do the work itself, and how.
    inline: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy)]
struct Param {
    /// Everything before the name: `const T *`.
    c: &'static str,
    name: &'static str,
}

/// One exported function.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    family: &'a Family,
    element: Option<Type>,
    with_ctx: bool,
}

impl Chapter {
    /// Every function of the chapter.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.families.iter().flat_map(Family::functions)
    }
}

impl Family {
    fn has_ctx(&self) -> bool {
        self.pattern.contains("{ctx}")
    }

    /// Whether each form takes a context.
    fn forms(&self) -> &'static [bool] {
        if self.has_ctx() { &[false, true] } else { &[false] }
    }

    fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.forms().iter().flat_map(move |&with_ctx| {
            let untyped = self.types.is_empty().then_some(None);
            let elements = self.types.iter().copied().map(Some).chain(untyped);
            elements.map(move |element| Function { family: self, element, with_ctx })
        })
    }
}

impl Function<'_> {
    /// The function's name. Its profiling twin has a `p` in front.
    pub fn name(&self) -> String {
        let ctx = if self.with_ctx { "ctx_" } else { "" };
        self.family.pattern.replace("{ctx}", ctx).replace("{}", self.element.map_or("", |t| t.name))
    }

    /// The C prototype, with no semicolon.
    pub fn prototype(&self) -> String {
        self.prototype_as(&self.name())
    }

    fn prototype_as(&self, name: &str) -> String {
        let declare = |c: &str, name: &str| match self.element {
            Some(element) => format!("{}{name}", c.replace("T ", &format!("{} ", element.c))),
            None => format!("{c}{name}"),
        };
        let params: Vec<_> = self.params().map(|param| declare(param.c, param.name)).collect();
        let params = if params.is_empty() { "void".into() } else { params.join(", ") };
        format!("{}({params})", declare(&self.family.returns.replace("noreturn", "void"), name))
    }

    fn params(&self) -> impl Iterator<Item = Param> {
        let ctx = self.with_ctx.then_some(Param { c: "shmem_ctx_t ", name: "ctx" });
        ctx.into_iter().chain(self.family.params.iter().copied())
    }

    fn arguments(&self) -> String {
        self.params().map(|param| param.name).collect::<Vec<_>>().join(", ")
    }
}
