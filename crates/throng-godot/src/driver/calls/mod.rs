//! The calls of scripts that take more than building one command. Their help is on the classes in `nodes`, which
//! convert vectors and forward to here.

mod agents;
mod appearance;
mod behavior;
mod combat;
mod groups;
mod orders;
mod queries;
mod sites;

pub use agents::{FAILURE_NONE, STATUS_DEAD};
pub use combat::{EFFECT_FLAGS, fire};
pub use groups::GroupHandle;
pub use orders::{MOVE_ATTACKING, MOVE_KEEP_FACING, MOVE_KEEP_SHAPE, MOVE_NEARBY, MOVE_QUEUED, MoveOptions};
pub use sites::find_site;
