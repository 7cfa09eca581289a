//! Baking a level: reading a scene's geometry, turning that into cells at once or on a thread, and describing the result.

mod job;
mod reads;
mod script_triangles;
pub(crate) mod shapes;
pub(crate) mod sources;

pub use job::{Baked, Failure, Job, Order, Recipe};
pub use reads::{Floor, bake_info};
pub use script_triangles::ScriptTriangles;
