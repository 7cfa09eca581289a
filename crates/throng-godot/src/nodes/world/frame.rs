//! Ticking and drawing.

use std::time::Instant;

use godot::classes::{DisplayServer, RenderingServer};
use throng::glam::Vec3;
use throng::{Bounds, GroupId};

use super::signals::Emission;
use crate::nodes::prelude::*;
#[twins]
use crate::render::SceneND;

/// The most ticks in one call of `step`: over four hours at the default rate.
const MAX_STEPS: i64 = 1_000_000;
/// A corrected client's ticks are so short that it may run this many times as many in a frame.
const CHEAP: u32 = 8;
/// Agents are drawn up to this many metres outside the level's bounds.
const DRAW_MARGIN: f32 = 500.0;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Runs [param ticks] ticks now, paused or not, and returns when they are done. Each takes the targets' positions
    /// first and emits its signals afterwards. Inside a handler of those signals it is refused. A co-op client runs only
    /// those that have come from its host.
    #[func(gd_self)]
    fn step(this: Gd<Self>, #[opt(default = 1)] ticks: i64) {
        let refusal = match () {
            () if this.bind().emitting => Err("a tick's signals are still going out; use call_deferred".to_owned()),
            () if !(0..=MAX_STEPS).contains(&ticks) => {
                Err(format!("ticks is {ticks}; use a number from 0 to {MAX_STEPS}"))
            }
            () => Ok(()),
        };
        if report(&this, "step", refusal).is_some() {
            Self::follow_carriers(&this);
            Self::run(this, ticks as u32);
        }
    }

    /// Culls, animates and writes the batches of every group and kind of projectile now. The world does so by itself
    /// just before each frame is rendered.
    #[func]
    fn update_drawing(&mut self) {
        self.changed = true;
        self.draw();
    }
}

#[twins]
impl ThrongWorldND {
    /// The world follows the tree's signal and not `_process`, which a script that extends it would replace, and during
    /// which it would be borrowed.
    pub(super) fn follow_frames(&mut self) {
        let id = self.base().instance_id();
        let on_frame = Callable::from_linked_fn("frame", &self.to_gd(), move |_| {
            live(Some(id)).into_iter().for_each(Self::frame);
        });
        self.base().get_tree().connect("process_frame", &on_frame);
        self.on_frame = Some(on_frame);
        // By then the cameras have moved. With no display nothing is rendered, and it draws after its ticks.
        if DisplayServer::singleton().get_name() != "headless" {
            let on_draw = Callable::from_linked_fn("draw", &self.to_gd(), move |_| {
                live::<Self>(Some(id)).into_iter().for_each(|mut world| world.bind_mut().draw());
            });
            RenderingServer::singleton().connect("frame_pre_draw", &on_draw);
            self.on_draw = Some(on_draw);
        }
    }

    fn group_nodes(&self) -> Vec<(Gd<ThrongGroupND>, GroupId)> {
        self.roster.groups.iter().filter_map(|&(node, id)| Some((live(Some(node))?, id))).collect()
    }

    /// Its drawing, with every group's present looks. No group may be borrowed.
    pub(crate) fn drawing(&mut self) {
        let groups = self.group_nodes();
        self.drawing.refresh(&mut self.render, &groups);
    }

    pub(crate) fn multimeshes(&mut self, id: GroupId) -> Array<Gd<godot::classes::MultiMesh>> {
        self.drawing();
        self.drawing.multimeshes(&self.render, id)
    }

    fn draw(&mut self) {
        let (start, node, groups) = (Instant::now(), self.base().clone(), self.group_nodes());
        self.start_threads();
        let everywhere = Bounds::of([Vec3::ZERO]).grown(Vec3::splat(throng::MAX_COORDINATE));
        let bounds = self.sim.level().map_or(everywhere, |level| level.bounds().grown(Vec3::splat(DRAW_MARGIN)));
        let (blend, changed) = (
            if self.auto_step && !self.is_starved { self.clock.blend() } else { 1.0 },
            std::mem::take(&mut self.changed),
        );
        let scene = SceneND { node: &node, sim: &self.sim, space: self.space, blend, bounds, changed };
        self.drawing.draw(&mut self.render, &groups, &scene);
        let bytes: usize = self.projectile_nodes().map(|(mut node, id)| node.bind_mut().draw(id, &scene)).sum();
        self.render.uploaded += bytes;
        self.draw_time = start.elapsed();
        self.watch_phases(true);
    }

