//! The one way into the simulation, past a replay or a host that may have the last word.

use throng::{AgentId, Command, Outcome};

use crate::nodes::prelude::*;

/// Whether `command` only follows a node's properties. In a world that follows another, those pass unheard.
fn is_of_a_node(command: &Command) -> bool {
    use Command::*;
    matches!(command, Configure(_) | SetLevel(_) | Prepare | SetKey(..) | SetBreakable(..))
        || matches!(command, SetGroup(..) | SetCharacter(..) | RemoveGroup(_) | SetTarget(..) | RemoveTarget(_))
        || matches!(command, SetProjectiles(..) | RemoveProjectiles(_) | SetTower(..) | RemoveTower(_))
        || matches!(command, Edit(throng::Edit::Fixture { .. }))
}

#[twins]
impl ThrongWorldND {
    /// The one way in to the simulation.
    pub(crate) fn apply(&mut self, command: Command) -> Result<Outcome, String> {
        self.changed |= !matches!(command, Command::SetTarget(..) | Command::SetTower(..));
        match (&mut self.sharing.client, command) {
            (Some(client), Command::SetLevel(level)) => {
                client.set_level(&mut self.sim, level);
                Ok(Outcome::Done)
            }
            (client, command) if (client.is_some() || self.replay.is_some()) && is_of_a_node(&command) => {
                Ok(Outcome::Done)
            }
            (Some(client), command) => self.space.told(client.request(&mut self.sim, command)),
            _ if self.replay.is_some() => {
                Err("a replay is playing; change the world only where is_authority() is true".into())
            }
            (_, command) => self.carry_out(command),
        }
    }

    /// Whether its simulation follows a replay or a host.
    pub(crate) fn follows(&self) -> bool {
        self.replay.is_some() || self.sharing.client.is_some()
    }

    pub(super) fn carry_out(&mut self, command: Command) -> Result<Outcome, String> {
        let noted = (self.recorder.is_some() || self.sharing.host.is_some()).then(|| command.clone());
        let outcome = self.sim.apply(command);
        if let Some((command, outcome)) = noted.zip(outcome.as_ref().ok()) {
            self.recorder.iter_mut().for_each(|recorder| recorder.note(command.clone()));
            self.sharing.host.as_mut().map(|host| host.note(command, outcome)).unwrap_or_default();
        }
        self.render.looks.notice(&self.sim);
        self.space.told(outcome)
    }

    /// Applies `command`, or reports why the script's `call` was refused.
    pub(crate) fn send(&mut self, call: &str, command: Command) -> Option<Outcome> {
        let outcome = self.apply(command);
        report(&self.base(), call, outcome)
    }

    /// Applies a spawn or a teleport for `caller`, with one error for all that it refuses.
    pub(crate) fn place(&mut self, caller: &Node, call: &str, command: Command) -> Option<Vec<AgentId>> {
        let Outcome::Placed(placed) = report(caller, call, self.apply(command))? else { return None };
        let reason = placed.reason.map(|reason| self.space.explain(&reason)).map(|reason| match placed.ids.len() {
            1 => reason,
            all => format!("{} of {all} were refused, the first because {reason}", placed.refused),
        });
        report(caller, call, reason.map_or(Ok(()), Err));
        Some(placed.ids)
    }
}
