//! Refusals. Each names its cause and its remedy, and means that nothing changed.

use glam::{IVec2, Vec3};

/// The farthest that any position may lie from the origin along an axis, in metres.
pub const MAX_COORDINATE: f32 = 1_000_000.0;

/// Why a call was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("{name} is {value}; use a number from {min} to {max}")]
    OutOfRange { name: &'static str, value: f64, min: f64, max: f64 },
    #[error("{name} is {value}; each part must be a finite number within ±{max}")]
    BadVector { name: &'static str, value: Vec3, max: f32 },
    #[error("{name} is {value}; use 1, 2, 4, 8 or 16")]
    BadFactor { name: &'static str, value: u32 },
    #[error("the world has no level; add a level and bake it first")]
    NoLevel,
    #[error("there is no geometry to bake; give the level collision shapes on the layers it reads, inside its bounds")]
    NoGeometry,
    #[error("the level has no floor; check max_slope, min_headroom and the bounds, and that the floors pass is on")]
    NoFloor,
    #[error(
        "the bake would need about {needed_mb} MB, over the limit of {limit_mb} MB; a cell_size of {fitting_cell_size} \
         would fit, or shrink the bounds, or raise the limit"
    )]
    BakeTooLarge { needed_mb: u64, limit_mb: u32, fitting_cell_size: f32 },
    #[error("the level is {cells} cells tall, over the limit of {limit}; raise cell_size or shrink the bounds")]
    LevelTooTall { cells: u64, limit: u32 },
    #[error("more than {limit} separate solids lie above one another near {position}; shrink the bounds")]
    TooManyLayers { position: Vec3, limit: usize },
    #[error("a grid of {} by {} cells needs {} costs, and there are {length}; give one for each cell, row by row", size.x, size.y, i64::from(size.x) * i64::from(size.y))]
    GridLength { size: IVec2, length: usize },
    #[error("a grid of {} by {} is over the limit of {limit} cells; use larger cells, or a smaller level", size.x, size.y)]
    GridTooLarge { size: IVec2, limit: usize },
    #[error("{position} is outside the level; choose a place within its bounds")]
    OutsideLevel { position: Vec3 },
    #[error("a flat level has no geometry to bake again; set the costs of its cells")]
    FlatLevel,
    #[error("there are {ids} ids and {positions} positions; give one position for each id")]
    Unequal { ids: usize, positions: usize },
    #[error("the direction has no length; give one that points somewhere")]
    NoDirection,
    #[error("the bake was cancelled")]
    Cancelled,
    #[error("the baked level cannot be read: {reason}; bake it again")]
    BadLevelData { reason: &'static str },
    #[error("the {what} cannot be read: {reason}")]
    BadData { what: &'static str, reason: &'static str },
    #[error("the save holds an impossible value: {0}")]
    BadSave(Box<Error>),
    #[error("the save was made on another level, or with other bake settings; load that level first")]
    WrongLevel,
    #[error("the level has no door {index}, only {count}; put doors on the dynamic layer and bake again")]
    NoSuchDoor { index: usize, count: usize },
    #[error(
        "there is no floor with enough headroom within 2 m of {position}, nor below it; choose a point on the level"
    )]
    NoFloorNear { position: Vec3 },
    #[error("{position} is inside solid geometry; choose a point in the open")]
    InsideSolid { position: Vec3 },
    #[error("the world already holds its max_agents of {limit}; raise the limit or despawn some agents")]
    TooManyAgents { limit: u32 },
    #[error("the world already holds {limit} {what}, which is the limit; remove or share some")]
    TooMany { what: &'static str, limit: usize },
    #[error("that {what} is not in this world; it may have been removed")]
    Unknown { what: &'static str },
    #[error("there is no {what} named \"{name}\"{}", if known.is_empty() { "; declare it first".into() } else { format!("; use one of: {}", known.join(", ")) })]
    UnknownName { what: &'static str, name: String, known: Vec<String> },
    #[error("{context}: {reason}")]
    BadBehavior { context: String, reason: String },
    #[error("there are {ids} ids and {values} values; give one value for each id, or one for all")]
    UnequalValues { ids: usize, values: usize },
    #[error("that site has room for {capacity} claims; raise its capacity, or choose another")]
    SiteFull { capacity: u32 },
    #[error("{reason}")]
    BadSite { reason: &'static str },
    #[error("an agent cannot {verb} itself, nor one that is to {verb} it in turn; leave that agent out")]
    Ring { verb: &'static str },
    #[error("team {team} has no fog of war; add it to fog_teams")]
    NoFog { team: u8 },
    #[error("only the host may do that; a client may hit agents, fire, and work doors")]
    HostOnly,
    #[error("this client has not joined its host yet; wait until it has")]
    NotJoined,
    #[error("a megabyte of this client's requests is still waiting for the host; make fewer")]
    TooManyRequests,
    #[error("could not start {threads} threads ({reason}); ask for fewer")]
    Threads { threads: u32, reason: String },
    #[error("the simulation has broken its rule that {invariant}; please report this as a bug")]
    BrokenInvariant { invariant: &'static str },
}

/// Refuses a number outside `min..=max`, and so also NaN.
pub(crate) fn check<T: Into<f64> + Copy>(name: &'static str, value: T, min: f64, max: f64) -> Result<(), Error> {
    // Compared as f32, so that a limit written in decimals admits the f32 nearest to it.
    let value = value.into();
    if (min as f32..=max as f32).contains(&(value as f32)) {
        return Ok(());
    }
    let value = (value as f32).to_string().parse().unwrap_or(value);
    Err(Error::OutOfRange { name, value, min, max })
}

/// Refuses a vector with a part beyond `max`, and so also NaN.
pub(crate) fn check_vector(name: &'static str, value: Vec3, max: f32) -> Result<(), Error> {
    if value.abs().cmple(Vec3::splat(max)).all() { Ok(()) } else { Err(Error::BadVector { name, value, max }) }
}

pub(crate) fn check_position(name: &'static str, value: Vec3) -> Result<(), Error> {
    check_vector(name, value, MAX_COORDINATE)
}

/// A broken invariant of the simulation's own state, which only a bug or a forged save can cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Invalid(pub &'static str);

/// Fails with `invariant`, a statement of what should be true, unless it `holds`.
pub(crate) fn require(holds: bool, invariant: &'static str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid(invariant)) }
}