    pub(super) fn stop_following_frames(&mut self) {
        if let Some(on_frame) = self.on_frame.take() {
            self.base().get_tree().disconnect("process_frame", &on_frame);
        }
        if let Some(on_draw) = self.on_draw.take() {
            RenderingServer::singleton().disconnect("frame_pre_draw", &on_draw);
        }
    }

    fn frame(mut this: Gd<Self>) {
        if !this.is_inside_tree() {
            return;
        }
        let (seconds, runs) = (this.get_process_delta_time(), this.can_process());
        let mut world = this.bind_mut();
        let ticks = if runs && world.auto_step && !world.paused {
            let most = (world.max_ticks_per_frame as f64 * world.time_scale.max(1.0)).ceil() as u32;
            world.follow_host();
            let client = world.sharing.client.as_ref();
            let (pace, ready) = client.map_or((1.0, u64::MAX), |it| (it.pace(&world.sim), it.buffered(&world.sim)));
            let (seconds, rate) = (seconds * world.time_scale * pace, world.sim.settings().tick_rate);
            world.changed |= seconds > 0.0 && world.is_lively();
            let most = most * if world.sharing.is_corrected() { CHEAP } else { 1 };
            let due = world.clock.advance(seconds, rate, most);
            world.is_starved = u64::from(due) > ready || (world.is_starved && due == 0);
            ready.min(due.into()) as u32
        } else {
            0
        };
        drop(world);
        Self::run(this.clone(), ticks);
        if this.is_instance_valid() && this.bind().on_draw.is_none() {
            this.bind_mut().draw();
        }
    }

    pub(super) fn start_threads(&mut self) {
        if self.running_threads.replace(self.threads) != Some(self.threads) {
            let started = self.sim.set_threads(self.threads as u32);
            report(&self.base(), "threads", started);
        }
    }

    /// A handler may do anything, even free the world, so nothing is borrowed across one.
    fn run(mut this: Gd<Self>, ticks: u32) {
        for _ in 0..ticks {
            let signals = this.bind_mut().tick();
            let loads = this.bind().loads;
            this.bind_mut().emitting = true;
            for Emission { node, signal, arguments } in signals {
                live::<Node>(Some(node)).into_iter().for_each(|mut node| _ = node.emit_signal(signal, &arguments));
                if !this.is_instance_valid() {
                    return;
                }
                // The rest are of a world that a handler has just replaced.
                if this.bind().loads != loads {
                    break;
                }
            }
            this.bind_mut().emitting = false;
        }
    }

    fn is_lively(&self) -> bool {
        self.sim.stats().active > 0
            || self.sim.projectile_count() > 0
            || self.sim.has_echoes()
            || self.render.looks.is_lively()
    }

    /// Runs one tick and returns the signals to emit.
    fn tick(&mut self) -> Vec<Emission> {
        self.start_threads();
        if self.replay.is_some() {
            return self.play_tick();
        }
        if self.sharing.client.is_some() {
            return self.client_tick();
        }
        self.call_the_roll();
        self.begin_tick();
        self.sim.step();
        self.sharing.host.iter_mut().for_each(|host| host.tick(&self.sim));
        self.record_tick();
        self.end_tick()
    }

    pub(super) fn begin_tick(&mut self) {
        self.changed |= self.is_lively();
        self.drawing();
    }

    pub(super) fn end_tick(&mut self) -> Vec<Emission> {
        self.render.looks.observe(&self.sim);
        self.bury_puppets();
        self.watch_phases(false);
        self.changed |= self.sim.stats().thoughts > 0 || self.is_lively() || !self.sim.events().remains.is_empty();
        self.emissions()
    }
}
