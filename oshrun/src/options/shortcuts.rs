//! The options that stand for settings of the library, made from its table.

use std::ffi::OsString;
use std::path;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use settings::{Setting, Shortcut, TABLE};

/// The variables that those options set.
#[derive(Debug)]
pub struct Shortcuts(pub Vec<(&'static str, OsString)>);

fn option(setting: &'static Setting) -> Option<Arg> {
    let (name, arg) = (setting.name(), Arg::new(setting.name()).help_heading(super::SETTINGS));
    Some(match setting.shortcut? {
        Shortcut::Flag { long, sets, help } => (arg.long(long).help(format!("{help} ({name}={sets})")))
            .action(ArgAction::Set)
            .num_args(0)
            .default_missing_value(sets)
            .value_parser(OsStringValueParser::new()),
        Shortcut::Value { long, value_name } => {
            let help = format!("{} ({name})", setting.help.trim_end_matches('.'));
            let arg = arg.long(long).value_name(value_name).help(help);
            if value_name == "DIR" {
                // The PEs may start in another folder.
                let absolute = |folder| path::absolute(folder).map(OsString::from);
                arg.value_hint(ValueHint::DirPath).value_parser(OsStringValueParser::new().try_map(absolute))
            } else if setting.choices.is_empty() {
                let checked = |value: OsString| (setting.check)(&value).map(|()| value);
                arg.value_parser(OsStringValueParser::new().try_map(checked))
            } else {
                let word = |word: String| OsString::from(word.to_ascii_lowercase());
                arg.ignore_case(true).value_parser(PossibleValuesParser::new(setting.choices).map(word))
            }
        }
    })
}

impl Args for Shortcuts {
    fn augment_args(command: Command) -> Command {
        command.args(TABLE.iter().filter_map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Shortcuts {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let names = TABLE.iter().filter(|setting| setting.shortcut.is_some()).map(Setting::name);
        Ok(Self(names.filter_map(|name| Some((name, matches.get_one::<OsString>(name)?.clone()))).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|shortcuts| *self = shortcuts)
    }
}
