//! What is known of one setting, and finding it in an environment.

use std::ffi::{OsStr, OsString};

use crate::kinds::{ANY, Kind};

/// Gives the value of a variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// One environment variable.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Its names. The first that is set counts.
    pub names: &'static [&'static str],
    /// What it does, as a sentence.
    pub help: &'static str,
    /// The values it takes, in words.
    pub values: &'static str,
    /// The words it takes, in either case; empty unless it is a choice among a few.
    pub choices: &'static [&'static str],
    /// What holds when it is not set.
    pub default: &'static str,
    /// The option of oshrun that sets it.
    pub shortcut: Option<Shortcut>,
    /// Says why a value is not valid, if it is not.
    pub check: fn(&OsStr) -> Result<(), String>,
}

/// An option of oshrun that stands for a setting. Its `long` name has no dashes in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    /// It takes no value.
    Flag {
        /// Its name.
        long: &'static str,
        /// The value that it gives the setting.
        sets: &'static str,
        /// What it does, which for a flag that turns something off is not what the setting does.
        help: &'static str,
    },
    /// It takes the setting's value.
    Value {
        /// Its name.
        long: &'static str,
        /// What its help calls the value. A `DIR` is a folder.
        value_name: &'static str,
    },
}

/// A variable whose value makes no sense.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(String);

impl Setting {
    /// Its main name.
    pub const fn name(&self) -> &'static str {
        self.names[0]
    }

    /// The name that it is set by, and its value. An empty value counts as none, unless any value will do.
    pub fn find(&self, environment: Environment) -> Option<(&'static str, OsString)> {
        let counts = |value: &OsString| !value.is_empty() || self.values == ANY.takes;
        self.names.iter().find_map(|&name| Some((name, environment(name).filter(counts)?)))
    }

    pub(crate) fn read<T, F: Field<T>>(
        &self,
        kind: &Kind<T>,
        environment: Environment,
    ) -> Result<F, Invalid> {
        let Some((name, value)) = self.find(environment) else { return Ok(F::unset(kind, self.default)) };
        let invalid =
            |why| Invalid(format!("{name}={} is not valid: {why}", value.to_string_lossy().escape_debug()));
        kind.read(&value).map(F::set).map_err(invalid)
    }
}

/// The type of a field of the settings, for a kind of value `T`.
pub(crate) trait Field<T> {
    fn set(value: T) -> Self;
    fn unset(kind: &Kind<T>, default: &str) -> Self;
}

/// The default is a value like any other, so what the help says is what the library does.
impl<T> Field<T> for T {
    fn set(value: T) -> Self {
        value
    }

    fn unset(kind: &Kind<T>, default: &str) -> Self {
        kind.read(default.as_ref()).expect("the table's defaults are valid")
    }
}

/// The default is worked out by the setting's user, and the table only describes it.
impl<T> Field<T> for Option<T> {
    fn set(value: T) -> Self {
        Some(value)
    }

    fn unset(_: &Kind<T>, _: &str) -> Self {
        None
    }
}

/// All that matters is whether the variable is set.
impl Field<()> for bool {
    fn set((): ()) -> Self {
        true
    }

    fn unset(_: &Kind<()>, _: &str) -> Self {
        false
    }
}
