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

/// An object that has a handle.
pub trait Pooled {
    /// What short paths need to know of it. That of a destroyed object is the default.
    type Summary: Copy + Default;

    fn summary(&self) -> Self::Summary {
        Self::Summary::default()
    }
}

/// What a handle points to. The summary comes first, where C can find it.
#[repr(C)]
pub struct Entry<T: Pooled> {
    summary: UnsafeCell<T::Summary>,
    object: UnsafeCell<Option<T>>,
}

// SAFETY: an entry changes only when its object is made or destroyed, which the specification lets no use overlap.
unsafe impl<T: Pooled + Send + Sync> Sync for Entry<T> {}

impl<T: Pooled> Entry<T> {
    /// The object, unless it has been destroyed.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: see above.
        unsafe { &*self.object.get() }.as_ref()
    }

    #[inline(always)]
    pub fn summary(&self) -> T::Summary {
        // SAFETY: see above.
        unsafe { *self.summary.get() }
    }

    fn replace(&self, value: Option<T>) -> Option<T> {
        // SAFETY: see above.
        unsafe {
            *self.summary.get() = value.as_ref().map(T::summary).unwrap_or_default();
            self.object.get().replace(value)
        }
    }
}

/// The entries for one kind of object. Dropping it destroys the objects that are left.
pub struct Pool<T: Pooled + 'static> {
    reuse: bool,
    lists: Mutex<Lists<T>>,
}

struct Lists<T: Pooled + 'static> {
    all: Vec<&'static Entry<T>>,
    vacant: VecDeque<&'static Entry<T>>,
}

impl<T: Pooled> Pool<T> {
    /// Without `reuse`, a destroyed handle is recognized for ever, at the cost of its entry's memory.
    pub fn new(reuse: bool) -> Self {
        Self { reuse, lists: Mutex::new(Lists { all: Vec::new(), vacant: VecDeque::new() }) }
    }

    pub fn insert(&self, value: T) -> &'static Entry<T> {
        let mut lists = locked(&self.lists);
        let vacant = (lists.vacant.len() > QUARANTINE).then(|| lists.vacant.pop_front()).flatten();
        let entry = vacant.unwrap_or_else(|| {
            let entry = Box::leak(Box::new(Entry { summary: UnsafeCell::default(), object: None.into() }));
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

    /// Has a pool without `reuse` give out an entry again that has been removed.
    pub fn recycle(&self, entry: &'static Entry<T>) {
        locked(&self.lists).vacant.push_back(entry);
    }

    pub fn for_each(&self, visit: impl FnMut(&T)) {
        locked(&self.lists).all.iter().filter_map(|entry| entry.get()).for_each(visit);
    }
}

impl<T: Pooled> Drop for Pool<T> {
    fn drop(&mut self) {
        locked(&self.lists).all.iter().for_each(|entry| drop(entry.replace(None)));
    }
}
