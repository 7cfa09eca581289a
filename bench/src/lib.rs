//! Scenes that tests and benchmarks share, and the independent checks that they are judged by.

pub mod data;
pub mod decoders;
pub mod heap;
pub mod map;
pub mod mutants;
pub mod oracle;
pub mod party;
pub mod samples;
pub mod scenes;
pub mod sites;
pub mod trials;
