//! Running the spawners before each tick. Only a world that has authority does; replays and clients get the spawns.

use std::collections::BTreeMap;

use throng::glam::{Affine3A, Vec3};
use throng::{AgentId, Command, Frustum, GroupId, SpawnBox};

use super::Driver;
use super::signals::Emission;
use super::waves::{Progress, StoredProgress, Waves};
use crate::prelude::*;

/// A spawner's node at one moment, in metres.
pub struct SpawnerSample {
    pub group: Option<InstanceId>,
    pub waves: Waves,
    /// What takes the cube of side 1 to its region.
    pub placed: Affine3A,
    pub clearing: f32,
    pub off_screen: bool,
}

/// What a spawner did before one tick: its key, the wave that began, the agents that came, and whether it finished.
type Deed = (String, Option<u64>, Vec<AgentId>, bool);
/// Each spawner's progress by its key, and the deeds of the last tick.
pub(super) type StoredSpawners = (Vec<(String, StoredProgress)>, Vec<Deed>);

#[derive(Default)]
pub(super) struct Spawners {
    /// Each node with its key, the oldest first.
    pub nodes: Vec<(InstanceId, String)>,
    /// By key. A load may bring some that no node has yet.
    progress: BTreeMap<String, Progress>,
    /// Those of the last tick that has started.
    deeds: Vec<Deed>,
    /// The warnings that have been given, each once.
    reported: Vec<(InstanceId, String)>,
}

impl Spawners {
    pub fn stored(&self) -> StoredSpawners {
        (self.progress.iter().map(|(key, progress)| (key.clone(), progress.stored())).collect(), self.deeds.clone())
    }

    pub fn load(&mut self, (progress, deeds): StoredSpawners) {
        self.progress = progress.into_iter().map(|(key, progress)| (key, Progress::of(progress))).collect();
        self.deeds = deeds;
    }

    pub fn has_progress(&self, key: &str) -> bool {
        self.progress.contains_key(key)
    }

    pub fn remove(&mut self, node: InstanceId) {
        for (_, key) in self.nodes.extract_if(.., |own| own.0 == node) {
            self.progress.remove(&key);
        }
        self.reported.retain(|own| own.0 != node);
    }

    /// The signals of the last tick.
    pub fn emissions(&self) -> Vec<Emission> {
        let mut all = Vec::new();
        for (key, wave, ids, has_finished) in &self.deeds {
            let Some(&(node, _)) = self.nodes.iter().find(|own| own.1 == *key) else { continue };
            let mut emit = |signal, arguments| all.push(Emission::new(node, signal, arguments));
            if let Some(wave) = *wave {
                emit("wave_started", vec![(wave as i64).to_variant()]);
            }
            if !ids.is_empty() {
                emit("spawned", vec![from_ids(ids).to_variant()]);
            }
            if *has_finished {
                emit("finished", Vec::new());
            }
        }
        all
    }

    fn key_of(&self, node: InstanceId) -> Option<&String> {
        self.nodes.iter().find(|own| own.0 == node).map(|own| &own.1)
    }
}

impl Driver {
    pub fn register_spawner(&mut self, node: &Gd<Node>) {
        if self.spawners.key_of(node.instance_id()).is_none() {
            let key = self.keys.give(node);
            self.spawners.progress.entry(key.clone()).or_default();
            self.spawners.nodes.push((node.instance_id(), key));
        }
    }

    pub fn spawner_progress(&self, node: InstanceId) -> Progress {
        self.spawners.key_of(node).and_then(|key| self.spawners.progress.get(key)).copied().unwrap_or_default()
    }

    pub fn set_spawner_progress(&mut self, node: InstanceId, progress: Progress) {
        if let Some(key) = self.spawners.key_of(node).cloned() {
            self.spawners.progress.insert(key, progress);
        }
    }

