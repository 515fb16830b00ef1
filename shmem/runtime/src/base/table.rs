//! A hash table that only grows, and so can be read with no lock.

use std::sync::OnceLock;

/// Room for `N` entries, of which the owner must leave some unused.
pub struct Table<K, V, const N: usize>([OnceLock<Box<(K, V)>>; N]);

impl<K, V, const N: usize> Default for Table<K, V, N> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; N])
    }
}

/// A key that can say where to look for it.
pub trait Key: Copy + Eq {
    /// A number that differs between most keys.
    fn digest(self) -> usize;
}

impl<K: Key, V, const N: usize> Table<K, V, N> {
    #[inline]
    fn probe(&self, key: K) -> impl Iterator<Item = &OnceLock<Box<(K, V)>>> {
        let home = key.digest().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        (home..home + N).map(|index| &self.0[index % N])
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.probe(key).map_while(OnceLock::get).find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// The value of `key`, which is `value` unless it had one.
    pub fn insert(&self, key: K, value: V) -> &V {
        let mut new = Some(Box::new((key, value)));
        let mut entries =
            self.probe(key).map(|cell| cell.get_or_init(|| new.take().expect("placed only once")));
        &entries.find(|entry| entry.0 == key).expect("the table has room").1
    }
}
