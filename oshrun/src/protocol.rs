//! What the job and an agent say to each other. Both are the same program, and the handshake checks that they
//! are of one [`VERSION`], so these messages may change whenever that number does.

use std::ffi::OsString;

use modex::server::Message;
use modex::wire;
use modex::wire::Bytes;

use crate::placement::{Binding, Layout};

pub const VERSION: u32 = 1;

wire! {
    /// One of a PE's two outputs.
    #[derive(Copy)]
    pub enum Stream {
        Out = 0,
        Err = 1,
    }
}

wire! {
    /// Everything that an agent needs to start its PEs.
    pub struct Plan {
        /// Random, and no secret.
        pub job_id: u64,
        pub layout: Layout,
        pub binding: Binding,
        pub report_bindings: bool,
        /// The program and its arguments.
        pub command: Vec<OsString>,
        /// Variables to set, over the agent's own.
        pub variables: Vec<(OsString, OsString)>,
        /// Where oshrun was started, which other hosts may lack.
        pub folder: OsString,
        /// The folder that the user asked for, which every host must have.
        pub wdir: Option<OsString>,
        /// The bytes of output that an agent may have sent and not yet heard were written.
        pub window: u32,
        /// Whether PE 0's input comes as messages, rather than being the agent's own.
        pub relay_input: bool,
        /// Whether a person is watching the output, and wants to see prompts and progress bars at once.
        pub terminal: bool,
    }
}

wire! {
    /// How a job is to end.
    #[derive(Copy)]
    pub enum Ending {
        /// Ask the PEs to exit, and kill those that do not.
        Now = 0,
        /// First give busy PEs a moment: one may be about to print why all are leaving.
        Soon = 1,
        /// First give all PEs some seconds: they are handling the user's signal.
        Patient = 2,
        /// Kill them.
        Kill = 3,
    }
}

wire! {
    /// A PE that has exited in good order, after taking part in this many inits.
    #[derive(Copy)]
    pub struct Departure {
        pub rank: u32,
        pub inits: u32,
    }
}

wire! {
    /// From the job to an agent.
    pub enum Down {
        /// Tells the agent which host it is. `Launch` follows.
        Assign { host: u32, name: String } = 1,
        Launch { plan: Plan } = 2,
        Modex { message: Message } = 3,
        /// This much of the agent's output has been written.
        Written { bytes: u32 } = 4,
        /// Input for PE 0, or its end if empty. It answers [`Up::WantsInput`].
        Input { bytes: Bytes } = 5,
        Signal { signal: i32 } = 6,
        /// Of all PEs that have left, this one took part in the fewest inits.
        Left { departure: Departure, host_name: String } = 7,
        /// Asks for [`Up::States`].
        Query = 8,
        End { ending: Ending } = 9,
    }
}

wire! {
    /// From an agent to the job.
    pub enum Up {
        /// How many of each [`Level`](crate::placement::Level) the host has. It is a remote agent's first message.
        Census { counts: Vec<u32> } = 1,
        Modex { message: Message } = 2,
        /// Whole lines, unless a line is very long or is a prompt.
        Output { rank: u32, stream: Stream, bytes: Bytes } = 3,
        WantsInput = 4,
        /// A line for the user.
        Notice { text: String } = 5,
        /// Something failed, with an exit status that may be 0. With no `ending`, the other PEs may finish.
        Failed { status: u8, report: String, ending: Option<Ending> } = 6,
        /// A PE has ended the job, on a fatal error if there is a `message`.
        Aborted { status: u8, message: Option<String> } = 7,
        Left { departure: Departure } = 8,
        /// What the PEs are doing: each description with its ranks.
        States { states: Vec<(String, Vec<u32>)> } = 9,
        /// No process is left and all output has been sent.
        Done = 10,
    }
}

/// What a piece of output counts against [`Plan::window`]: tiny pieces are not free.
pub fn output_cost(bytes: &[u8]) -> u32 {
    bytes.len() as u32 + 64
}
