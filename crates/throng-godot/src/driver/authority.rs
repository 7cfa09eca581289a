//! Who decides what happens in a world, and the one way into its simulation.

use throng::glam::Vec3;
use throng::net::{Client, Host};
use throng::{AgentId, Command, Error, Outcome, Recorder, World};

use super::Driver;
use super::replays::Playback;
use crate::prelude::*;

pub(super) enum Authority {
    /// Its own scripts and nodes decide.
    Local(Box<Local>),
    /// It plays a recording, and refuses commands.
    Replay(Box<Playback>),
    /// It follows a host, to which its commands are requests.
    Client(Box<Client>),
}

/// Those who hear of each command of a world that decides for itself. With neither it is alone.
#[derive(Default)]
pub(super) struct Local {
    pub recorder: Option<Recorder>,
    pub host: Option<Host>,
}

impl Local {
    fn apply(&mut self, sim: &mut World, command: Command) -> Result<Outcome, Error> {
        if self.recorder.is_none() && self.host.is_none() {
            return sim.apply(command);
        }
        let outcome = sim.apply(command.clone())?;
        if let Some(recorder) = &mut self.recorder {
            recorder.note(command.clone());
        }
        if let Some(host) = &mut self.host {
            host.note(command, &outcome);
        }
        Ok(outcome)
    }
}

impl Default for Authority {
    fn default() -> Self {
        Self::Local(Box::default())
    }
}

impl Authority {
    fn local(&self) -> Option<&Local> {
        if let Self::Local(local) = self { Some(local.as_ref()) } else { None }
    }

    pub fn local_mut(&mut self) -> Option<&mut Local> {
        if let Self::Local(local) = self { Some(local.as_mut()) } else { None }
    }

    pub fn recorder(&self) -> Option<&Recorder> {
        self.local()?.recorder.as_ref()
    }

    pub fn host(&self) -> Option<&Host> {
        self.local()?.host.as_ref()
    }

    pub fn host_mut(&mut self) -> Option<&mut Host> {
        self.local_mut()?.host.as_mut()
    }

    pub fn client(&self) -> Option<&Client> {
        if let Self::Client(client) = self { Some(client.as_ref()) } else { None }
    }

    pub fn client_mut(&mut self) -> Option<&mut Client> {
        if let Self::Client(client) = self { Some(client.as_mut()) } else { None }
    }

    pub fn playback(&self) -> Option<&Playback> {
        if let Self::Replay(playback) = self { Some(playback.as_ref()) } else { None }
    }

    pub fn playback_mut(&mut self) -> Option<&mut Playback> {
        if let Self::Replay(playback) = self { Some(playback.as_mut()) } else { None }
    }

    /// Makes a client decide for itself.
    pub fn take_client(&mut self) -> Option<Client> {
        match std::mem::take(self) {
            Self::Client(client) => Some(*client),
            other => {
                *self = other;
                None
            }
        }
    }
}

impl Driver {
    /// The one way into the simulation.
    pub fn apply(&mut self, command: Command) -> Result<Outcome, String> {
        self.apply_for("a call during the last tick", command)
    }

    /// If the command is queued and then refused, the error names the script's `call`.
    pub(super) fn apply_for(&mut self, call: &str, command: Command) -> Result<Outcome, String> {
        self.send_removals();
        let policy = command.policy();
        if self.sim.is_away() {
            let is_shot = matches!(command, Command::Fire(..));
            match (&mut self.authority, self.sim.snapshot()) {
                (Authority::Client(_), _) if matches!(command, Command::SetLevel(_)) => {}
                (Authority::Client(_), _) if policy.follows_node => return Ok(Outcome::Done),
                // Of a client's requests, only a shot touches its world.
                (Authority::Client(client), Some(snapshot)) if !is_shot => {
                    return self.space.explained(client.request(snapshot, command));
                }
                _ if policy.is_queued => {
                    let outcome = self.queue(call, command);
                    return self.space.explained(outcome);
                }
                _ => {}
            }
            self.finish_tick();
        }
        self.changed |= policy.redraws;
        let outcome = match (&mut self.authority, command) {
            (Authority::Client(client), Command::SetLevel(level)) => {
                client.set_level(self.sim.world(), level);
                Ok(Outcome::Done)
            }
            // The host's or the recording's nodes have the last word.
            (Authority::Client(_) | Authority::Replay(_), _) if policy.follows_node => Ok(Outcome::Done),
            (Authority::Client(client), command) => client.request(self.sim.world(), command),
            (Authority::Replay(_), _) => {
                return Err("a replay is playing; change the world only where is_authority() is true".into());
            }
            (Authority::Local(local), command) => {
                let outcome = local.apply(self.sim.world(), command);
                self.render.looks.notice(&self.sim);
                outcome
            }
        };
        self.space.explained(outcome)
    }

    /// Applies `command`, or reports why the script's `call` was refused.
    #[inline(never)]
    pub fn send(&mut self, call: &str, command: Command) -> Option<Outcome> {
        let outcome = self.apply_for(call, command);
        self.report(call, outcome)
    }

    /// Applies a spawn or a teleport for `caller`, with one error for all that it refuses.
    pub(super) fn place(&mut self, caller: &Node, call: &str, command: Command) -> Option<Vec<AgentId>> {
        let farthest = match &command {
            Command::Spawn { positions, .. } => farthest(positions.iter().copied()),
            Command::Teleport(moves) => farthest(moves.iter().map(|&(_, position)| position)),
            _ => None,
        };
        let Outcome::Placed(placed) = report(caller, call, self.apply_for(call, command))? else { return None };
        if let Some((&id, position)) = farthest.and_then(|(place, position)| Some((placed.ids.get(place)?, position))) {
            self.check_range(id, position);
        }
        if let Some(reason) = &placed.reason {
            let reason = self.space.explain(reason);
            let error = match placed.ids.len() {
                1 => reason,
                all => format!("{} of {all} were refused, the first because {reason}", placed.refused),
            };
            show_error(caller, call, &error);
        }
        Some(placed.ids)
    }

    /// Whether its simulation follows a replay or a host.
    pub(super) fn follows(&self) -> bool {
        self.authority.local().is_none()
    }

    /// Whether scripts may change the simulation.
    pub fn is_authority(&self) -> bool {
        // Another thread may not borrow the replicator. It sees a client only once that has started.
        !self.follows() && (super::is_foreign(&self.node()) || !self.wants_a_host())
    }
}

/// The position with the largest coordinate, and its place.
fn farthest(positions: impl Iterator<Item = Vec3>) -> Option<(usize, Vec3)> {
    positions.enumerate().max_by_key(|(_, position)| position.abs().max_element().to_bits())
}
