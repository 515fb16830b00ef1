//! The command line.
//!
//! | Module | Job |
//! |---|---|
//! | `line` | cuts it into sections, and takes long options with one dash |
//! | `foreign` | the table of other launchers' options |
//! | `shortcuts` | the options that stand for settings of the library |
//! | `variables` | the variables that the PEs get |

mod foreign;
mod line;
mod shortcuts;
#[cfg(test)]
mod tests;
mod variables;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, PathBuf};
use std::time::Duration;
use std::{env, io, iter};

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, Command, CommandFactory, FromArgMatches, Parser, ValueHint, value_parser};

use self::line::Grammar;
use self::variables::Export;
use crate::Mistake;
use crate::cores::CoreList;
use crate::placement::{self, BindTo, MAX_PES, MAX_PES_PER_HOST, MapBy, RankBy};

const STREAMS: &str = "Input and output";
const PLACEMENT: &str = "Placement";
const SETTINGS: &str = "Settings";

/// What each program of a job has for itself.
#[derive(Debug, Args)]
pub struct Section {
    /// Number of PEs; more than the cores is fine [default: one for each slot or core]
    #[arg(short = 'n', long = "np", short_alias = 'c', alias = "n", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_PES)))]
    pub pes: Option<u32>,

    /// Hosts and their slots, as in a,b:4
    #[arg(short = 'H', long, alias = "hosts", value_name = "LIST")]
    pub host: Vec<String>,

    /// File of hosts, with lines such as "node1 slots=4"
    #[arg(long, alias = "machinefile", value_name = "FILE")]
    pub hostfile: Option<PathBuf>,

    /// Pass a variable to the program's PEs on every host
    #[arg(short = 'x', value_name = "NAME[=VALUE]", value_parser = export())]
    exports: Vec<Export>,

    /// Start the PEs in this folder
    #[arg(long, alias = "wd", value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder())]
    pub wdir: Option<PathBuf>,

    /// The program and its arguments; add another with ": -n N PROGRAM"
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

/// Run an OpenSHMEM program on one host or many
#[derive(Debug, Parser)]
#[command(name = "oshrun", version = concat!("(Ferrite OpenSHMEM) ", env!("CARGO_PKG_VERSION")))]
#[command(arg_required_else_help = true, args_override_self = true, max_term_width = 110)]
#[command(
    after_help = "Long options also work with one dash, as in -np 4. Ctrl-\\ shows what each PE is doing."
)]
pub struct Options {
    #[command(flatten)]
    first: Section,

    #[arg(skip)]
    others: Vec<Section>,

    /// End the job after this long, saying where each PE was
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// List the options of Open MPI and Hydra, and what becomes of each
    #[arg(long)]
    help_others: bool,

    /// PEs on each host
    #[arg(short = 'N', long, alias = "npernode", value_name = "N", help_heading = PLACEMENT)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_PES_PER_HOST)))]
    ppn: Option<u32>,

    /// slot, node, a LEVEL, or ppr:N:node and the like; add :PE=N for N cores a PE
    #[arg(long, value_name = "POLICY", value_parser = policy, help_heading = PLACEMENT)]
    map_by: Vec<String>,

    /// Number the PEs by slot, node, fill, span or a LEVEL
    #[arg(long, value_name = "ORDER", help_heading = PLACEMENT)]
    rank_by: Option<RankBy>,

    /// none, hwthread, core, l2cache, l3cache, numa or socket [default: an equal share of the cores]
    #[arg(long, value_name = "LEVEL", help_heading = PLACEMENT)]
    bind_to: Option<BindTo>,

    /// Use only these cores of each host, as in 0,2-3
    #[arg(long, value_name = "CORES", help_heading = PLACEMENT)]
    cpu_set: Option<CoreList>,

    /// File with a line for each PE, such as "rank 0=node1 slot=0-3"
    #[arg(long, alias = "rf", value_name = "FILE", help_heading = PLACEMENT)]
    rankfile: Option<PathBuf>,

    /// Print each host's PEs
    #[arg(long, help_heading = PLACEMENT)]
    pub display_map: bool,

