//! How each command is treated beyond the world that applies it. The table has no default, so a new command does not
//! compile until it has a row.
//!
//! Every command that a world accepts is recorded in its replay, and sent to its exact clients.

use super::Command;
use crate::level::Edit;

/// How co-op and a game engine treat one command.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// Whether it only follows a node's properties. A world that follows a replay or a host ignores it in silence.
    pub follows_node: bool,
    /// Whether it calls for a new picture. Those that a node sends on every frame as it moves do not.
    pub redraws: bool,
    /// How a corrected client learns of it.
    pub replication: Replication,
    /// Whether a client may ask its host for it, as a [`Request`](crate::net::Request).
    pub requestable: bool,
    /// Whether, during a background tick, it is kept for afterwards. Any other waits for that tick.
    pub is_queued: bool,
}

/// How a corrected client learns of a command.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replication {
    /// It is sent the command.
    Relayed,
    /// It is sent the command with the ids that the host gave out.
    RelayedWithIds,
    /// It is sent the latest of its kind, once a round.
    Latest,
    /// It is sent only what comes of it: the state of agents and sites, and events.
    ByEffect,
    /// It joins again.
    Rejoin,
}

/// What sends a command in a game engine.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sender {
    Script,
    Node,
    MovingNode,
}

/// Who may ask for a command in co-op.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Host,
    Anyone,
}

/// What a command does during a background tick. One can be queued if a snapshot can give its outcome.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    Queued,
    Waits,
}

