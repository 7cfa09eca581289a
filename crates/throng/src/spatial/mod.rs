//! Where agents are kept so that they can be found by position.
//!
//! Moving agents are sorted by grid cell in each round of steering, so a neighbourhood is a few runs of adjacent rows. Resting and
//! sleeping agents lie in buckets that change only when one comes or goes.

mod bulk;
mod features;
mod grid;
mod movers;
mod presence;
mod query;
mod resting;
mod shapes;
mod sorting;
mod store;
mod validate;

pub(crate) use features::Features;
pub(crate) use grid::Grid;
pub(crate) use movers::{Movers, ROWS_PER_PIECE};
pub(crate) use query::distance_to_body;
pub(crate) use resting::{Bucket, Resting};
pub(crate) use shapes::Cylinder;
pub use shapes::{Frustum, Shape};
pub(crate) use store::{AHEAD, Store};
