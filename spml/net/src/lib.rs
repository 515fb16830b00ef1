//! One-sided operations between hosts, over UCX or libfabric.

mod types;

use std::convert::Infallible;
use std::time::Duration;

pub use types::*;

/// Tries each library.
pub fn survey() -> Vec<Finding> {
    Vec::new()
}

/// Loads the chosen library.
pub fn open(_: Config) -> Result<Opened> {
    Err(Error("no transport is available".into()))
}

/// A transport with no memory registered yet.
pub struct Opened(Infallible);
/// A running transport.
pub struct Network(Infallible);
/// The operations of one context.
pub struct Channel(Infallible);

impl Opened {
    /// Whether registering pins memory.
    pub fn pins_memory(&self) -> bool {
        match self.0 {}
    }
    /// Whether remote atomics run on the CPU.
    pub fn cpu_atomics(&self) -> bool {
        match self.0 {}
    }
    /// Names the transport.
    pub fn describe(&self) -> String {
        match self.0 {}
    }
    /// Registers the regions.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn start(self, _: [Region; 3], _: Directory) -> Result<Network> {
        match self.0 {}
    }
}

impl Network {
    /// What peers need to reach this PE.
    pub fn blob(&self) -> Vec<u8> {
        match self.0 {}
    }
    /// Endpoints made.
    pub fn endpoints(&self) -> usize {
        match self.0 {}
    }
    /// Makes a channel.
    pub fn channel(&self, _exclusive: bool) -> Result<Channel> {
        match self.0 {}
    }
    /// Moves traffic.
    pub fn progress(&self) -> bool {
        match self.0 {}
    }
    /// Sleeps.
    pub fn idle(&self, _at_most: Duration) {
        match self.0 {}
    }
    /// Closes.
    pub fn shutdown(&self, _barrier: &dyn Fn() -> Result<()>) -> Result<()> {
        match self.0 {}
    }
}

impl Channel {
    /// Writes.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn put(&self, _: Remote, _: *const u8, _: usize) -> Result<()> {
        match self.0 {}
    }
    /// Starts a write.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn put_nbi(&self, _: Remote, _: *const u8, _: usize) -> Result<()> {
        match self.0 {}
    }
    /// Reads.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn get(&self, _: *mut u8, _: Remote, _: usize) -> Result<()> {
        match self.0 {}
    }
    /// Starts a read.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn get_nbi(&self, _: *mut u8, _: Remote, _: usize) -> Result<()> {
        match self.0 {}
    }
    /// Writes blocks.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn put_strided(&self, _: Remote, _: *const u8, _: Strides) -> Result<()> {
        match self.0 {}
    }
    /// Reads blocks.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn get_strided(&self, _: *mut u8, _: Remote, _: Strides) -> Result<()> {
        match self.0 {}
    }
    /// Updates a word.
    pub fn atomic(&self, _: Remote, _: Atomic) -> Result<()> {
        match self.0 {}
    }
    /// Updates and fetches.
    pub fn fetch(&self, _: Remote, _: Atomic) -> Result<u64> {
        match self.0 {}
    }
    /// Starts a fetch.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn fetch_nbi(&self, _: *mut u8, _: Remote, _: Atomic) -> Result<()> {
        match self.0 {}
    }
    /// Writes, then signals.
    ///
    /// # Safety
    /// The memory must stay valid until the operation is complete.
    pub unsafe fn put_signal(
        &self,
        _: Remote,
        _: *const u8,
        _: usize,
        _signal: Remote,
        _: Atomic,
        _blocking: bool,
    ) -> Result<()> {
        match self.0 {}
    }
    /// Orders.
    pub fn fence(&self) -> Result<()> {
        match self.0 {}
    }
    /// Completes.
    pub fn quiet(&self) -> Result<()> {
        match self.0 {}
    }
    /// Completes towards some PEs.
    pub fn quiet_pes(&self, _: &[u32]) -> Result<()> {
        match self.0 {}
    }
    /// Starts or ends a batch session.
    pub fn session(&self, _batch: bool) -> Result<()> {
        match self.0 {}
    }
}
