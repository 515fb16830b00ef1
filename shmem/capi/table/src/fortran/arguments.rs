//! What each of C's parameters and results is in Fortran.

use super::Routine;
use crate::{Function, Param, exports};

/// One of C's parameters, as a Fortran routine takes it.
pub struct Argument {
    pub name: &'static str,
    /// Its type and attributes in the module, and its type in the export. Fortran leaves some parameters out.
    pub types: Option<(String, String)>,
    /// The Rust expression that makes C's value of it.
    pub value: String,
}

impl Argument {
    pub fn has_descriptor(&self) -> bool {
        self.types.as_ref().is_some_and(|(fortran, _)| fortran.contains("dimension(..)"))
    }
}

impl Routine {
    /// The arguments as the module passes them if `in_module`, and otherwise as a call with no interface does.
    pub(super) fn arguments(&self, origin: &Function, in_module: bool) -> Vec<Argument> {
        let has_count = origin.params().any(|param| matches!(param.name, "nelems" | "nreduce"));
        let argument = |Param { c, name }| {
            if name.ends_with("config") || name.ends_with("mask") {
                // These configure contexts, which Fortran lacks.
                return Argument { name, types: None, value: "Default::default()".into() };
            }
            let of_c = exports::rust(c, origin.element.map_or("()", |it| it.rust));
            let (fortran, rust) = (self.type_of(c), of_c.clone());
            // Without `target` a compiler may assume that no later call, such as a barrier, changes the variable.
            let memory = if c.starts_with("const") { "target, intent(in)" } else { "target, intent(inout)" };
            // In the expression, # is the argument's name and @ is C's type.
            let (declaration, rust, value) = match (c, name) {
                (_, "pSync") => {
                    (format!("{fortran}, dimension(*), {memory}"), "*mut i32".into(), "fortran::psync(#)")
                }
                (_, "lock") => (format!("{fortran}, {memory}"), "*mut i32".into(), "#"),
                (_, "ptr") => (format!("{fortran}, intent(in)"), format!("&{rust}"), "*#"),
                // This takes a string without a descriptor, in which gfortran before 12 cuts a literal short.
                ("T *" | "const T *", _) if fortran == "character" => {
                    (format!("{fortran}, dimension(*), {memory}"), rust, "#")
                }
                ("T *" | "const T *", _) if has_count && in_module => (
                    format!("{fortran}, dimension(..), contiguous, {memory}"),
                    "*const crate::fortran::Descriptor".into(),
                    "fortran::Descriptor::contiguous(#, call, \"#\") as @",
                ),
                ("void *" | "const void *", _) if in_module => (
                    format!("type(*), dimension(..), {memory}"),
                    "*const crate::fortran::Descriptor".into(),
                    "(*#).start",
                ),
                ("int *" | "shmem_team_t *", _) => (format!("{fortran}, intent(out)"), rust, "#"),
                _ if c.ends_with('*') => (format!("{fortran}, {memory}"), rust, "#"),
                ("size_t ", "size" | "alignment") => {
                    ("integer(c_size_t), intent(in)".into(), "&usize".into(), "*#")
                }
                ("size_t ", _) => {
                    (format!("{fortran}, intent(in)"), "&i32".into(), "fortran::count(call, \"#\", *#)")
                }
                ("ptrdiff_t ", _) => (format!("{fortran}, intent(in)"), "&i32".into(), "*# as isize"),
                _ => (format!("{fortran}, intent(in)"), format!("&{rust}"), "*#"),
            };
            Argument {
                name,
                types: Some((declaration, rust)),
                value: value.replace('#', name).replace('@', &of_c),
            }
        };
        let stat = (self.gives == Some("stat")).then(|| Argument {
            name: "stat",
            types: Some(("integer(c_int), optional, intent(out)".into(), "*mut i32".into())),
            value: "stat".into(),
        });
        origin.params().map(argument).chain(stat).collect()
    }

    /// The type of its result, if it is a function.
    pub(super) fn result(&self, origin: &Function) -> Option<&'static str> {
        match (self.gives, origin.family.returns) {
            (Some("stat"), _) | (_, "void " | "noreturn ") => None,
            (Some(_), _) => Some("logical(int32)"),
            (None, c) => Some(self.type_of(c)),
        }
    }

    /// The Fortran type for a C type, or for what that points to.
    fn type_of(&self, c: &str) -> &'static str {
        match c.trim_start_matches("const ").trim_end_matches([' ', '*']) {
            "T" => self.element.expect("a family with T is for a set").fortran,
            "int" | "long" | "size_t" | "ptrdiff_t" => "integer(c_int)",
            "uint64_t" => "integer(c_int64_t)",
            "double" => "real(c_double)",
            "void" => "type(c_ptr)",
            "shmem_team_t" => "type(shmem_team_t)",
            _ => panic!("api.table: there is no Fortran type for `{c}`"),
        }
    }
}