    pub(super) fn run_spawners(&mut self) {
        self.spawners.deeds.clear();
        if self.spawners.nodes.is_empty() {
            return;
        }
        let is_in_tree = self.node().is_inside_tree();
        for place in 0..self.spawners.nodes.len() {
            let node = self.spawners.nodes[place].0;
            let Some(sample) = self.classes.sample_spawner(node, is_in_tree) else { continue };
            let Err(failure) = self.run_spawner(node, &sample) else { continue };
            // Its numbers may differ from tick to tick.
            let warning = (node, failure.chars().filter(|letter| letter.is_alphabetic()).collect());
            if !self.spawners.reported.contains(&warning) {
                self.spawners.reported.push(warning);
                godot_warn!("{}: it cannot spawn: {failure}.", describe(&Gd::<Node>::from_instance_id(node)));
            }
        }
    }

    fn run_spawner(&mut self, node: InstanceId, sample: &SpawnerSample) -> Result<(), String> {
        let group = sample.group.ok_or("it has no group; set its `group`, or make it a child of one")?;
        let group = self.group_id(group).ok_or("its group is not in its world; put both under one world")?;
        if self.awaits_a_bake() {
            // A game may bake in the background while its scene is running already.
            return if self.registry.is_baking(self.classes) {
                Ok(())
            } else {
                Err("the level has no bake; select the level and press Bake Level, or call bake()".into())
            };
        }
        let (waves, settings) = (&sample.waves, self.sim.settings());
        let seconds = 1.0 / f64::from(settings.tick_rate);
        let room = u64::from(settings.max_agents).saturating_sub(self.sim.agent_count() as u64);
        let alive = self.sim.group_count(group) as u64;
        let mut progress = self.spawner_progress(node);
        let wave = progress.advance(waves, seconds, alive).then_some(progress.wave);
        let wanted = progress.due(waves, alive);
        let due = wanted.min(room);
        let spawned = match due {
            0 if wanted > 0 => Err("the world has max_agents agents; raise that, or set max_alive".into()),
            0 => Ok(Vec::new()),
            _ => self.spawn_in_region(node, sample, group, due as usize),
        };
        let ids = spawned.clone().unwrap_or_default();
        if due > 0 {
            progress.count(due, ids.len() as u64, seconds);
        }
        let is_all_seen = due > 0 && !progress.has_spawned(waves);
        self.set_spawner_progress(node, progress);
        if let Some(key) = self.spawners.key_of(node).filter(|_| wave.is_some() || !ids.is_empty()) {
            self.spawners.deeds.push((key.clone(), wave, ids, progress.is_finished(waves.waves)));
        }
        spawned?;
        if is_all_seen {
            Err("all of its region is on screen; raise its size, or turn off_screen off".into())
        } else {
            Ok(())
        }
    }

    fn spawn_in_region(
        &mut self,
        node: InstanceId,
        sample: &SpawnerSample,
        group: GroupId,
        count: usize,
    ) -> Result<Vec<AgentId>, String> {
        let node = Gd::<Node>::from_instance_id(node);
        let view: Option<Frustum> = match node.get_viewport().filter(|_| sample.off_screen) {
            Some(viewport) => self.space.seen(&viewport, viewport.get_visible_rect())?,
            None => None,
        };
        let body = self.space.explained(self.sim.group(group))?;
        let (half, radius) = (0.5 * body.height, body.radius);
        let is_unseen = |point: Vec3| view.is_none_or(|view| !view.holds(point + Vec3::Y * half, half + radius));
        let seed = self.sim.ring(Vec3::ZERO, [0.0; 2]).seed;
        let region = SpawnBox { placed: sample.placed, clearing: sample.clearing, seed };
        let positions = self.space.explained(self.sim.spawn_points_in(group, region, count, &is_unseen))?;
        if positions.is_empty() {
            // What the camera shows now, it may not show later.
            let has_floor = || self.sim.spawn_points_in(group, region, 1, &|_| true).is_ok_and(|it| !it.is_empty());
            return match view.is_some() && has_floor() {
                true => Ok(Vec::new()),
                false => Err("its region has no floor that leads to its middle; move it, or raise its size".into()),
            };
        }
        let mut ids = self.place(&node, "spawning", Command::Spawn { group, positions }).unwrap_or_default();
        ids.retain(|&id| id != AgentId::NONE);
        self.note_spawn(group, &ids);
        Ok(ids)
    }
}
