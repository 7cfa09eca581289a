//! Ticks that run beside the main thread.
//!
//! A tick starts once the last one's signals have gone out, and its own go out when it is due. In between, `Driver::sim`
//! is a snapshot, which answers reads. A command is either queued, or waits for the tick.

use throng::net::{Client, HostTick};
use throng::{Command, Error, Outcome};

use super::Driver;
use super::authority::Authority;
use super::signals::Emission;

/// A tick that has started, and whose signals have not gone out.
pub(super) enum Ahead {
    Running(Running),
    Finished(Vec<Emission>),
}

pub(super) struct Running {
    /// Each with the script's call that it is of.
    queue: Vec<(String, Command)>,
    /// On a client.
    host_tick: Option<HostTick>,
    /// Whether anything was moving when it started.
    was_lively: bool,
}

impl Driver {
    /// Whether its ticks can run in the background. A replay's and a corrected client's do not.
    pub(super) fn ticks_in_background(&self) -> bool {
        self.run.background_ticks && self.authority.playback().is_none() && !self.sharing.is_corrected()
    }

    /// Starts the next tick, unless that is a host's which has not come.
    pub(super) fn start_background_tick(&mut self) {
        self.start_threads();
        let mut host_tick = None;
        if matches!(self.authority, Authority::Client(_)) {
            self.follow_host();
            host_tick = self.with_client(Client::begin_step);
            if host_tick.is_none() {
                return;
            }
        } else {
            self.sync_nodes();
        }
        self.refresh_drawing();
        self.draw_early();
        self.ahead = Some(Ahead::Running(Running { queue: Vec::new(), host_tick, was_lively: self.is_lively() }));
        self.sim.start();
    }

    /// Waits for the tick that is running, if any, and applies what has been queued. Its signals wait until it is due.
    pub fn finish_tick(&mut self) {
        let Some(Ahead::Running(running)) = self.ahead.take_if(|ahead| matches!(ahead, Ahead::Running(_))) else {
            return;
        };
        if let Some(cost) = self.sim.finish() {
            self.frames.pacer.note_tick(cost);
        }
        match running.host_tick {
            Some(tick) => self.with_client(|client, sim| client.end_step(sim, tick)),
            None => self.share_tick(),
        }
        self.changed |= running.was_lively;
        self.ahead = Some(Ahead::Finished(self.end_tick()));
        for (call, command) in running.queue {
            self.send(&call, command);
        }
    }

    /// Keeps `command` until the running tick has finished, and answers it from the snapshot.
    pub(super) fn queue(&mut self, call: &str, command: Command) -> Result<Outcome, Error> {
        self.has_moved |= matches!(command, Command::Fire(..));
        let (outcome, command) = self.sim.preview(command)?;
        if let Some(Ahead::Running(running)) = &mut self.ahead {
            running.queue.push((call.to_owned(), command));
        }
        Ok(outcome)
    }

    /// Whether a tick has finished whose signals have not gone out. The world is then a tick further than is shown.
    pub(super) fn has_finished_early(&self) -> bool {
        matches!(self.ahead, Some(Ahead::Finished(_)))
    }
}
