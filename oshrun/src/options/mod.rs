//! The command line.

mod shortcuts;
mod spellings;
#[cfg(test)]
mod tests;
mod variables;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, ValueHint, value_parser};

use crate::placement::{self, Binding, Level, MAX_PES, MAX_PES_PER_HOST, MapBy};

const PLACEMENT: &str = "Placement";
const SETTINGS: &str = "Settings";
const DEBUGGING: &str = "Debugging";

/// Run an OpenSHMEM program on one host or many
#[derive(Debug, Parser)]
#[command(name = "oshrun", version = concat!("(Ferrite OpenSHMEM) ", env!("CARGO_PKG_VERSION")))]
#[command(arg_required_else_help = true, args_override_self = true, max_term_width = 110)]
#[command(
    after_help = "Long options also work with one dash, as in -np 4. Ctrl-\\ shows what each PE is doing."
)]
pub struct Options {
    /// Number of PEs; more than the cores is fine [default: one for each slot or core]
    #[arg(short = 'n', long = "np", short_alias = 'c', alias = "n", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_PES)), allow_negative_numbers = true)]
    pub pes: Option<u32>,

    /// Pass a variable to every PE on every host
    #[arg(short = 'x', value_name = "NAME[=VALUE]")]
    #[arg(value_parser = OsStringValueParser::new().try_map(variables::parse_export))]
    pub exports: Vec<(OsString, Option<OsString>)>,

    /// Start the PEs in this folder
    #[arg(long, alias = "wd", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub wdir: Option<PathBuf>,

    /// Prefix each line of output with its PE
    #[arg(long)]
    pub tag_output: bool,

    /// Hosts and their slots, as in a,b:4
    #[arg(short = 'H', long, alias = "hosts", value_name = "LIST", help_heading = PLACEMENT)]
    pub host: Vec<String>,

    /// File of hosts, with lines such as "node1 slots=4"
    #[arg(long, alias = "machinefile", value_name = "FILE", help_heading = PLACEMENT)]
    pub hostfile: Option<PathBuf>,

    /// PEs on each host
    #[arg(short = 'N', long, alias = "npernode", value_name = "N", help_heading = PLACEMENT)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_PES_PER_HOST)))]
    pub ppn: Option<u32>,

    /// slot, node, hwthread, core, l3cache, numa, socket, or ppr:N:node and the like; add :PE=N for N cores a PE
    #[arg(long, value_name = "POLICY", help_heading = PLACEMENT)]
    pub map_by: Option<MapBy>,

    /// none, hwthread, core, l3cache, numa or socket [default: core, where there are enough]
    #[arg(long, value_name = "LEVEL", value_parser = placement::parse_bind_to, help_heading = PLACEMENT)]
    pub bind_to: Option<Level>,

    /// Print each PE's host and processors
    #[arg(long, help_heading = PLACEMENT)]
    pub report_bindings: bool,

    /// Reach other hosts with "CMD HOST COMMAND" instead of ssh or srun
    #[arg(long, value_name = "CMD", help_heading = PLACEMENT)]
    pub launch_agent: Option<String>,

    /// Give up when no further host has answered for this long
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds, help_heading = PLACEMENT)]
    pub launch_timeout: Duration,

    #[command(flatten)]
    shortcuts: shortcuts::Shortcuts,

    /// A setting of Open MPI; those with no meaning here are named in a notice
    #[arg(long, aliases = ["gmca", "prtemca", "pmixmca"], num_args = 2, value_names = ["KEY", "VALUE"])]
    #[arg(allow_hyphen_values = true, help_heading = SETTINGS)]
    pub mca: Vec<String>,

    /// End the job after this long, saying where each PE was
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = DEBUGGING)]
    pub timeout: Option<Duration>,

    /// Accepted for Open MPI's sake: this is always allowed
    #[arg(long, hide = true)]
    oversubscribe: bool,

    /// Accepted for Open MPI's sake: this is always allowed
    #[arg(long, hide = true)]
    allow_run_as_root: bool,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("use a number of seconds above 0, up to a billion")
}

impl Options {
    /// Parses a whole command line, whose first word is the command's name.
    pub fn from_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        spellings::normalize(&mut command, &mut words);
        Self::from_arg_matches_mut(&mut command.try_get_matches_from(words)?)
    }

    pub fn placement(&self) -> placement::Request {
        placement::Request { pes: self.pes, per_host: self.ppn, map: self.map_by.unwrap_or_default() }
    }

    pub fn binding(&self) -> Binding {
        let map = self.map_by.unwrap_or_default();
        Binding { spread: map.level, run: map.per_level.unwrap_or(1), width: map.width, to: self.bind_to }
    }
}
