//! What there is to draw. A view only reads its world.

mod debug;
mod instances;

pub use debug::{Arrow, Voxel, VoxelKind, field_arrows, voxels};
pub use instances::{Canvas, FLOATS_PER_INSTANCE, write_instances};
