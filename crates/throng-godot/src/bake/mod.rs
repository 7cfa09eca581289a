//! Baking a level: reading a scene's geometry, and turning that into cells at once or on a thread.

pub(crate) mod shapes;
pub(crate) mod sources;
