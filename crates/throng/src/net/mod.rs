//! Co-op. A [`Host`] and its [`Client`]s make and take packets, and a game carries those however it likes. A packet
//! has at most [`MAX_PACKET`] bytes, and may be lost, doubled or overtaken.
//!
//! The host's game calls [`Host::note`] with each command that its world accepts, [`Host::tick`] after each tick, and
//! [`Host::send`] on each frame. Before that it may apply the [`Host::preparation`]. A client's game calls [`Client::step`] in place of [`World::step`](crate::World::step),
//! and [`Client::send`] on each frame.

mod bits;
mod bulk;
mod channel;
mod client;
mod client_view;
mod deaths;
mod host;
mod news;
mod replica;
mod request;
mod samples;
mod snapshots;
mod state_lists;
mod wire;

pub use client::{Client, ClientNotice, HostTick};
pub use host::{Host, HostNotice, MAX_PEERS};
pub use request::Request;
use serde::{Deserialize, Serialize};

use crate::error::{Error, check};

/// The most bytes of a packet.
pub const MAX_PACKET: usize = 1100;
/// What IP, UDP and a transport such as ENet are taken to add to each. Budgets and counts include it.
pub const PACKET_OVERHEAD: usize = 48;
/// The seconds between rounds of packets.
const BEAT: f64 = 0.05;
/// A client that is this many seconds behind joins again.
const HOPELESS: f64 = 120.0;

/// The game's own number for a client.
pub type PeerId = u32;

/// How a client follows its host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// It runs the same simulation from the host's commands.
    #[default]
    Exact,
    /// It simulates nothing, and moves agents between the host's corrections.
    Corrected,
}

/// What one end may send, and how long it waits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetSettings {
    /// The bytes a second that a corrected client is sent once it has joined.
    pub budget: u32,
    /// The most bytes a second to any one peer, which a join takes.
    pub join_rate: u32,
    /// The seconds of ticks that a client keeps in hand, to ride out late packets.
    pub buffer: f64,
    /// The seconds of silence after which the other end is given up.
    pub timeout: f64,
}

impl Default for NetSettings {
    fn default() -> Self {
        Self { budget: 28_500, join_rate: 1_000_000, buffer: 0.12, timeout: 30.0 }
    }
}

impl NetSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("budget", self.budget, 4000.0, 1e7)?;
        check("join_rate", self.join_rate, 16_000.0, 1e8)?;
        check("buffer", self.buffer, 0.0, 5.0)?;
        check("timeout", self.timeout, 1.0, 3600.0)
    }
}

/// Why a host will not have a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what it means")]
pub enum Refusal {
    #[error("the host has another version of Throng; use the same on both")]
    Version,
    #[error("the host is on another level, or has other bake settings; load the same level")]
    Level,
    #[error("the host has {MAX_PEERS} clients, which is the limit")]
    Full,
}

/// One connection, since it began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Traffic {
    /// The bytes sent, with [`PACKET_OVERHEAD`] for each packet.
    pub sent: u64,
    /// Likewise.
    pub received: u64,
    /// The seconds until a packet is answered.
    pub round_trip: f64,
    /// The bytes that are yet to be sent.
    pub backlog: usize,
    /// How many snapshots there have been after the first.
    pub repairs: u32,
}

/// The time that a frame has added. A long stall counts as a short one, since the other end's packets are still unread.
fn elapsed(seconds: f64) -> f64 {
    if seconds > 0.0 { seconds.min(1.0) } else { 0.0 }
}
