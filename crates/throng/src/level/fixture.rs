//! What a game places in a level while it runs: obstacles, zones and links.

use glam::{Affine3A, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::frame::GRAZE;
use super::{Geometry, Platform, ZoneRules};
use crate::error::{Error, check, check_position};
use crate::math::Bounds;

/// Something placed in a level, which can be moved and taken away again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fixture {
    /// Solid geometry. On a flat level, every cell that it lies over is a wall.
    Obstacle(Geometry),
    /// A room, a road or a patch of mud.
    Zone(Zone),
    /// A way between two floors that do not touch.
    Link(Link),
    /// A deck that goes to and fro between two floors.
    Platform(Platform),
    /// A zone with a speed, a terrain, or a mask of those whom it admits.
    RuledZone(Zone, ZoneRules),
    /// A link that admits only agents whose access shares a bit with this mask. At 0 it admits all.
    LockedLink(Link, u32),
}

/// A box whose floors have a cost of their own, or are a room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// Takes the cube of side 1 round the origin to the box.
    pub transform: Affine3A,
    /// What its floors multiply a route's cost by; with none they keep their own. Of two zones the later key counts.
    pub cost: Option<std::num::NonZeroU8>,
    /// Whether sectors end at its sides.
    pub room: bool,
}

/// How an agent gets along a [`Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LinkKind {
    /// Straight up or down at the lower end, and level at the upper.
    Ladder,
    /// In an arc.
    Jump,
    /// In one tick.
    Teleport,
    /// In the arc of a jump, as fast as gravity makes it.
    Ballistic,
    /// On a [`Platform`], which makes its own link.
    Platform,
}

/// A way between two floors that do not touch. Whoever takes it passes through anything between its ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Where it starts: within 1 m of a floor that the body fits on.
    pub start: Vec3,
    /// Where it ends, likewise.
    pub end: Vec3,
    /// How it is crossed.
    pub kind: LinkKind,
    /// Whether it leads back from its end too.
    pub both_ways: bool,
    /// What it adds to a route in metres, on top of its length. A teleporter has no length.
    pub cost: f32,
}

impl Fixture {
    /// Refuses a number outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        match self {
            Self::Obstacle(geometry) => geometry.validate(),
            Self::RuledZone(zone, rules) => Self::Zone(zone.clone()).validate().and(rules.terrain.validate()),
            Self::Zone(zone) => {
                zone.corners().try_for_each(|corner| check_position("a corner of the zone", corner))?;
                check("the zone's volume", zone.transform.matrix3.determinant().abs(), 1e-9, 1e30)
            }
            Self::Link(link) | Self::LockedLink(link, _) => {
                [link.start, link.end].into_iter().try_for_each(|end| check_position("an end of the link", end))?;
                (link.kind != LinkKind::Platform).then_some(()).ok_or(Error::Unknown { what: "platform" })?;
                check("the link's cost", link.cost, 0.0, 1e6)
            }
            Self::Platform(platform) => platform.validate(),
        }
    }
}

impl Zone {
    fn corners(&self) -> impl Iterator<Item = Vec3> {
        let corner = |bits: u8| Vec3::from_array([1, 2, 4].map(|bit| f32::from(bits & bit != 0) - 0.5));
        (0..8).map(move |bits| self.transform.transform_point3(corner(bits)))
    }
}

/// A [`Zone`], ready to be asked about points.
#[derive(Clone, Debug)]
pub(crate) struct PlacedZone {
    pub key: u32,
    pub zone: Zone,
    pub rules: ZoneRules,
    pub bounds: Bounds,
    inverse: Affine3A,
}

impl PlacedZone {
    pub fn new(key: u32, zone: &Zone, rules: ZoneRules) -> Self {
        Self { key, zone: zone.clone(), rules, bounds: Bounds::of(zone.corners()), inverse: zone.transform.inverse() }
    }

    /// Whether it holds any part of the level square of this `side` round `middle`.
    pub fn reaches_into(&self, middle: Vec3, side: f32) -> bool {
        let half = (0.5 - GRAZE) * side;
        let axes = self.inverse.matrix3;
        let extent = Vec3::from(axes.x_axis.abs() + axes.z_axis.abs()) * half;
        let is_near = (self.bounds.nearest(middle) - middle).xz().abs().max_element() < half;
        is_near && (self.inverse.transform_point3(middle).abs() - extent).max_element() <= 0.5001
    }

    /// A floor that lies exactly on the bottom of the box is in it.
    pub fn holds(&self, point: Vec3) -> bool {
        self.inverse.transform_point3(point).abs().max_element() <= 0.5001
    }
}
