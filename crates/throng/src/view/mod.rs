//! What there is to draw. A view only reads its world.

mod bands;
mod corpse;
mod culling;
mod debug;
mod eye;
mod frame;
mod gather;
mod instance;
mod looks;
mod occlusion;
mod overlays;
mod padding;
mod playback;
mod pose;
mod reach;
mod reels;
mod rows;
mod shots;
#[doc(hidden)]
pub mod skinning;
mod style;
mod variety;

pub use bands::Sorter;
pub use debug::{Arrow, SectorCell, Voxel, VoxelKind, cached_routes, field_arrows, sectors, voxels};
pub use eye::Eye;
pub use frame::{Frame, drawn_position};
pub use looks::{DrawTime, Dress, Ending, Looks};
pub use overlays::{Overlay, VariantField};
#[doc(hidden)]
pub use padding::{CullingSchedule, Padding};
pub use reach::{Reach, Strip, reach};
pub use rows::{Expander, FLOATS_PER_FLAT_INSTANCE, FLOATS_PER_INSTANCE};
pub use shots::{write_flat_projectiles, write_projectiles};
pub use style::{Act, Bars, Clip, MAX_DETAILS, MAX_FRAMES, MAX_PARTS, Reel, Style, Variants};
