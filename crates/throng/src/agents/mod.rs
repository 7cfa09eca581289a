//! What is stored for each agent, and once for each group.

mod arms;
mod column;
mod columns;
mod group;
mod preset;
mod rows;
mod slots;

pub use arms::{Attack, AttackKind, Blow, Choice, Effects, Growth, MAX_LEVEL, Stat, TEAMS};
pub(crate) use arms::{check_damage, check_team};
pub(crate) use column::Column;
pub(crate) use columns::{Body, Flags, Gait, Kinematics, Manner, NavCache, SteeringState};
pub(crate) use group::{Group, Groups};
pub use group::{GroupSettings, Movement};
pub use preset::Preset;
pub(crate) use rows::{Known, ROW_BYTES, row_from_bytes, row_to_bytes};
pub(crate) use slots::{Place, Slots, entry};
