//! Ticking and drawing.

use std::time::Instant;

use throng::Bounds;
use throng::glam::Vec3;

use super::signals::Emission;
#[twins]
use crate::group::BatchND;
use crate::prelude::*;

/// The most ticks in one call of `step`: over four hours at the default rate.
const MAX_STEPS: i64 = 1_000_000;
/// Agents are drawn up to this many metres outside the level's bounds.
const DRAW_MARGIN: f32 = 500.0;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Runs [param ticks] ticks now, paused or not, and returns when they are done. Each takes the targets' positions
    /// first and emits its signals afterwards. Inside a handler of those signals it is refused.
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

    /// Writes the [MultiMesh] of every group and kind of projectile now. The world does so by itself at the start of each frame.
    #[func]
    fn update_drawing(&mut self) {
        let start = Instant::now();
        self.start_threads();
        let blend = if self.auto_step { self.clock.blend() } else { 1.0 };
        let members =
            self.roster.groups.iter().filter_map(|&(node, id)| Some((live::<ThrongGroupND>(Some(node))?, id)));
        let mut members: Vec<_> = members.collect();
        let mut groups: Vec<_> = members.iter_mut().map(|(node, id)| (node.bind_mut(), *id)).collect();
        let mut canvases = Vec::from_iter(
            groups.iter_mut().map(|(node, group)| node.batch().canvas(*group, self.sim.drawn_count(*group))),
        );
        BatchND::write(&self.sim, blend, self.space, &mut canvases);
        let everywhere = Bounds::of([Vec3::ZERO]).grown(Vec3::splat(throng::MAX_COORDINATE));
        let bounds = self.sim.level().map_or(everywhere, |level| level.bounds().grown(Vec3::splat(DRAW_MARGIN)));
        groups.iter_mut().for_each(|(node, _)| node.batch().upload(self.space.region(bounds)));
        for (mut node, id) in self.projectile_nodes() {
            let mut node = node.bind_mut();
            node.batch().write_projectiles(&self.sim, id, blend, self.space);
            node.batch().upload(self.space.region(bounds));
        }
        self.changed = self.is_lively() && self.auto_step && !self.paused;
        self.draw_time = start.elapsed();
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
    }

    pub(super) fn stop_following_frames(&mut self) {
        if let Some(on_frame) = self.on_frame.take() {
            self.base().get_tree().disconnect("process_frame", &on_frame);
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
            let (seconds, rate) = (seconds * world.time_scale, world.sim.settings().tick_rate);
            world.clock.advance(seconds, rate, most)
        } else {
            0
        };
        drop(world);
        Self::run(this.clone(), ticks);
        if this.is_instance_valid() && this.bind().changed {
            this.bind_mut().update_drawing();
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
            for Emission { node, signal, arguments } in signals {
                live::<Node>(Some(node)).into_iter().for_each(|mut node| _ = node.emit_signal(signal, &arguments));
                if !this.is_instance_valid() {
                    return;
                }
            }
            this.bind_mut().emitting = false;
        }
    }

    fn is_lively(&self) -> bool {
        self.sim.stats().active > 0 || self.sim.projectile_count() > 0
    }

    /// Runs one tick and returns the signals to emit.
    fn tick(&mut self) -> Vec<Emission> {
        self.start_threads();
        self.call_the_roll();
        self.changed |= self.is_lively();
        self.emitting = true;
        self.sim.step();
        self.bury_puppets();
        self.changed |= self.sim.stats().thoughts > 0 || self.is_lively() || !self.sim.events().remains.is_empty();
        self.emissions()
    }
}
