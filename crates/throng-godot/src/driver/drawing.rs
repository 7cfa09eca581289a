//! When a world is drawn, and from what.

use std::time::{Duration, Instant};

use godot::classes::MultiMesh;
use throng::glam::Vec3;
use throng::{Bounds, GroupId};

use super::{Driver, FrameInput};
use crate::prelude::*;

/// Agents are drawn up to this many metres outside the level's bounds.
const DRAW_MARGIN: f32 = 500.0;

impl Driver {
    /// Reads every group's present appearance. No group may be borrowed.
    pub fn refresh_drawing(&mut self) {
        self.drawing.refresh_groups(&mut self.render, &self.registry.groups);
    }

    /// Draws, whether or not anything has changed.
    pub fn redraw(&mut self) {
        self.changed = true;
        self.draw();
    }

    /// Hands the last tick's agents over while the workers are free to help, before the next tick takes them.
    pub(super) fn draw_early(&mut self) {
        if self.changed && self.render.schedule.can_cull_early() {
            self.render.is_early = true;
            self.draw();
            self.frames.pacer.extend_tick(self.monitors.draw_time);
        }
    }

    /// In low-processor mode the engine draws a frame only if the renderer has been changed before it.
    pub(super) fn draw_if_changed(&mut self) {
        self.refresh_drawing();
        self.follow_fog();
        if self.changed || self.has_moved || self.render.is_stale() {
            self.draw();
        }
    }

    pub(super) fn draw(&mut self) {
        let start = Instant::now();
        self.start_threads();
        let bounds = match self.sim.level() {
            Some(level) => level.bounds().grown(Vec3::splat(DRAW_MARGIN)),
            None => Bounds::of([Vec3::ZERO]).grown(Vec3::splat(throng::MAX_COORDINATE)),
        };
        self.follow_fog();
        let changed = std::mem::take(&mut self.changed);
        let blend = self.blend();
        let frame = FrameInput {
            world: self.node,
            sim: &self.sim,
            space: self.space,
            groups: &self.registry.groups,
            projectiles: &self.registry.projectiles,
            blend,
            bounds,
            changed,
            has_moved: std::mem::take(&mut self.has_moved) || changed,
        };
        self.drawing.draw_frame(&mut self.render, &frame);
        let is_early = std::mem::take(&mut self.render.is_early);
        let earlier = if std::mem::replace(&mut self.frames.has_drawn_early, is_early) {
            self.monitors.draw_time
        } else {
            Duration::ZERO
        };
        self.monitors.draw_time = earlier + start.elapsed();
        self.watch_phases(true);
    }

    /// Hides all that it has drawn.
    pub fn hide(&mut self) {
        self.drawing.hide_groups(&mut self.render);
        for &(node, _) in &self.registry.projectiles {
            self.classes.hide_projectiles(node);
        }
    }

    /// Each batch of `group`, with its rows at the time that was last drawn.
    pub fn batches(&mut self, group: GroupId) -> Vec<(Gd<MultiMesh>, PackedFloat32Array)> {
        self.refresh_drawing();
        self.drawing.group_batches(&self.render, &self.sim, self.space, group)
    }
}
