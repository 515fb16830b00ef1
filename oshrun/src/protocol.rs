//! What the job and an agent say to each other. Both are the same program, and the handshake checks that they
//! are of one [`VERSION`], so these messages may change whenever that number does.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use borsh::{BorshDeserialize, BorshSerialize};
use modex::protocol::wire::Bytes;
use modex::server::Message;

use crate::placement::{Binding, RankMap};

pub const VERSION: u32 = 2;

/// An [`OsString`] that can be sent.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct OsBytes(Vec<u8>);

impl OsBytes {
    pub fn new(text: impl Into<OsString>) -> Self {
        Self(text.into().into_vec())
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

/// Everything that an agent needs to start its PEs.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Plan {
    /// Random, and no secret.
    pub job_id: u64,
    pub ranks: RankMap,
    pub binding: Binding,
    pub report_bindings: bool,
    /// The program and its arguments.
    pub command: Vec<OsBytes>,
    /// Variables to set, over the agent's own.
    pub variables: Vec<(OsBytes, OsBytes)>,
    /// Where oshrun was started, which other hosts may lack.
    pub folder: OsBytes,
    /// The folder that the user asked for, which every host must have.
    pub wdir: Option<OsBytes>,
    /// The bytes of output that an agent may have sent and not yet heard were written.
    pub output_credit: u32,
    /// Whether PE 0's input comes as messages, rather than being the agent's own.
    pub relay_input: bool,
    /// Whether a person is watching the output, and wants to see prompts and progress bars at once.
    pub terminal: bool,
}

/// How a job is to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Ending {
    /// Ask the PEs to exit, and kill those that do not.
    Now,
    /// First give busy PEs a moment: one may be about to print why all are leaving.
    Soon,
    /// First give all PEs some seconds: they are handling the user's signal.
    Patient,
    /// Kill them.
    Kill,
}

/// A PE that has exited in good order, after taking part in this many inits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Departure {
    pub rank: u32,
    pub inits: u32,
}

/// From the job to an agent.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Down {
    /// Tells the agent which host it is. `Launch` follows.
    Assign {
        host: u32,
        name: String,
    },
    Launch {
        plan: Plan,
    },
    Modex {
        message: Message,
    },
    /// This much of the agent's output has been written.
    Written {
        bytes: u32,
    },
    /// Input for PE 0, or its end if empty. It answers [`Up::WantsInput`].
    Input {
        bytes: Bytes,
    },
    Signal {
        signal: i32,
    },
    /// Of all PEs that have left, this one took part in the fewest inits.
    Left {
        departure: Departure,
        host_name: String,
    },
    /// Asks for [`Up::States`].
    Query,
    /// Asks for [`Up::Stopped`], about a PE of the agent's.
    IsStopped {
        rank: u32,
    },
    /// Answers [`Up::IsStopped`].
    Stopped {
        rank: u32,
        is_stopped: bool,
    },
    End {
        ending: Ending,
    },
}

/// From an agent to the job.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Up {
    /// How many of each [`Level`](crate::placement::Level) the host has. It is a remote agent's first message.
    Topology {
        counts: Vec<u32>,
    },
    Modex {
        message: Message,
    },
    /// Whole lines, unless a line is very long or is a prompt.
    Output {
        rank: u32,
        stream: Stream,
        bytes: Bytes,
    },
    WantsInput,
    /// A line for the user.
    Notice {
        text: String,
    },
    /// Something failed, with an exit status that may be 0. With no `ending`, the other PEs may finish.
    Failed {
        status: u8,
        report: String,
        ending: Option<Ending>,
    },
    /// A PE has ended the job, on a fatal error if there is a `message`.
    Aborted {
        status: u8,
        message: Option<String>,
    },
    Left {
        departure: Departure,
    },
    /// What the PEs are doing: each description with its ranks.
    States {
        states: Vec<(String, Vec<u32>)>,
    },
    /// A PE wants to know whether another is stopped.
    IsStopped {
        rank: u32,
    },
    Stopped {
        rank: u32,
        is_stopped: bool,
    },
    /// No process is left and all output has been sent.
    Done,
}

/// What a piece of output counts against [`Plan::output_credit`]: tiny pieces are not free.
pub fn output_cost(bytes: &[u8]) -> u32 {
    bytes.len() as u32 + 64
}
