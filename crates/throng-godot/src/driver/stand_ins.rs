//! Agents that a scene is drawn for. The simulation does not know of them, so the camera may choose them.

use throng::glam::{Affine3A, Vec3};
use throng::{AgentId, Filter, GroupId, Status};

use super::Driver;

/// One that has a scene keeps it until another is nearer by this share, or it is out of range by that much.
const KEEPS: f32 = 1.25;

/// How an agent would be drawn in this frame.
pub struct Likeness {
    pub position: Vec3,
    pub facing: Vec3,
    pub up: Vec3,
    pub scale: f32,
    pub tint: [f32; 4],
    /// What places its group's model, if it has one.
    pub model: Affine3A,
    /// Whether a 2D picture turns with it.
    pub turns: bool,
    pub parts_left_off: u32,
    /// Its clip, and the share of that which has played.
    pub clip: Option<(String, f32)>,
}

impl Driver {
    /// The `count` agents of `group` that are to have a scene, given those that `have` one.
    pub fn choose_stand_ins(
        &self,
        group: GroupId,
        center: Vec3,
        range: f32,
        count: usize,
        have: &[AgentId],
    ) -> Vec<AgentId> {
        let filter = Filter { groups: Some(vec![group]), seen_by: self.viewer(), ..Filter::default() };
        let mut ids = self.sim.query_nearest_by(center, 2 * count, range, &filter).unwrap_or_default();
        ids.retain(|id| !have.contains(id));
        let mut ranked = Vec::new();
        for &id in have.iter().chain(&ids) {
            let Some(agent) = self.sim.agent(id).filter(|agent| agent.group == group) else { continue };
            let is_inside = self.sim.life(id).is_some_and(|life| life.hidden);
            let distance = agent.position.distance(center) / if have.contains(&id) { KEEPS } else { 1.0 };
            if distance <= range
                && self.sim.is_shown_to(id, self.viewer())
                && !is_inside
                && agent.status != Status::Swapped
            {
                ranked.push((distance, id));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(count).map(|(_, id)| id).collect()
    }

    /// Says whether a scene is drawn for an agent. It shows in this very frame.
    pub fn set_replaced(&mut self, id: AgentId, replaced: bool) {
        self.changed |= self.render.looks.is_replaced(id) != replaced;
        self.render.looks.set_replaced(id, replaced);
    }

    pub fn likeness(&mut self, id: AgentId) -> Option<Likeness> {
        let blend = self.blend();
        let looks = &mut self.render.looks;
        looks.set_time(&self.sim, blend);
        let agent = self.sim.agent(id)?;
        let (dress, parts_left_off) = looks.appearance(&self.sim, id)?;
        let style = looks.styles().iter().find(|style| style.group == agent.group)?;
        let model = if style.clips.is_empty() { Affine3A::IDENTITY } else { style.model };
        let (turns, playing) = (style.turns, looks.playing(id));
        let names = self.render.clips_of(agent.group);
        Some(Likeness {
            position: throng::view::drawn_position(&self.sim, id, blend)?,
            facing: agent.facing,
            up: agent.up,
            scale: dress.scale,
            tint: dress.tint,
            model,
            turns,
            parts_left_off,
            clip: playing.and_then(|(clip, phase)| Some((names.get(usize::from(clip))?.clone(), phase))),
        })
    }
}
