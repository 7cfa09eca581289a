//! All that differs between 2D and 3D in talking to the simulation. A 2D world lies flat at height 0, with its y along
//! the simulation's z, and its pixels are turned into metres here.

mod screen;
mod typed;

pub use typed::*;
