//! Cuts a command line into sections, and respells its options as clap knows them.

use std::collections::VecDeque;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use clap::{Arg, Command};

use super::foreign::{Foreign, Treatment};
use crate::sys::find_program;

/// A command line, sorted.
#[derive(Default)]
pub struct Line {
    /// The options that hold for the whole job, in whichever section they stood.
    pub job: Vec<OsString>,
    /// Each section's own options, and then its command.
    pub sections: Vec<Vec<OsString>>,
    /// The options that have no effect here.
    pub ignored: Vec<String>,
    /// What is said about those that have only a near equivalent.
    pub approximated: Vec<String>,
    /// The programs that follow a `:` which starts no section.
    pub unstarted: Vec<String>,
    /// What is wrong with each option that cannot be honoured.
    pub refusals: Vec<String>,
}

/// The options that clap knows: all of them, and those that a section has for itself.
pub struct Grammar {
    pub all: Command,
    pub section: Command,
}

/// A word that starts with a dash.
struct Flag {
    /// Without dashes, and in lower case unless it is one letter.
    name: String,
    /// A value that came in the same word.
    value: Option<OsString>,
}

fn split_at(word: &OsStr, mark: u8) -> (&OsStr, Option<&OsStr>) {
    let mut parts = word.as_bytes().splitn(2, |&byte| byte == mark).map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next())
}

/// `template` with `value` in place of its `{}`.
fn fill(template: &str, value: &OsStr) -> OsString {
    match template.split_once("{}") {
        Some((before, after)) => OsString::from_iter([before.as_ref(), value, after.as_ref()]),
        None => template.into(),
    }
}

/// The items of a list such as `tag,dir=logs:nocopy`, in which a qualifier is an item too.
fn items(list: &OsStr) -> Vec<&OsStr> {
    let mut items = Vec::new();
    for mut item in list.as_bytes().split(|&byte| byte == b',') {
        while let Some(at) = item.iter().rposition(|&byte| byte == b':')
            && matches!(&item[at + 1..].to_ascii_lowercase()[..], b"raw" | b"copy" | b"nocopy")
        {
            items.push(OsStr::from_bytes(&item[at + 1..]));
            item = &item[..at];
        }
        items.extend((!item.is_empty()).then(|| OsStr::from_bytes(item)));
    }
    items
}

impl Grammar {
    fn find(&self, name: &str) -> Option<&Arg> {
        self.all.get_arguments().find(|arg| {
            let mut longs = arg.get_long().into_iter().chain(arg.get_all_aliases().into_iter().flatten());
            let mut shorts =
                arg.get_short().into_iter().chain(arg.get_all_short_aliases().into_iter().flatten());
            longs.any(|long| long == name) || shorts.any(|short| name.chars().eq([short]))
        })
    }

    /// How many values the option called `name` takes, if there is one.
    fn values(&self, name: &str) -> Option<usize> {
        let own = self.find(name).map(|arg| arg.get_num_args().map_or(0, |count| count.min_values()));
        own.or(Foreign::find(name).map(Foreign::values))
    }

    fn flag(&self, word: &OsStr) -> Option<Flag> {
        let rest = word.as_bytes().strip_prefix(b"-").filter(|rest| !matches!(rest, [] | [b'-']))?;
        let (name, value) = split_at(OsStr::from_bytes(rest.strip_prefix(b"-").unwrap_or(rest)), b'=');
        let name = if name.len() > 1 { name.to_ascii_lowercase() } else { name.into() };
        let (name, letter) = (name.to_string_lossy().into_owned(), char::from(rest[0]).to_string());
        // A letter may have its value right behind it, as in `-n4`.
        let takes_value = self.find(&letter).is_some_and(|arg| arg.get_action().takes_values());
        Some(match self.values(&name) {
            None if takes_value => Flag { name: letter, value: Some(OsStr::from_bytes(&rest[1..]).into()) },
            _ => Flag { name, value: value.map(Into::into) },
        })
    }

