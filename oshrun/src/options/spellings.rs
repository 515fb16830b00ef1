//! Open MPI's long options with a single dash.

use std::ffi::OsString;

use clap::{Arg, Command};

/// Gives a second dash to each long option that has one, leaving options' values and the program's arguments alone.
pub fn normalize(command: &mut Command, words: &mut [OsString]) {
    command.build();
    let mut at = 1;
    while let Some(word) = words.get(at).map(|word| word.to_string_lossy()) {
        if !word.starts_with('-') || word == "-" || word == "--" {
            break;
        }
        let (option, has_value) = word.split_once('=').map_or((&*word, false), |(option, _)| (option, true));
        let name = option.trim_start_matches('-');
        let is_long = |arg: &&Arg| {
            arg.get_long()
                .into_iter()
                .chain(arg.get_all_aliases().into_iter().flatten())
                .any(|long| long == name)
        };
        let is_short = |arg: &&Arg| {
            let mut shorts =
                arg.get_short().into_iter().chain(arg.get_all_short_aliases().into_iter().flatten());
            shorts.any(|short| name.chars().eq([short]))
        };
        let long = command.get_arguments().find(is_long);
        let arg = long.or_else(|| command.get_arguments().find(is_short));
        let values = arg.and_then(Arg::get_num_args).map_or(0, |count| count.min_values());
        if long.is_some() && !word.starts_with("--") {
            words[at] = OsString::from_iter(["-".as_ref(), words[at].as_os_str()]);
        }
        at += 1 + if has_value { 0 } else { values };
    }
}
