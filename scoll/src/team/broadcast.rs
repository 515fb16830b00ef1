//! The broadcast.

use std::ops::Range;

use either::Either::{Left, Right};

use super::hosts::Across;
use super::{Team, apart, arguments};
use crate::between::slice;
use crate::plan::Spread;
use crate::slot::ANNOUNCEMENT_LEN;
use crate::{Kind, TeamOps};

impl Team {
    /// Copies `len` bytes of `source` on `root` to `dest` on the others, and on the root too if `to_root`.
    ///
    /// # Safety
    /// See [`Team`].
    #[inline]
    pub unsafe fn broadcast<'a>(
        &'a self,
        ops: &'a impl TeamOps,
        (dest, source, len): (*mut u8, *const u8, usize),
        root: u32,
        to_root: bool,
    ) -> impl Future<Output = ()> {
        let host = self.begin(ops, Kind::Broadcast, arguments(len, root));
        // SAFETY: the caller vouches for the arrays, and each step is between the barriers it needs.
        unsafe {
            if let Some(across) = self.across(host) {
                Right(apart(move || across.broadcast((dest, source, len), root, to_root)))
            } else if host.can_exchange(len) {
                // The root waits for nobody, and the others only for the root.
                let is_root = self.rank == root;
                Left(host.exchange((source, if is_root { len } else { 0 }), (root, 1), move |_, bytes| {
                    if to_root || !is_root {
                        ops.copy(dest, bytes, len);
                    }
                }))
            } else {
                Right(apart(move || {
                    host.together(move || host.broadcast(dest, source, len, root, (!to_root).then_some(root)))
                }))
            }
        }
    }
}

impl<F: TeamOps> Across<'_, F> {
    async unsafe fn broadcast(
        self,
        (dest, source, len): (*mut u8, *const u8, usize),
        root: u32,
        to_root: bool,
    ) {
        let (host, plans, map) = (&self.host, &self.space.plans, &self.hosts.map);
        let (root_host, place) = map.place(root);
        let is_here = root_host == self.hosts.index;
        if len <= ANNOUNCEMENT_LEN && self.runs_ahead() {
            let (data, speaker) = (host.slot.announcement.as_ptr(), if is_here { place } else { 0 });
            let rank = |host| if host == root_host { root } else { map.ranks(host).at(0) };
            // SAFETY: the bytes fit the slot, where they stay until every member has entered the next turn.
            return unsafe {
                if self.rank == root {
                    host.ops.copy(data, source, len);
                }
                if host.index() == speaker {
                    self.among((map.count(), self.hosts.index), rank, async |peers| {
                        peers.announce(plans.barrier, (data, len), &host.slot.announced, root_host).await
                    })
                    .await;
                }
                host.barrier().await;
                if to_root || self.rank != root {
                    host.ops.copy(dest, host.at(speaker, data), len);
                }
            };
        }
        let ((lanes, spread), is_eager) = (plans.broadcast(len), plans.is_eager(len));
        let bytes_of = |lane| slice(lane, len.div_ceil(lanes as usize).next_multiple_of(64), len);

        let landing = match spread {
            Spread::Butterfly(_) => self.turn_into(dest, is_eager).await,
            Spread::Trees { .. } => Some(self.turn()).filter(|_| is_eager).unwrap_or(dest),
        };
        host.barrier().await;
        // SAFETY: each lane's bytes lie within the arrays, and are read only after the barrier that follows their arrival.
        unsafe {
            self.in_lanes(lanes, async |peers| {
                let (bytes, held) =
                    (bytes_of(host.index()), if is_here { host.at(place, source) } else { landing });
                match spread {
                    Spread::Butterfly(radices) => {
                        let owned = |hosts: Range<u32>| {
                            Vec::from_iter(hosts.contains(&root_host).then(|| bytes.clone()))
                        };
                        peers.allgather(radices, landing, held, owned).await
                    }
                    Spread::Trees { trees, pieces } => {
                        let arrays =
                            (landing.add(bytes.start), held.add(bytes.start).cast_const(), bytes.len());
                        peers.broadcast((trees, pieces), arrays, root_host, is_eager).await
                    }
                }
            })
            .await;
            if is_here {
                host.broadcast(dest, source, len, place, (!to_root).then_some(place));
                return host.barrier().await;
            }
            host.barrier().await;
            for lane in (0..lanes).filter(|&lane| is_eager || lane != host.index()) {
                let bytes = bytes_of(lane);
                host.ops.copy(dest.add(bytes.start), host.at(lane, landing).add(bytes.start), bytes.len());
            }
        }
        if !is_eager {
            host.barrier().await;
        }
    }
}