    /// Whether the words after a `:` give a number of PEs or hosts. Programs take `:` as an argument too, so short
    /// options that they might have count only with a fitting value and a program to follow.
    fn starts_section(&self, words: &[OsString]) -> bool {
        let (mut words, mut is_placed) = (words.iter(), false);
        while let Some(word) = words.next() {
            let Some(Flag { name, value }) = self.flag(word) else { return is_placed };
            let more = self.values(&name).unwrap_or(0).saturating_sub(value.is_some().into());
            let value = words.by_ref().take(more).fold(value, |first, next| first.or(Some(next.clone())));
            let is_number = value.and_then(|value| value.to_str()?.parse::<i64>().ok()).is_some();
            match self.find(&name).map(|arg| arg.get_id().as_str()) {
                Some("pes") if name == "np" => return true,
                Some("pes") => is_placed |= is_number,
                Some("host" | "hostfile") => is_placed = true,
                _ => {}
            }
        }
        false
    }

    /// Sorts the words that follow the command's name.
    pub fn sort(&self, words: Vec<OsString>) -> Line {
        let (mut line, mut words) = (Line::default(), VecDeque::from(words));
        loop {
            let mut section = Vec::new();
            while let Some(flag) = words.front().and_then(|word| self.flag(word)) {
                words.pop_front();
                self.take_option(flag, &mut words, &mut section, &mut line);
            }
            let rest = words.make_contiguous();
            let colons = (1..rest.len()).filter(|&at| rest[at] == ":");
            let end = colons.clone().find(|&at| self.starts_section(&rest[at + 1..])).unwrap_or(rest.len());
            let followers = colons.take_while(|&at| at < end).filter_map(|at| rest.get(at + 1));
            let is_program =
                |word: &&OsString| find_program(word, env::var_os("PATH").as_ref(), Path::new(".")).is_ok();
            line.unstarted
                .extend(followers.filter(is_program).map(|word| word.to_string_lossy().into_owned()));
            section.extend(words.drain(..end));
            line.sections.push(section);
            if words.pop_front().is_none() {
                return line;
            }
        }
    }

    /// Takes an option's values off `words`. Another launcher's option puts those that it stands for in their place.
    fn take_option(
        &self,
        flag: Flag,
        words: &mut VecDeque<OsString>,
        section: &mut Vec<OsString>,
        line: &mut Line,
    ) {
        let Flag { name, value } = flag;
        let shown = format!("{}{name}", if name.len() == 1 { "-" } else { "--" });
        let (own, foreign) = (self.find(&name), Foreign::find(&name));
        let mut wanted = self.values(&name).unwrap_or(0);
        if let Some(Foreign(.., Treatment::Variable(_))) = foreign {
            wanted -=
                usize::from(value.as_ref().or(words.front()).is_some_and(|it| it.as_bytes().contains(&b'=')));
        }
        let more = wanted.saturating_sub(value.is_some().into()).min(words.len());
        let values: Vec<OsString> = value.into_iter().chain(words.drain(..more)).collect();
        let Some(foreign) = foreign else {
            let is_own = |arg: &Arg| self.section.get_arguments().any(|other| other.get_id() == arg.get_id());
            let list = if own.is_some_and(is_own) { section } else { &mut line.job };
            match &values[..] {
                // Joined to its option, a value that starts with a dash cannot be mistaken for another.
                [value] if wanted < 2 => list.push(fill(&format!("{shown}={{}}"), value)),
                _ => list.extend([shown.into()].into_iter().chain(values)),
            }
            return;
        };
        let value = values.join("=".as_ref());
        let replacement: Vec<OsString> = match foreign.2 {
            Treatment::Refused(advice) => {
                return line.refusals.push(format!("oshrun has no {shown}: {advice}"));
            }
            Treatment::Ignored => return line.ignored.push(shown),
            _ if values.len() != wanted => {
                return line
                    .refusals
                    .push(format!("{shown} takes {}", ["no value", "a value", "two values"][wanted]));
            }
            Treatment::As(options) => options.split_whitespace().map(|option| fill(option, &value)).collect(),
            Treatment::Like(option) => {
                line.approximated.push(format!("taking {shown} as {}", option.trim_end_matches("={}")));
                vec![fill(option, &value)]
            }
            Treatment::Each(option) => items(&value).into_iter().map(|item| fill(option, item)).collect(),
            Treatment::Variable(option) => vec![option.into(), value],
        };
        replacement.into_iter().rev().for_each(|word| words.push_front(word));
    }
}
