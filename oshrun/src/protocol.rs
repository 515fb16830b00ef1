//! What the job and an agent say to each other. Both are the same program, and the invitation checks that they
//! are of one [`VERSION`], so these messages may change whenever that number does.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};
use modex::protocol::wire::Bytes;
use modex::server::Message;

use crate::cores::CoreList;
use crate::placement::{Binding, Level, RankMap};

pub const VERSION: u32 = 3;

/// An [`OsString`] that can be sent.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct OsBytes(Vec<u8>);

impl OsBytes {
    pub fn new(text: impl Into<OsString>) -> Self {
        Self(text.into().into_vec())
    }
}

impl AsRef<Path> for OsBytes {
    fn as_ref(&self) -> &Path {
        Path::new(&**self)
    }
}

impl Deref for OsBytes {
    type Target = OsStr;

    fn deref(&self) -> &OsStr {
        OsStr::from_bytes(&self.0)
    }
}

/// One of a PE's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Stream {
    Out,
    Err,
}

/// One of the job's programs. Its ranks follow those of the section before.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct SectionPlan {
    pub ranks: RankMap,
    /// The program and its arguments.
    pub command: Vec<OsBytes>,
    /// Variables to set, over the agent's own.
    pub variables: Vec<(OsBytes, OsBytes)>,
    /// The folder that the user asked for, which the section's hosts must have.
    pub wdir: Option<OsBytes>,
}

/// Where the PEs' standard streams lead.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Streams {
    /// The PE that reads the job's input.
    pub reader: Option<u32>,
    /// Whether that input comes as messages, rather than being the agent's own.
    pub relay_input: bool,
    /// Whether a PE's errors join its output.
    pub merge: bool,
    /// Whether output is passed on as it comes, and not in whole lines.
    pub raw: bool,
    /// A folder for the PEs' output, which then does not go to the job.
    pub folder: Option<OsBytes>,
    /// The bytes of output that an agent may have sent and not yet heard were written.
    pub credit: u32,
    /// Whether a person is watching the output, and wants to see prompts and progress bars at once.
    pub terminal: bool,
}

/// Everything that an agent needs to start its PEs.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Plan {
    /// Random, and no secret.
    pub job_id: u128,
    pub sections: Vec<SectionPlan>,
    pub binding: Binding,
    pub report_bindings: bool,
    /// Whether the user wants no notices.
    pub is_quiet: bool,
    /// Where oshrun was started, which other hosts may lack.
    pub folder: OsBytes,
    /// An installation whose commands and libraries come first for the PEs.
    pub prefix: Option<OsBytes>,
    pub streams: Streams,
}

impl Plan {
    pub fn pes(&self) -> u32 {
        self.sections.iter().map(|section| section.ranks.pes()).sum()
    }

    /// The host of each rank.
    pub fn hosts(&self) -> Vec<u32> {
        self.sections.iter().flat_map(|section| section.ranks.hosts()).collect()
    }
}

/// How a job is to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Ending {
    /// Ask the PEs to exit, and kill those that do not.
    Now,
    /// First give busy PEs a moment: one may be about to print why all are leaving.
    Soon,
    /// The same, and then have the PEs exit normally: one has called `shmem_global_exit` with this status.
    Exit(u8),
    /// First give all PEs some seconds: they are handling the user's signal.
    Patient,
    /// Kill them.
    Kill,
}

/// A PE that has exited in good order, after taking part in this many inits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct CleanExit {
    pub rank: u32,
    pub inits: u32,
}

/// What an agent finds when it looks at its PEs.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Findings {
    /// Whether PEs are left, and each is in the same wait as at the last survey, with nothing in flight.
    pub is_stalled: bool,
    /// The ranks that a signal or a debugger has stopped.
    pub stopped: Vec<u32>,
    /// What the PEs are doing, if that was asked for: each description with its ranks.
    pub states: Option<Vec<(String, Vec<u32>)>>,
}

/// From the job to an agent.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Down {
    /// Tells the agent which host it is, and which `unit`s there it may use if not all. `Launch` follows.
    Assign { host: u32, name: String, cores: Option<CoreList>, unit: Level },
    /// What a rank file gives each of the agent's PEs. It comes before `Launch`.
    Pin(Vec<Option<CoreList>>),
    /// Starts the PEs.
    Launch(Plan),
    /// For the host's modex server.
    Modex(Message),
    /// So many bytes of the agent's output have been written.
    Written(u32),
    /// Input for the PE that reads it, or its end if empty. It answers [`Up::WantsInput`].
    Input(Bytes),
    /// A signal for every process of the job.
    Signal(i32),
    /// Of all PEs that have left, this one took part in the fewest inits.
    Left { exit: CleanExit, host_name: String },
    /// Asks for [`Up::Findings`]. Putting them in words takes time, since it reads the programs' symbols.
    Survey { in_words: bool },
    /// Answers [`Up::IsStopped`].
    Stopped { rank: u32, is_stopped: bool },
    /// Ends the PEs.
    End(Ending),
}

/// From an agent to the job.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Up {
    /// How many of each [`Level`] the host has. A remote agent answers `Assign` with it.
    Topology(Vec<u32>),
    /// For the job's modex server.
    Modex(Message),
    /// Whole lines, unless a line is very long or is a prompt.
    Output { rank: u32, stream: Stream, bytes: Bytes },
    /// The PE that reads the input has been given all of it so far.
    WantsInput,
    /// A line for the user.
    Notice(String),
    /// Something failed, with an exit status that may be 0. With no `ending`, the other PEs may finish.
    Failed { status: u8, report: String, ending: Option<Ending> },
    /// Reports that output has been lost, which fails even a job that was ending well.
    Lost(String),
    /// A PE has ended the job, on a fatal error if there is a `message`.
    Aborted { status: u8, message: Option<String> },
    /// A PE has exited in good order.
    Left(CleanExit),
    /// Answers [`Down::Survey`].
    Findings(Findings),
    /// A PE wants to know whether another is stopped.
    IsStopped { rank: u32 },
    /// No process is left and all output has been sent.
    Done,
}

impl Up {
    /// A failure that ends the job at once.
    pub fn failure(status: u8, report: String) -> Self {
        Self::Failed { status, report, ending: Some(Ending::Now) }
    }

    /// An end by the user's `signal`, which the PEs get time to handle.
    pub fn interruption(signal: i32, report: String) -> Self {
        Self::Failed { status: 128 + signal as u8, report, ending: Some(Ending::Patient) }
    }
}

/// What a piece of output counts against [`Streams::credit`]: tiny pieces are not free.
pub fn output_cost(bytes: &[u8]) -> u32 {
    bytes.len() as u32 + 64
}
