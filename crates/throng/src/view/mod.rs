//! What there is to draw. A view only reads its world.

mod debug;
mod instances;
mod shots;

pub use debug::{Arrow, SectorCell, Voxel, VoxelKind, cached_routes, field_arrows, sectors, voxels};
pub use instances::{Canvas, FLOATS_PER_FLAT_INSTANCE, FLOATS_PER_INSTANCE, write_flat_instances, write_instances};
pub use shots::{write_flat_projectiles, write_projectiles};