    /// Print each PE's host and processors
    #[arg(long, help_heading = PLACEMENT)]
    pub report_bindings: bool,

    /// Reach other hosts with "CMD HOST COMMAND" instead of ssh or srun
    #[arg(long, value_name = "CMD", help_heading = PLACEMENT)]
    pub launch_agent: Option<String>,

    /// Give up when no further host has answered for this long
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds, help_heading = PLACEMENT)]
    pub launch_timeout: Duration,

    /// Where Ferrite is installed on the other hosts
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder())]
    #[arg(help_heading = PLACEMENT)]
    pub prefix: Option<PathBuf>,

    /// Prefix each line of output with its PE
    #[arg(long, help_heading = STREAMS)]
    pub tag_output: bool,

    /// Prefix each line of output with the time
    #[arg(long, help_heading = STREAMS)]
    pub timestamp_output: bool,

    /// Pass output on as it comes, and not in whole lines
    #[arg(long, help_heading = STREAMS)]
    pub raw_output: bool,

    /// Send each PE's errors where its output goes
    #[arg(long, help_heading = STREAMS)]
    pub merge_stderr_to_stdout: bool,

    /// Write each PE's output to DIR/1/rank.N/stdout and stderr
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = STREAMS)]
    #[arg(value_parser = OsStringValueParser::new().try_map(output_folder))]
    pub output_filename: Option<PathBuf>,

    /// The PE that reads oshrun's input, or none
    #[arg(long, value_name = "PE", default_value = "0", value_parser = reader, help_heading = STREAMS)]
    pub stdin: Reader,

    /// Print no notices
    #[arg(short, long, help_heading = STREAMS)]
    pub quiet: bool,

    #[command(flatten)]
    shortcuts: shortcuts::Shortcuts,

    /// As -x, for all the job's programs
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = export(), help_heading = SETTINGS)]
    export: Vec<Export>,

    /// Pass all of oshrun's variables to every host
    #[arg(long, help_heading = SETTINGS)]
    export_all: bool,

    /// A setting of Open MPI; those with no meaning here are named in a notice
    #[arg(long, aliases = ["gmca", "omca", "gomca", "prtemca", "pmixmca"], value_names = ["KEY", "VALUE"])]
    #[arg(num_args = 2, allow_hyphen_values = true, help_heading = SETTINGS)]
    mca: Vec<String>,

    /// What the user should know about how the line was read.
    #[arg(skip)]
    remarks: Vec<String>,
}

/// The PE that reads the input, if any does.
pub type Reader = Option<u32>;

fn reader(text: &str) -> Result<Reader, &'static str> {
    let rank = (!text.eq_ignore_ascii_case("none")).then(|| text.parse());
    rank.transpose().map_err(|_| "use the number of one PE, or none")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("use a number of seconds above 0, up to a billion")
}

fn policy(text: &str) -> Result<String, String> {
    text.parse::<MapBy>().map(|_| text.into())
}

fn export() -> impl TypedValueParser<Value = Export> {
    OsStringValueParser::new().try_map(variables::parse_export)
}

/// Folders are made absolute, since PEs and agents may start elsewhere.
fn folder() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().try_map(path::absolute)
}

/// Open MPI puts the job's number, which is 1, after the folder, unless `:nojobid` follows. Output is never copied.
fn output_folder(word: OsString) -> io::Result<PathBuf> {
    let (mut name, mut job) = (word.as_bytes(), "1");
    while let Some(at) = name.iter().rposition(|byte| b":,".contains(byte)) {
        match &name[at + 1..].to_ascii_lowercase()[..] {
            b"nojobid" => job = "",
            b"nocopy" => {}
            _ => break,
        }
        name = &name[..at];
    }
    Ok(path::absolute(OsStr::from_bytes(name))?.join(job))
}

