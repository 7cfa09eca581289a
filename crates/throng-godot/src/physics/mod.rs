//! Where agents meet the engine's physics: the bodies that are lent to them, and the shapes of props that push them.

mod body;
mod cylinders;
mod pool;

pub use body::{AgentBody2D, AgentBody3D, Step};
pub use cylinders::cylinders_in_box;
pub use pool::{BodyPool, PoolLimits};
