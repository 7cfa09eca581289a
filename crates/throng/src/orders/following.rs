//! Keeping near a leader. Those who follow alike share a goal that moves with it, and so a field.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::OrderContext;
use super::targets::NOTICED;
use crate::error::{Error, check};
use crate::id::{AgentId, GoalId};
use crate::intent::crowd;
use crate::nav::{FASTEST, Kind};

const MAX_LEADS: usize = 4096;
/// Followers stop at this share of their radius, which leaves room in it for those behind them.
const STOP: f32 = 0.7;
/// Where they are too many for that, they stop at this share of the disc that they fill.
const PACKED: f32 = 0.9;

/// Whom some agents follow, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lead {
    /// Numbered like a source.
    pub leader: i64,
    pub radius: f32,
    /// How far from the leader they fight. At 0 it is their group's leash.
    pub leash: f32,
}

impl Lead {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check("radius", self.radius, 0.0, 1000.0).and(check("leash", self.leash, 0.0, 1e4))
    }
}

impl OrderContext<'_> {
    /// Where a leader is, how it moves and its radius, unless it has gone.
    fn find_leader(&self, leader: i64) -> Option<(Vec3, Vec2, f32)> {
        if leader < 0 {
            let target = &self.goals[self.goals.by_source(leader)?];
            return Some((target.position, target.velocity, target.radius));
        }
        let body = self.store.body(self.store.slots.find(AgentId(leader as u64))?);
        Some((body.position, body.velocity.xz(), self.groups[body.group].settings.radius))
    }

    /// The leader of the agent that `source` stands for.
    pub fn leader_of(&self, source: i64) -> Option<i64> {
        let slot = self.store.slots.find(AgentId(source as u64))?;
        Some(self.orders.leads.get(&self.store.body(slot).order)?.leader)
    }

    /// The goal for `ids` to head for, unless none of them lives. The leader may be among them, as in a selection.
    pub fn goal_of_leader(
        &mut self,
        ids: &[AgentId],
        leader: i64,
        radius: f32,
        leash: f32,
    ) -> Result<Option<GoalId>, Error> {
        let lead = Lead { leader, radius, leash };
        lead.validate()?;
        let (position, ..) = self.find_leader(leader).ok_or(Error::Unknown { what: "leader" })?;
        let above = std::iter::successors(self.leader_of(leader), |&leader| self.leader_of(leader));
        let mut above = Vec::from_iter(above.take(MAX_LEADS));
        above.sort_unstable();
        let is_leader = |id: &AgentId| id.0 as i64 == leader;
        let is_above = |id: &AgentId| above.binary_search(&(id.0 as i64)).is_ok();
        if (!ids.is_empty() && ids.iter().all(is_leader)) || ids.iter().any(is_above) {
            return Err(Error::Ring { verb: "follow" });
        }
        if !ids.iter().any(|id| !is_leader(id) && self.store.slots.find(*id).is_some()) {
            return Ok(None);
        }
        if let Some((&goal, _)) = self.orders.leads.iter().find(|(_, known)| **known == lead) {
            return Ok(Some(goal));
        }
        if let Some(goal) = self.sole_lead(ids, leader) {
            self.orders.leads.insert(goal, lead);
            self.store.wake_watchers(|body| body.order == goal);
            return Ok(Some(goal));
        }
        if self.orders.leads.len() == MAX_LEADS {
            return Err(Error::TooMany { what: "leaders", limit: MAX_LEADS });
        }
        let goal = self.goals.add(Kind::Leader, position, STOP * radius, self.level)?;
        self.orders.leads.insert(goal, lead);
        Ok(Some(goal))
    }

    /// The goal by which `ids`, and no others, follow `leader` already. Changing that keeps their field and their fights.
    fn sole_lead(&self, ids: &[AgentId], leader: i64) -> Option<GoalId> {
        let followers = ids.iter().filter(|id| id.0 as i64 != leader).filter_map(|&id| self.store.slots.find(id));
        let mut followers = Vec::from_iter(followers);
        followers.sort_unstable();
        followers.dedup();
        let goal = self.store.body(*followers.first()?).order;
        let is_theirs = self.orders.leads.get(&goal)?.leader == leader
            && self.goals[goal].users as usize == followers.len()
            && followers.iter().all(|&slot| self.store.body(slot).order == goal);
        is_theirs.then_some(goal)
    }

    /// Moves each goal to its leader. Returns those whose leaders have gone, ascending.
    pub fn move_leads(&mut self) -> Vec<GoalId> {
        let (mut moved, mut lost) = (Vec::new(), Vec::new());
        for (id, lead) in Vec::from_iter(self.orders.leads.iter().map(|(&id, &lead)| (id, lead))) {
            if self.goals[id].users == 0 {
                self.orders.leads.remove(&id);
                self.remove_goal(id);
            } else if let Some(leader) = self.find_leader(lead.leader) {
                moved.extend(self.move_lead(id, lead, leader).then_some(id));
            } else {
                lost.push(id);
            }
        }
        if !moved.is_empty() {
            self.store.wake_watchers(|body| moved.binary_search(&body.order).is_ok());
        }
        lost
    }

    /// Returns whether it has moved far enough for its followers to be told.
    fn move_lead(&mut self, id: GoalId, lead: Lead, (position, velocity, girth): (Vec3, Vec2, f32)) -> bool {
        let goal = &mut self.goals[id];
        let filled = PACKED * self.groups.min_radius().min(girth) * crowd(goal.users);
        goal.radius = (STOP * lead.radius).max(girth).max(filled);
        goal.velocity = if velocity.length() <= FASTEST { velocity } else { Vec2::ZERO };
        goal.position = position;
        goal.locate(self.level);
        let is_noticed = goal.announced.is_none_or(|last| last.distance(position) >= NOTICED);
        if is_noticed {
            goal.announced = Some(position);
            self.goals.outdate(id);
        }
        is_noticed
    }
}