impl Options {
    /// Parses a whole command line, whose first word is the command's name.
    pub fn from_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let section =
            Section::augment_args(Command::new("oshrun")).disable_help_flag(true).args_override_self(true);
        let mut grammar = Grammar { all: Self::command(), section };
        grammar.all.build();
        let line = grammar.sort(words.split_off(words.len().min(1)));
        if line.job.iter().any(|word| word == "--help-others") {
            grammar.all = grammar.all.override_help(foreign::help());
            // Asked for help, clap always gives an error, which prints it.
            grammar.all.try_get_matches_from_mut(["oshrun", "--help"])?;
        }
        if !line.refusals.is_empty() {
            return Err(grammar.all.error(ErrorKind::UnknownArgument, line.refusals.join("; ")));
        }
        let mut sections = line.sections.into_iter();
        let first = [words.clone(), line.job, sections.next().unwrap_or_default()].concat();
        let mut options = Self::from_arg_matches_mut(&mut grammar.all.try_get_matches_from(first)?)?;
        for section in sections {
            let mut matches = grammar.section.try_get_matches_from_mut([words.clone(), section].concat())?;
            options.others.push(Section::from_arg_matches_mut(&mut matches)?);
        }
        options.timeout = options.timeout.or_else(|| seconds(&env::var("MPIEXEC_TIMEOUT").ok()?).ok());
        let ignored: Vec<_> = line.ignored.iter().map(String::as_str).chain(options.overruled()).collect();
        if !ignored.is_empty() {
            options.remarks.push(format!("ignoring {}", ignored.join(", ")));
        }
        options.remarks.extend(line.approximated);
        options.remarks.extend(line.unstarted.first().map(|program| {
            format!(
                "': {program}' is passed on as arguments (to start that program, write ': -n N {program}')"
            )
        }));
        Ok(options)
    }

    /// The words that have no effect, mostly because of another option.
    fn overruled(&self) -> Vec<&'static str> {
        let Ok(placement::Request { map, .. }) = self.placement() else { return Vec::new() };
        let says = |word: &str| self.map_by.iter().any(|text| text.to_ascii_lowercase().contains(word));
        let (to_files, by_file) = (self.output_filename.is_some(), map.rankfile.is_some());
        let is_mapped = (map.turn, map.level, map.per_level, map.width, map.is_ordered) != Default::default();
        let words = [
            ("--tag-output (output goes to files)", to_files && self.tag_output),
            ("--timestamp-output (output goes to files)", to_files && self.timestamp_output),
            ("--map-by (the rank file places the PEs)", by_file && is_mapped),
            ("--rank-by (the rank file places the PEs)", by_file && self.rank_by.is_some()),
            ("--ppn (the rank file places the PEs)", by_file && self.ppn.is_some()),
            ("ppr (--ppn gives the count)", !by_file && self.ppn.is_some() && map.per_level.is_some()),
            ("PE-LIST (--cpu-set gives the cores)", self.cpu_set.is_some() && says("pe-list=")),
            ("ORDERED (no cores are listed)", map.is_ordered && map.cores.is_none()),
            ("INHERIT and NOINHERIT (a job starts no other)", says("inherit")),
            (
                "MPIEXEC_TIMEOUT (not a number of seconds)",
                self.timeout.is_none() && env::var_os("MPIEXEC_TIMEOUT").is_some(),
            ),
        ];
        words.into_iter().filter(|word| word.1).map(|word| word.0).collect()
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        iter::once(&self.first).chain(&self.others)
    }

    pub fn placement(&self) -> Result<placement::Request, Mistake> {
        // The last policy holds, along with every `--map-by` that has only modifiers.
        let (modifiers, policies): (Vec<_>, Vec<_>) =
            self.map_by.iter().partition(|text| text.starts_with(':'));
        let text: String = policies.last().into_iter().chain(&modifiers).map(|text| text.as_str()).collect();
        let mut map: MapBy = text.parse().map_err(|why| Mistake(format!("--map-by: {why}")))?;
        map.cores = self.cpu_set.clone().or(map.cores);
        map.rankfile = self.rankfile.clone().or(map.rankfile);
        map.is_ordered |= self.bind_to.is_some_and(|to| to.is_ordered);
        let bind_to = self.bind_to.map(|to| to.level);
        Ok(placement::Request { per_host: self.ppn, map, rank_by: self.rank_by, bind_to })
    }
}
