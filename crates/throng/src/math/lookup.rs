//! A hash map that cannot be iterated, so that its order cannot reach the simulation.

#![allow(clippy::disallowed_types)]

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::random::mix;

#[derive(Clone, Default)]
pub(crate) struct Lookup(HashMap<u64, u32, BuildHasherDefault<Mixer>>);

impl Lookup {
    #[inline]
    pub fn get(&self, key: u64) -> Option<u32> {
        self.0.get(&key).copied()
    }

    pub fn get_or_insert_with(&mut self, key: u64, make: impl FnOnce() -> u32) -> u32 {
        *self.0.entry(key).or_insert_with(make)
    }

    pub fn insert(&mut self, key: u64, value: u32) {
        self.0.insert(key, value);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn remove(&mut self, key: u64) {
        self.0.remove(&key);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether `test` holds for every key and its value. It must have no effects, or the order would show.
    pub fn all(&self, test: impl Fn(u64, u32) -> bool) -> bool {
        self.0.iter().all(|(&key, &value)| test(key, value))
    }
}

impl serde::Serialize for Lookup {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = Vec::from_iter(&self.0);
        entries.sort_unstable();
        entries.serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for Lookup {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<(u64, u32)>::deserialize(deserializer)?.into_iter().collect()))
    }
}

#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0 = mix(self.0 ^ key);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
