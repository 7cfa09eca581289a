//! The searches under way. They are advanced in rounds of a fixed size, so the number of threads shows in no result.

use serde::{Deserialize, Serialize};

use super::OrderScratch;
use super::queue::{Queue, Ticket};
use crate::agents::Groups;
use crate::id::GroupId;
use crate::level::Level;
use crate::nav::{Answer, Ground, Nav, Query, RouteRequest, TABLE_WORK};
use crate::workers::Workers;

/// The most searches in a round.
const ROUND: usize = 32;
/// How many group orders are remembered to have had their first route.
const REMEMBERED: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub slot: u32,
    pub ticket: Ticket,
    pub group: GroupId,
    pub query: Query,
    pub answer: Option<Answer>,
    /// Whether an edit has made it start again. It then runs to its end, or a busy builder could keep it from ever
    /// ending.
    restarted: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Planner {
    pub queue: Queue,
    pub jobs: Vec<Job>,
    /// The latest group orders that have had their first route.
    led: Vec<u32>,
    /// The steps of the last tick, and those that went over its budget and come off the next's.
    pub work: usize,
    pub debt: usize,
    /// How many routes have been searched for, and how many were served by the cache.
    pub searched: u64,
    pub joined: u64,
}

impl Planner {
    pub fn has_room(&self) -> bool {
        self.jobs.len() < ROUND
    }

    /// Whether the first of a group order is still searching. The rest wait for its route.
    pub fn is_leading(&self, order_id: u32) -> bool {
        order_id != 0
            && !self.led.contains(&order_id)
            && self.jobs.iter().any(|job| job.query.request.order_id == order_id)
    }

    pub fn add(
        &mut self,
        slot: u32,
        ticket: Ticket,
        group: GroupId,
        request: RouteRequest,
        scratch: &mut OrderScratch,
    ) {
        let query = Query::new(request, scratch.searches.pop().unwrap_or_default());
        self.jobs.push(Job { slot, ticket, group, query, answer: None, restarted: false });
    }

    /// Shares `budget` steps among the jobs, and returns the steps that they took.
    pub fn run_round(
        &mut self,
        level: &Level,
        groups: &Groups,
        nav: &mut Nav,
        budget: usize,
        workers: &Workers,
    ) -> usize {
        self.jobs.iter_mut().for_each(|job| job.restarted |= job.query.is_spoiled(level.revision()));
        let (share, unbounded) =
            (budget.div_ceil(self.jobs.len().max(1)), self.jobs.iter().position(|job| job.restarted));
        workers.for_each(self.jobs.iter_mut().enumerate(), |(place, job)| {
            let group = &groups[job.group];
            let network = &nav.networks[groups.graph_for(group, job.slot)];
            let mut ground = Ground::new(level, &network.graph, group.settings.radius);
            ground.congestion = job.query.request.is_detour.then_some(&network.congestion);
            if Some(place) == unbounded || !job.restarted {
                job.answer =
                    job.query.advance(&ground, Some(&nav.cache), if job.restarted { usize::MAX } else { share });
            }
        });
        let mut work = 0;
        for job in &mut self.jobs {
            // Each has counted every table that was new to it, but a table is solved only once.
            let graph = &nav.networks[groups.graph_for(&groups[job.group], job.slot)].graph;
            job.query.visited.sort_unstable();
            job.query.visited.dedup();
            let shared = job.query.visited.drain(..).filter(|&chunk| !graph.mark_charted(chunk)).count();
            work += std::mem::take(&mut job.query.work).saturating_sub(shared * TABLE_WORK);
        }
        work.max(1)
    }

    /// Takes out the first job that `is_over`.
    pub fn take(
        &mut self,
        scratch: &mut OrderScratch,
        is_over: impl Fn(&Job) -> bool,
    ) -> Option<(u32, Option<Answer>)> {
        let job = self.jobs.remove(self.jobs.iter().position(is_over)?);
        let order_id = job.query.request.order_id;
        if let Some(answer) = &job.answer {
            self.searched += u64::from(answer.searched);
            self.joined += u64::from(answer.joined);
            if order_id != 0 && !self.led.contains(&order_id) {
                self.led.insert(0, order_id);
                self.led.truncate(REMEMBERED);
            }
        }
        scratch.searches.push(job.query.scratch);
        Some((job.slot, job.answer))
    }
}
