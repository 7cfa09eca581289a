//! What is stored for each agent, and once for each group.

mod columns;
mod group;
mod slots;

pub(crate) use columns::{Body, Effort, Flags, Gait, Pilot, Recall};
pub(crate) use group::{Group, Groups};
pub use group::{GroupSettings, Movement};
pub(crate) use slots::{Place, Slots};
