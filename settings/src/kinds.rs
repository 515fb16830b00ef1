//! The kinds of value, and reading each.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use crate::size;

/// A kind of value. A parser gives `Err(None)` when what it `takes` is explanation enough.
pub struct Kind<T> {
    pub takes: &'static str,
    pub choices: &'static [&'static str],
    pub parse: fn(&OsStr) -> Result<T, Option<&'static str>>,
}

impl<T> Kind<T> {
    const fn new(takes: &'static str, parse: fn(&OsStr) -> Result<T, Option<&'static str>>) -> Self {
        Self { takes, choices: &[], parse }
    }

    /// The value of `text`, or why it has none.
    pub fn read(&self, text: &OsStr) -> Result<T, String> {
        (self.parse)(text).map_err(|why| why.map_or_else(|| format!("expected {}", self.takes), String::from))
    }
}

/// The specification's switches are on whenever they are set, even to nothing or to 0.
pub const ANY: Kind<()> = Kind::new("any value", |_| Ok(()));

pub const SWITCH: Kind<bool> = Kind::new("0 or 1", |text| {
    let words = ["0", "1", "no", "yes", "off", "on", "false", "true"];
    position(&words, text).map(|index| index % 2 == 1)
});

pub const SIZE: Kind<usize> =
    Kind::new("a size, such as 512M or 1.5G", |text| size::parse(&text.to_string_lossy()).map_err(Some));

pub const SECONDS: Kind<Duration> = Kind::new("seconds", |text| {
    let seconds = text.to_string_lossy().trim().parse().map_err(|_| None)?;
    Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero()).ok_or(None)
});

pub const FOLDER: Kind<PathBuf> = Kind::new("a folder", |text| Ok(text.into()));

/// Text that its user makes sense of.
pub const fn text(takes: &'static str) -> Kind<String> {
    Kind::new(takes, |text| Ok(text.to_string_lossy().into()))
}

fn position(words: &[&str], text: &OsStr) -> Result<usize, Option<&'static str>> {
    let text = text.to_string_lossy();
    words.iter().position(|word| word.eq_ignore_ascii_case(text.trim())).ok_or(None)
}

macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$each])* $variant,)+
        }

        impl $name {
            pub(crate) const KIND: Kind<Self> = Kind {
                takes: choice!(@list $($word)+),
                choices: &[$($word),+],
                parse: |text| Ok([$(Self::$variant),+][position(Self::KIND.choices, text)?]),
            };
        }
    };
    (@list $a:literal $b:literal) => { concat!($a, " or ", $b) };
    (@list $a:literal $($rest:literal)+) => { concat!($a, ", ", choice!(@list $($rest)+)) };
}

choice! {
    /// Which network library to use.
    Transport {
        /// The best that the host has.
        Auto = "auto",
        /// UCX.
        Ucx = "ucx",
        /// libfabric.
        Ofi = "ofi",
    }
}

choice! {
    /// How PEs learn each other's network addresses.
    Modex {
        /// By the size of the job.
        Auto = "auto",
        /// A blocking allgatherv.
        Full = "full",
        /// An allgatherv that the first contact waits for.
        Async = "async",
        /// Each is fetched when it is first wanted.
        Direct = "direct",
    }
}
