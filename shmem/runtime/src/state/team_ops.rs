//! What the collective algorithms run on.

use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::{AtomicU32, AtomicU64};

use spml::{Atomic, AtomicOp, Completion};

use super::runtime::Runtime;
use super::waiting::Waiting;
use crate::base::Call;

/// The runtime, for the length of one collective.
pub struct SpmlOps<'a> {
    runtime: &'a Runtime,
    call: Call,
}

impl Runtime {
    #[inline]
    pub fn team_ops(&self, call: Call) -> SpmlOps<'_> {
        SpmlOps { runtime: self, call }
    }
}

impl scoll::TeamOps for SpmlOps<'_> {
    #[inline]
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        self.call.expect(self.runtime.node.pointer(address, pe)).expect("the PE is a neighbour")
    }

    #[inline]
    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the contract is the same.
        unsafe { spml::direct::copy(dest, source, len) }
    }

    unsafe fn put(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the contract is the same.
        self.call.expect(unsafe {
            self.runtime.own.put(&self.runtime.node, dest, source, len, pe, Completion::Blocking)
        });
    }

    unsafe fn put_signal(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        flag: &AtomicU64,
        amount: u64,
        pe: u32,
    ) {
        let signal =
            (flag.as_ptr().cast(), Atomic { op: AtomicOp::Add, wide: true, operand: amount, compare: 0 });
        let Runtime { own, node, .. } = self.runtime;
        // SAFETY: the contract is the same.
        self.call
            .expect(unsafe { own.put_signal(node, (dest, source, len), signal, pe, Completion::Blocking) });
    }

    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the contract is the same.
        self.call.expect(unsafe {
            self.runtime.own.get(&self.runtime.node, dest, source, len, pe, Completion::Blocking)
        });
    }

    fn fence(&self) {
        self.call.expect(self.runtime.own.fence());
    }

    #[inline]
    fn wait(&self, mut done: impl FnMut() -> bool) {
        let mut waiting = Waiting::new(self.runtime, self.call);
        while !done() {
            waiting.pause();
        }
    }

    #[inline]
    fn sleep_on(&self, word: &AtomicU32, sleepers: &AtomicU32, done: impl Fn(u32) -> bool) {
        let mut waiting = Waiting::new(self.runtime, self.call);
        // Acquire: the word publishes what its writers did before.
        while let Some(seen) = Some(word.load(Acquire)).filter(|&seen| !done(seen)) {
            let stage = waiting.backoff.pause_on(word, seen, sleepers);
            waiting.note(stage, || None);
        }
    }

    #[inline]
    fn wake(&self, word: &AtomicU32, sleepers: &AtomicU32) {
        spml::wake(word, sleepers);
    }
}