impl Command {
    /// Its row in the table of policies.
    #[doc(hidden)]
    pub fn policy(&self) -> Policy {
        use Access::*;
        use Replication::*;
        use Sender::*;
        use Timing::*;
        let (sender, replication, access, timing) = match self {
            Self::Configure(_) => (Node, Relayed, Host, Waits),
            Self::SetLevel(_) | Self::SetPreparedLevel(_) => (Node, Rejoin, Host, Waits),
            Self::Prepare => (Node, ByEffect, Host, Waits),
            Self::Coarsen => (Node, ByEffect, Host, Waits),
            Self::PrepareRoutes => (Script, ByEffect, Host, Waits),
            Self::Edit(Edit::Door { .. }) => (Script, Relayed, Anyone, Waits),
            Self::Edit(Edit::Costs(_) | Edit::Terrain(_) | Edit::DoorAccess { .. }) => (Script, Relayed, Host, Waits),
            Self::Edit(Edit::Rebake { .. } | Edit::Columns(_)) => (Script, Relayed, Host, Waits),
            Self::Edit(Edit::Fixture { .. }) => (Node, Relayed, Host, Waits),
            Self::AddGroup(..) => (Script, Relayed, Host, Waits),
            Self::SetGroup(..) => (Node, Relayed, Host, Queued),
            Self::RemoveGroup(..) => (Node, Relayed, Host, Waits),
            Self::AddTarget(..) => (Script, RelayedWithIds, Host, Waits),
            Self::SetTarget(..) => (MovingNode, Latest, Host, Queued),
            Self::RemoveTarget(..) => (Node, Relayed, Host, Waits),
            Self::Spawn { .. } => (Script, ByEffect, Host, Queued),
            Self::Despawn(..) => (Script, ByEffect, Host, Queued),
            Self::Teleport(..) => (Script, ByEffect, Host, Queued),
            Self::Damage { .. } => (Script, ByEffect, Anyone, Queued),
            Self::DamageBlast { .. } => (Script, ByEffect, Anyone, Queued),
            Self::Impulse { .. } => (Script, ByEffect, Anyone, Queued),
            Self::ImpulseBlast { .. } => (Script, ByEffect, Anyone, Queued),
            Self::MoveTo { .. } => (Script, ByEffect, Host, Queued),
            Self::Send { .. } => (Script, ByEffect, Host, Queued),
            Self::Chase { .. } => (Script, ByEffect, Host, Queued),
            Self::Release(..) => (Script, ByEffect, Host, Queued),
            Self::SetMoving { .. } => (Script, ByEffect, Host, Queued),
            Self::SetSleeping { .. } => (Script, ByEffect, Host, Queued),
            Self::SetCharacter(..) => (Node, Relayed, Host, Waits),
            Self::Interrupt(..) => (Script, ByEffect, Host, Queued),
            Self::SetState { .. } => (Script, ByEffect, Host, Queued),
            Self::Tell { .. } => (Script, ByEffect, Host, Queued),
            Self::SetValues { .. } => (Script, ByEffect, Host, Queued),
            Self::SetJob { .. } => (Script, ByEffect, Host, Queued),
            Self::SetHomes(..) => (Script, ByEffect, Host, Waits),
            Self::SetWorkplaces(..) => (Script, ByEffect, Host, Waits),
            Self::SetCargo { .. } => (Script, ByEffect, Host, Queued),
            Self::SetTimeOfDay(..) => (Script, Relayed, Host, Waits),
            Self::SkipTime(..) => (Script, Relayed, Host, Waits),
            Self::AddSites { .. } => (Script, RelayedWithIds, Host, Waits),
            Self::SetSites(..) => (Script, Relayed, Host, Waits),
            Self::RemoveSites(..) => (Script, Relayed, Host, Waits),
            Self::AddStock { .. } => (Script, ByEffect, Host, Waits),
            Self::SetProgress(..) => (Script, Relayed, Host, Waits),
            Self::Claim(..) => (Script, ByEffect, Host, Waits),
            Self::Unclaim(..) => (Script, ByEffect, Host, Waits),
            Self::AddPipe(..) => (Script, Relayed, Host, Waits),
            Self::RemovePipe(..) => (Script, Relayed, Host, Waits),
            Self::SetHostile { .. } => (Script, Relayed, Host, Waits),
            Self::Hold(..) => (Script, ByEffect, Host, Queued),
            Self::Hit { .. } => (Script, ByEffect, Anyone, Queued),
            Self::Explode { .. } => (Script, ByEffect, Anyone, Queued),
            Self::Heal { .. } => (Script, ByEffect, Host, Queued),
            Self::Afflict { .. } => (Script, ByEffect, Anyone, Queued),
            Self::AddExperience { .. } => (Script, ByEffect, Host, Queued),
            Self::Upgrade(..) => (Script, ByEffect, Host, Queued),
            Self::SetLevels { .. } => (Script, ByEffect, Host, Queued),
            Self::SetMultiplier { .. } => (Script, ByEffect, Host, Queued),
            Self::AddProjectiles(..) => (Script, Relayed, Host, Waits),
            Self::SetProjectiles(..) => (Node, Relayed, Host, Queued),
            Self::RemoveProjectiles(..) => (Node, Relayed, Host, Waits),
            Self::Fire(..) => (Script, ByEffect, Anyone, Queued),
            Self::AddTower(..) => (Script, Relayed, Host, Waits),
            Self::SetTower(..) => (MovingNode, Relayed, Host, Queued),
            Self::RemoveTower(..) => (Node, Relayed, Host, Waits),
            Self::SetBreakable(..) => (Node, Relayed, Host, Waits),
            Self::Shove(..) => (Script, ByEffect, Host, Queued),
            Self::SetPuppet(..) => (Script, ByEffect, Host, Waits),
            Self::SetKey(..) => (Node, Relayed, Host, Waits),
            Self::SpawnAs { .. } => (Script, ByEffect, Host, Waits),
            Self::SetFacings(..) => (Script, ByEffect, Host, Queued),
            Self::DamageEach { .. } => (Script, ByEffect, Anyone, Queued),
            Self::TypedHit { .. } => (Script, ByEffect, Anyone, Queued),
            Self::TypedBlast { .. } => (Script, ByEffect, Anyone, Queued),
            Self::FilteredExplosion { .. } => (Script, ByEffect, Anyone, Queued),
            Self::MakeNoise { .. } => (Script, ByEffect, Anyone, Queued),
            Self::Regroup { .. } => (Script, ByEffect, Host, Queued),
            Self::Follow { .. } => (Script, ByEffect, Host, Queued),
            Self::Attach { .. } => (Script, ByEffect, Host, Queued),
            Self::SetVelocities { .. } => (Script, ByEffect, Host, Queued),
            Self::Leap { .. } => (Script, ByEffect, Host, Queued),
            Self::Charge { .. } => (Script, ByEffect, Host, Queued),
            Self::SetBodyScales { .. } => (Script, ByEffect, Host, Queued),
            Self::SetHidden { .. } => (Script, ByEffect, Host, Queued),
            Self::ChangeOutfits { .. } => (Script, ByEffect, Host, Queued),
            Self::Detach(..) => (Script, ByEffect, Host, Queued),
            Self::Board { .. } => (Script, ByEffect, Host, Waits),
            Self::SetBreakCost(..) => (Node, Relayed, Host, Waits),
            Self::SetAccess { .. } => (Script, ByEffect, Host, Queued),
            Self::SetTimetable { .. } => (Script, ByEffect, Host, Queued),
            Self::SetPriorities { .. } => (Script, ByEffect, Host, Queued),
            Self::AddCargo { .. } => (Script, ByEffect, Host, Queued),
            Self::DropGoods { .. } => (Script, ByEffect, Host, Queued),
        };
        Policy {
            follows_node: sender != Script,
            redraws: sender != MovingNode,
            replication,
            requestable: access == Anyone,
            is_queued: timing == Queued,
        }
    }
}
