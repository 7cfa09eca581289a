//! What a client may ask of its host.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::agents::{DamageType, Effects};
use crate::combat::{Blast, Explosion, Launch};
use crate::error::{Error, check};
use crate::id::{AgentId, ProjectileId};
use crate::level::Edit;
use crate::world::{Command, Filter};

const MAX_IDS: f64 = 8192.0;
const MAX_RAYS: f64 = 1024.0;
const MAX_RADIUS: f64 = 100.0;

/// Declares the requests that are commands of the same name and fields.
macro_rules! requests {
    ($($name:ident $action:literal { $($field:ident: $type:ty),* })*) => {
        /// A client's action. Each is the [`Command`] of its name.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the commands describe them")]
        pub enum Request {
            $($name { $($field: $type),* },)*
            Fire(ProjectileId, Launch),
            Door { door: usize, open: bool },
        }

        impl Request {
            /// The request that asks for `command`, unless no client may.
            pub fn of(command: Command) -> Result<Self, Error> {
                if !command.policy().requestable {
                    return Err(Error::HostOnly);
                }
                let request = match command {
                    $(Command::$name { $($field),* } => Self::$name { $($field),* },)*
                    Command::Fire(id, launch) => Self::Fire(id, launch),
                    Command::Edit(Edit::Door { door, open }) => Self::Door { door, open },
                    _ => unreachable!("a command that a client may ask for needs a request"),
                };
                request.validate().map(|()| request)
            }

            /// What carries it out.
            pub fn command(self) -> Command {
                match self {
                    $(Self::$name { $($field),* } => Command::$name { $($field),* },)*
                    Self::Fire(id, launch) => Command::Fire(id, launch),
                    Self::Door { door, open } => Command::Edit(Edit::Door { door, open }),
                }
            }

            /// A word for its kind.
            pub fn action(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => $action,)*
                    Self::Fire(..) => "fire",
                    Self::Door { .. } => "door",
                }
            }
        }
    };
}

requests! {
    Damage "damage" { ids: Vec<AgentId>, amount: f32, source: i64 }
    Hit "hit" { ids: Vec<AgentId>, amount: f32, source: i64, weapon: String, delay: f32 }
    Afflict "effect" { ids: Vec<AgentId>, effects: Effects, source: i64 }
    Impulse "impulse" { ids: Vec<AgentId>, velocity: Vec3 }
    DamageBlast "damage_radius" { blast: Blast, amount: f32, source: i64 }
    ImpulseBlast "radial_impulse" { blast: Blast, speed: f32, lift: f32 }
    Explode "explode" { blast: Blast, amount: f32, speed: f32, lift: f32, source: i64 }
    DamageEach "damage" { ids: Vec<AgentId>, amounts: Vec<f32>, source: i64, damage_type: DamageType }
    TypedHit "hit" { ids: Vec<AgentId>, amount: f32, source: i64, weapon: String, delay: f32, damage_type: DamageType }
    TypedBlast "damage_radius" { blast: Blast, amount: f32, source: i64, damage_type: DamageType }
    FilteredExplosion "explode" { blast: Blast, explosion: Explosion, source: i64, filter: Filter, targets: bool }
    MakeNoise "noise" { position: Vec3, radius: f32, source: i64 }
}

/// A request's source, borrowed as the request is.
macro_rules! source_of {
    ($request:expr) => {
        match $request {
            Request::Damage { source, .. }
            | Request::Hit { source, .. }
            | Request::Afflict { source, .. }
            | Request::DamageBlast { source, .. }
            | Request::Explode { source, .. }
            | Request::DamageEach { source, .. }
            | Request::TypedHit { source, .. }
            | Request::TypedBlast { source, .. }
            | Request::FilteredExplosion { source, .. }
            | Request::MakeNoise { source, .. }
            | Request::Fire(_, Launch { source, .. }) => Some(source),
            _ => None,
        }
    };
}

impl Request {
    /// Whether a host may take it from a client.
    pub(super) fn is_allowed(&self) -> bool {
        self.validate().is_ok() && self.clone().command().policy().requestable
    }

    /// The agents that it names.
    pub fn ids(&self) -> Option<&[AgentId]> {
        match self {
            Self::Damage { ids, .. }
            | Self::Hit { ids, .. }
            | Self::DamageEach { ids, .. }
            | Self::TypedHit { ids, .. }
            | Self::Afflict { ids, .. }
            | Self::Impulse { ids, .. } => Some(ids),
            _ => None,
        }
    }

    /// The sphere that it reaches.
    pub fn blast(&self) -> Option<Blast> {
        match *self {
            Self::DamageBlast { blast, .. }
            | Self::ImpulseBlast { blast, .. }
            | Self::Explode { blast, .. }
            | Self::TypedBlast { blast, .. }
            | Self::FilteredExplosion { blast, .. } => Some(blast),
            Self::MakeNoise { position, radius, .. } => {
                Some(Blast { center: position, radius, falloff: 0.0, walls: false })
            }
            _ => None,
        }
    }

    /// What its damage is credited to.
    pub fn source(&self) -> Option<i64> {
        source_of!(self).copied()
    }

    pub(super) fn source_mut(&mut self) -> Option<&mut i64> {
        source_of!(self)
    }

    /// Refuses one that is too large. The world checks the rest.
    pub(super) fn validate(&self) -> Result<(), Error> {
        check("the number of ids in a client's request", self.ids().map_or(0, <[_]>::len) as f64, 0.0, MAX_IDS)?;
        check("the radius of a client's request", self.blast().map_or(0.0, |blast| blast.radius), 0.0, MAX_RADIUS)?;
        match self {
            Self::Fire(_, launch) => {
                check("the number of shots in a client's request", launch.rays.len() as f64, 0.0, MAX_RAYS)?;
                launch.validate()
            }
            Self::Hit { weapon, .. } | Self::TypedHit { weapon, .. } => crate::names::check_name(weapon),
            Self::DamageEach { amounts, .. } => check("the number of amounts", amounts.len() as f64, 0.0, MAX_IDS),
            Self::FilteredExplosion { filter, .. } => {
                check("the number of groups", filter.groups.as_ref().map_or(0, Vec::len) as f64, 0.0, MAX_RAYS)
            }
            _ => Ok(()),
        }
    }

    /// What it takes of its peer's allowance, in plain requests.
    pub(super) fn cost(&self) -> f64 {
        let rays = if let Self::Fire(_, launch) = self { launch.rays.len() } else { 0 };
        let area = self.blast().map_or(0.0, |blast| f64::from(blast.radius * blast.radius));
        1.0 + (self.ids().map_or(0, <[_]>::len) + rays) as f64 / 256.0 + area / 64.0
    }
}
