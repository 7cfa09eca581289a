//! The version of everything that is stored or sent. Raise one when its test says so, once between releases.
//!
//! `tests/schemas` has the layout of each version, and a test fails when a layout differs from its version's.

/// Raised with every change that gives the same commands a different checksum.
pub const SIMULATION_VERSION: u32 = 2;

/// The durable part of a save. Every earlier version must still be read: see `save/migration.rs`.
pub(crate) const SAVE: u32 = 2;
/// The resume part of a save. Only this version is read, and a save with another is rebuilt from its durable part.
pub const RESUME: u32 = 2;
/// Every earlier version must still be read.
pub(crate) const REPLAY: u32 = 2;
/// A baked level. Every earlier version must still be read.
pub(crate) const LEVEL: u32 = 2;
/// Packets. A host refuses a client with another version.
pub(crate) const PROTOCOL: u32 = 2;
