//! What packets hold, in postcard. Each can be read alone. Those of a session carry a piece of a reliable stream of
//! messages, and a loose part that is not sent again.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::deaths::RecentDeaths;
use super::news::News;
use super::replica::Property;
use super::{Mode, Refusal, Request};
use crate::id::{AgentId, ProjectileId, SiteId, TargetId};
use crate::orders::Target;
use crate::time::Tick;
use crate::versions::{self, SIMULATION_VERSION};
use crate::world::Command;

/// A host and its clients must agree on both.
pub(super) const VERSIONS: [u32; 2] = [versions::PROTOCOL, SIMULATION_VERSION];
pub(super) const MAGIC: [u8; 4] = *b"THRN";

/// A client draws a new one each time that it joins, so that no older packet is taken for one of now.
pub(super) type Session = [u8; 4];

/// The first two stay as they are in every version.
#[derive(Serialize, Deserialize)]
pub(super) enum Packet<'a> {
    Hello { magic: [u8; 4], session: Session, versions: [u32; 2], level: u64, mode: Mode },
    Refused(Session, Refusal),
    Bye(Session),
    Data(Session, #[serde(borrow)] Data<'a>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Data<'a> {
    /// From 1.
    pub number: u64,
    /// The other end's latest packet, a bit for each of the 32 before it that has not come, and how much of its stream
    /// has come with no gap.
    pub latest: u64,
    pub missing: u32,
    pub received: u64,
    pub offset: u64,
    pub chunk: &'a [u8],
    pub loose: &'a [u8],
}

/// A message to a client.
#[derive(Serialize, Deserialize)]
pub(super) enum Down<'a> {
    /// Run a tick, after which the world may be checked against a hash. It must stay the first.
    Tick(Option<[u8; 4]>),
    /// A save to load.
    Snapshot(&'a [u8]),
    Command(Command),
    /// What a target's coordinates gain, as bits. It is a third as long as the command.
    Nudge(TargetId, [i32; 3]),
    /// The shots of this source that come before the next tick are those that the client has shown already.
    Predicted(ProjectileId, i64),
    /// The action of a request that the host's game has refused.
    Refusal(&'a str),

    // The rest are for corrected clients.
    /// What follows waits for this tick.
    At(Tick),
    Target(TargetId, Target),
    Sites(Vec<SiteId>, Command),
    /// In the form of [`state_lists`](super::state_lists).
    Born(&'a [u8]),
    Gone(Vec<AgentId>),
    Properties(Vec<Batch>),
    News(News),
    /// Every agent has been sent.
    Whole,

    /// For both kinds of client, after each snapshot.
    Deaths(RecentDeaths),
    /// For corrected clients: the next bytes of a stream of [`bulk`](super::bulk) messages.
    Part(&'a [u8]),
}

/// One property, and the agents that it now holds for.
#[derive(Serialize, Deserialize)]
pub(super) struct Batch {
    pub property: Property,
    #[serde(with = "crate::packing::steps")]
    pub slots: Vec<u32>,
}

impl Down<'_> {
    pub fn is_tick(message: &[u8]) -> bool {
        message.first() == Some(&0)
    }

    pub fn nudge(id: TargetId, from: Vec3, to: Vec3) -> Self {
        Self::Nudge(id, [0, 1, 2].map(|axis| to[axis].to_bits().wrapping_sub(from[axis].to_bits()) as i32))
    }
}

pub(super) fn nudged(from: Vec3, gains: [i32; 3]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| f32::from_bits(from[axis].to_bits().wrapping_add_signed(gains[axis]))))
}

/// A message to the host.
#[derive(Serialize, Deserialize)]
pub(super) enum Up {
    Joined,
    /// Its world is not the host's any more.
    Astray,
    Request(Request),
}

/// The loose part of a client's packet: where its own targets are.
pub(super) type Poses = Vec<(TargetId, Vec3)>;

pub(super) fn read<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

/// `message` as it lies in a stream: after its length.
pub(super) fn framed(message: &impl Serialize) -> Vec<u8> {
    let bytes = crate::packing::to_postcard(message);
    [crate::packing::to_postcard(&bytes.len()), bytes].concat()
}

#[cfg(test)]
#[test]
fn the_layout_is_that_of_its_version() {
    let mut schema = crate::schema::Schema::default();
    schema.trace::<(Packet, Down, Up, Poses, crate::intent::Status, crate::agents::Gait)>();
    schema.note("the flags of a condition", Property::FLAG_NAMES);
    // A client can use a snapshot only if it reads these.
    schema.note("the versions of a snapshot", [versions::SAVE, versions::RESUME]);
    schema.check("PROTOCOL", versions::PROTOCOL);
}
