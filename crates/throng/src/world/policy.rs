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

impl Command {
    /// Its row in the table of policies.
    #[doc(hidden)]
    pub fn policy(&self) -> Policy {
        use Access::*;
        use Replication::*;
        use Sender::*;
        let (sender, replication, access) = match self {
            Self::Configure(_) => (Node, Relayed, Host),
            Self::SetLevel(_) => (Node, Rejoin, Host),
            Self::Prepare => (Node, ByEffect, Host),
            Self::PrepareRoutes => (Script, ByEffect, Host),
            Self::Edit(Edit::Door { .. }) => (Script, Relayed, Anyone),
            Self::Edit(Edit::Costs(_)) => (Script, Relayed, Host),
            Self::Edit(Edit::Rebake { .. }) => (Script, Relayed, Host),
            Self::Edit(Edit::Fixture { .. }) => (Node, Relayed, Host),
            Self::AddGroup(..) => (Script, Relayed, Host),
            Self::SetGroup(..) => (Node, Relayed, Host),
            Self::RemoveGroup(..) => (Node, Relayed, Host),
            Self::AddTarget(..) => (Script, RelayedWithIds, Host),
            Self::SetTarget(..) => (MovingNode, Latest, Host),
            Self::RemoveTarget(..) => (Node, Relayed, Host),
            Self::Spawn { .. } => (Script, ByEffect, Host),
            Self::Despawn(..) => (Script, ByEffect, Host),
            Self::Teleport(..) => (Script, ByEffect, Host),
            Self::Damage { .. } => (Script, ByEffect, Anyone),
            Self::DamageBlast { .. } => (Script, ByEffect, Anyone),
            Self::Impulse { .. } => (Script, ByEffect, Anyone),
            Self::ImpulseBlast { .. } => (Script, ByEffect, Anyone),
            Self::MoveTo { .. } => (Script, ByEffect, Host),
            Self::Send { .. } => (Script, ByEffect, Host),
            Self::Chase { .. } => (Script, ByEffect, Host),
            Self::Release(..) => (Script, ByEffect, Host),
            Self::SetMoving { .. } => (Script, ByEffect, Host),
            Self::SetSleeping { .. } => (Script, ByEffect, Host),
            Self::SetCharacter(..) => (Node, Relayed, Host),
            Self::Interrupt(..) => (Script, ByEffect, Host),
            Self::SetState { .. } => (Script, ByEffect, Host),
            Self::Tell { .. } => (Script, ByEffect, Host),
            Self::SetValues { .. } => (Script, ByEffect, Host),
            Self::SetJob { .. } => (Script, ByEffect, Host),
            Self::SetHomes(..) => (Script, ByEffect, Host),
            Self::SetWorkplaces(..) => (Script, ByEffect, Host),
            Self::SetCargo { .. } => (Script, ByEffect, Host),
            Self::SetTimeOfDay(..) => (Script, Relayed, Host),
            Self::SkipTime(..) => (Script, Relayed, Host),
            Self::AddSites { .. } => (Script, RelayedWithIds, Host),
            Self::SetSites(..) => (Script, Relayed, Host),
            Self::RemoveSites(..) => (Script, Relayed, Host),
            Self::AddStock { .. } => (Script, ByEffect, Host),
            Self::SetProgress(..) => (Script, Relayed, Host),
            Self::Claim(..) => (Script, ByEffect, Host),
            Self::Unclaim(..) => (Script, ByEffect, Host),
            Self::AddPipe(..) => (Script, Relayed, Host),
            Self::RemovePipe(..) => (Script, Relayed, Host),
            Self::SetHostile { .. } => (Script, Relayed, Host),
            Self::Hold(..) => (Script, ByEffect, Host),
            Self::Hit { .. } => (Script, ByEffect, Anyone),
            Self::Explode { .. } => (Script, ByEffect, Anyone),
            Self::Heal { .. } => (Script, ByEffect, Host),
            Self::Afflict { .. } => (Script, ByEffect, Anyone),
            Self::AddExperience { .. } => (Script, ByEffect, Host),
            Self::Upgrade(..) => (Script, ByEffect, Host),
            Self::SetLevels { .. } => (Script, ByEffect, Host),
            Self::SetMultiplier { .. } => (Script, ByEffect, Host),
            Self::AddProjectiles(..) => (Script, Relayed, Host),
            Self::SetProjectiles(..) => (Node, Relayed, Host),
            Self::RemoveProjectiles(..) => (Node, Relayed, Host),
            Self::Fire(..) => (Script, ByEffect, Anyone),
            Self::AddTower(..) => (Script, Relayed, Host),
            Self::SetTower(..) => (MovingNode, Relayed, Host),
            Self::RemoveTower(..) => (Node, Relayed, Host),
            Self::SetBreakable(..) => (Node, Relayed, Host),
            Self::Shove(..) => (Script, ByEffect, Host),
            Self::SetPuppet(..) => (Script, ByEffect, Host),
            Self::SetKey(..) => (Node, Relayed, Host),
        };
        Policy {
            follows_node: sender != Script,
            redraws: sender != MovingNode,
            replication,
            requestable: access == Anyone,
        }
    }
}
