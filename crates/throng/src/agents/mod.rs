//! What is stored for each agent, and once for each group.

mod arms;
mod column;
mod columns;
mod defence;
mod group;
mod preset;
mod rights;
mod roster;
mod rows;
mod senses;
mod slots;

pub use arms::{Attack, AttackKind, Blow, Choice, Effects, Growth, MAX_LEVEL, Stat, TEAMS};
pub(crate) use arms::{check_damage, check_team};
pub(crate) use column::Column;
pub(crate) use columns::{Body, Flags, Gait, Kinematics, Manner, NavCache, SteeringState};
pub use defence::{Critical, DamageType, Defence};
pub(crate) use group::{Group, Groups};
pub use group::{GroupSettings, Movement};
pub use preset::Preset;
pub(crate) use rights::Rights;
pub(crate) use roster::Roster;
pub(crate) use rows::{Known, ROW_BYTES, row_from_bytes, row_to_bytes};
pub(crate) use senses::EYE_HEIGHT;
pub use senses::Senses;
pub(crate) use slots::{Place, Slots, entry};
