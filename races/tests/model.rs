//! The detector with no job: PEs are values here, and take turns.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use proptest::prelude::*;
use races::{Atom, Detector, Finding, Kind, Layout, Location, Missing, Role, Thread};

struct Memory(usize, usize);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the last detector has gone.
        unsafe { libc::munmap(self.0 as *mut _, self.1) };
    }
}

/// A thread for each PE, and what they have found.
struct Job {
    threads: Vec<Thread>,
    found: Vec<Missing>,
}

fn word(pe: usize, word: usize) -> Location {
    Location::Symmetric { pe: pe as u32, offset: 8 * word }
}

impl Job {
    fn new(pes: u32) -> Self {
        let layout = Layout { pes, symmetric_len: 1 << 16 };
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE);
        // SAFETY: the kernel picks unused addresses.
        let start = unsafe { libc::mmap(ptr::null_mut(), layout.shared_len(), access, flags, -1, 0) };
        assert_ne!(start, libc::MAP_FAILED);
        let memory = Arc::new(Memory(start as usize, layout.shared_len()));
        // SAFETY: the memory is new, and each detector keeps it.
        let detector =
            |pe| unsafe { Detector::new(layout, pe, NonNull::new(start.cast()).unwrap(), memory.clone()) };
        Self {
            threads: (0..pes).map(|pe| Thread::new(Arc::new(detector(pe))).unwrap()).collect(),
            found: Vec::new(),
        }
    }

    fn touch(&mut self, pe: usize, role: Role, atom: Atom, location: Location, len: usize) {
        let thread = &mut self.threads[pe];
        let access = thread.access([1, 0], Kind::of_transfer(role, atom, 0, 0), String::new);
        thread.check(access, location, len);
        thread.issue(0);
        self.found.extend(thread.take_findings().into_iter().map(|finding| match finding {
            Finding::Race(race) => race.missing,
            Finding::Exhausted(what) => panic!("out of {what}"),
        }));
    }

    fn plain(&mut self, pe: usize, role: Role, location: Location) {
        self.touch(pe, role, Atom::NONE, location, 8);
    }

    fn add(&mut self, pe: usize, location: Location) {
        self.touch(pe, Role::PUT, Atom::new(8, false, false), location, 8);
    }

    fn tell(&mut self, from: usize, to: usize) {
        let stamp = self.threads[from].release();
        self.threads[to].acquire([stamp]);
    }
}

#[test]
fn a_counter_carries_the_data_of_more_pes_than_a_shadow_has_cells() {
    for unfenced in [None, Some(1), Some(19)] {
        let mut job = Job::new(20);
        for pe in 1..20 {
            job.plain(pe, Role::PUT, word(0, pe));
            if unfenced != Some(pe) {
                job.threads[pe].fence(0);
            }
            job.add(pe, word(0, 0));
        }
        job.threads[0].observe(word(0, 0), 8);
        job.touch(0, Role::STORE, Atom::NONE, word(0, 0), 8 * 20);
        assert_eq!(job.found, Vec::from_iter(unfenced.map(|_| Missing::FenceBeforeFlag)));
    }
}

#[test]
fn a_producer_far_ahead_of_its_consumer_causes_no_false_alarm() {
    let mut job = Job::new(3);
    job.plain(2, Role::STORE, word(2, 0));
    for item in 0..1000 {
        job.tell(2, 0);
        job.plain(0, Role::PUT, word(1, 2 * item));
        job.threads[0].fence(0);
        job.plain(0, Role::PUT, word(1, 2 * item + 1));
    }
    for item in 0..1000 {
        job.threads[1].observe(word(1, 2 * item + 1), 8);
        job.plain(1, Role::LOAD, word(1, 2 * item));
        job.plain(1, Role::GET, word(2, 0));
    }
    assert_eq!(job.found, []);
}

#[test]
fn what_one_pe_saw_arrive_has_arrived_for_those_that_it_tells() {
    for (teller, found) in [(1, &[][..]), (0, &[Missing::QuietForFence])] {
        let mut job = Job::new(3);
        job.plain(0, Role::PUT, word(1, 0));
        job.threads[0].fence(0);
        job.add(0, word(1, 1));
        job.threads[1].observe(word(1, 1), 8);
        job.tell(teller, 2);
        job.plain(2, Role::GET, word(1, 0));
        assert_eq!(job.found, found);
    }
}

#[derive(Clone, Debug)]
enum Step {
    Touch { role: Role, target: usize, start: usize, len: usize },
    Fence,
    Quiet,
    Tell(usize),
}

fn step() -> impl Strategy<Value = (usize, Step)> {
    let role = prop::sample::select(&[Role::LOAD, Role::STORE, Role::PUT, Role::GET, Role::PENDING_GET][..]);
    let touch = (role, 0..2_usize, 0..24_usize, 1..20_usize);
    let touch = touch.prop_map(|(role, target, start, len)| Step::Touch { role, target, start, len });
    (
        0..3_usize,
        prop_oneof![2 => touch, 1 => Just(Step::Fence), 2 => Just(Step::Quiet), 4 => (0..3_usize).prop_map(Step::Tell)],
    )
}

/// The rules, stated outright: whether step `later` races with an earlier one. `before[i]` has a bit for each step that
/// comes before step `i`.
fn races(steps: &[(usize, Step)], before: &[u64], later: usize) -> bool {
    let (pe, Step::Touch { role, target, start, len }) = steps[later] else { return false };
    (0..later).any(|earlier| {
        let (other, Step::Touch { role: its_role, target: its_target, start: its_start, len: its_len }) =
            steps[earlier]
        else {
            return false;
        };
        let overlap = target == its_target && start < its_start + its_len && its_start < start + len;
        let are_own = pe == other && role.is_by_program() && its_role.is_by_program();
        let settles = |i: usize| match steps[i] {
            (by, Step::Quiet) => by == other,
            (by, Step::Fence) => by == other && pe == other && [role, its_role] == [Role::PUT; 2],
            _ => false,
        };
        let is_ordered = match [Role::PUT, Role::PENDING_GET].contains(&its_role) {
            true => (earlier..later).any(|i| before[later] >> i & 1 == 1 && settles(i)),
            false => before[later] >> earlier & 1 == 1,
        };
        overlap && (role.writes() || its_role.writes()) && !are_own && !is_ordered
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(500))]

    /// Up to a run's first race nothing is reported, and that race is, unless its first access may have been pushed out.
    #[test]
    fn it_agrees_with_the_rules(steps in prop::collection::vec(step(), 1..60)) {
        let (mut job, mut known, mut before, mut touches) = (Job::new(3), [0_u64; 3], Vec::new(), [0; 2]);
        for (index, &(pe, ref step)) in steps.iter().enumerate() {
            before.push(known[pe]);
            known[pe] |= 1 << index;
            match *step {
                Step::Touch { role, target, start, len } => {
                    job.touch(pe, role, Atom::NONE, word(target, 0).shifted(start as isize), len);
                    touches[target] += 1;
                    if races(&steps, &before, index) {
                        prop_assert!(!job.found.is_empty() || touches[target] > 4);
                        break;
                    }
                }
                Step::Fence => job.threads[pe].fence(0),
                Step::Quiet => job.threads[pe].quiet(0),
                Step::Tell(to) => {
                    job.tell(pe, to);
                    known[to] |= known[pe];
                }
            }
            prop_assert_eq!(&job.found, &[]);
        }
    }
}
