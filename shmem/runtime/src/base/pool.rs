//! What handles to teams and contexts point to.
//!
//! A handle is the address of an entry that is never freed, so using one takes no lock, and using a destroyed
//! one is an error rather than a crash.

use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::sync::Mutex;

use super::locked;

/// A destroyed handle is not given out again until this many more have been destroyed.
const QUARANTINE: usize = 64;

/// What a handle points to.
pub struct Entry<T>(UnsafeCell<Option<T>>);

// SAFETY: an entry changes only when its object is made or destroyed, which the specification lets no use overlap.
unsafe impl<T: Send + Sync> Sync for Entry<T> {}

impl<T> Entry<T> {
    /// The object, unless it has been destroyed.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: see above.
        unsafe { &*self.0.get() }.as_ref()
    }

    fn replace(&self, value: Option<T>) -> Option<T> {
        // SAFETY: see above.
        unsafe { self.0.get().replace(value) }
    }
}

/// The entries for one kind of object. Dropping it destroys the objects that are left.
pub struct Pool<T: 'static> {
    reuse: bool,
    lists: Mutex<Lists<T>>,
}

struct Lists<T: 'static> {
    all: Vec<&'static Entry<T>>,
    vacant: VecDeque<&'static Entry<T>>,
}

impl<T> Pool<T> {
    /// Without `reuse`, a destroyed handle is recognized for ever, at the cost of its entry's memory.
    pub fn new(reuse: bool) -> Self {
        Self { reuse, lists: Mutex::new(Lists { all: Vec::new(), vacant: VecDeque::new() }) }
    }

    pub fn insert(&self, value: T) -> &'static Entry<T> {
        let mut lists = locked(&self.lists);
        let vacant = (lists.vacant.len() > QUARANTINE).then(|| lists.vacant.pop_front()).flatten();
        let entry = vacant.unwrap_or_else(|| {
            let entry = Box::leak(Box::new(Entry(UnsafeCell::new(None))));
            lists.all.push(entry);
            entry
        });
        entry.replace(Some(value));
        entry
    }

    pub fn remove(&self, entry: &'static Entry<T>) -> Option<T> {
        // Locked first, so that `for_each` never sees an object go.
        let mut lists = locked(&self.lists);
        let value = entry.replace(None)?;
        if self.reuse {
            lists.vacant.push_back(entry);
        }
        Some(value)
    }

    pub fn for_each(&self, visit: impl FnMut(&T)) {
        locked(&self.lists).all.iter().filter_map(|entry| entry.get()).for_each(visit);
    }
}

impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        locked(&self.lists).all.iter().for_each(|entry| drop(entry.replace(None)));
    }
}
