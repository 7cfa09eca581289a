//! One request for a route, from its ends to its curves: by a straight line, by the cache, or by a search.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::cache::Key;
use super::join::{self, Place};
use super::search::{Progress, Search, Whim};
use super::taut::Puller;
use super::{Cache, Corner, Ends, Ground, Leg, Point, Route, shortest};
use crate::agents::Movement;
use crate::error::{Invalid, require};
use crate::event::Failure;
use crate::level::{Level, LinkKind};
use crate::math::{is_length, is_position};
use crate::nav::Revision;
use crate::time::Tick;

/// Work is counted in steps of a search. These are the steps that other things count as: any request, starting a
/// search, solving a chunk's table, and finding the nearest floor that can be reached.
const REQUEST: usize = 10;
const SEARCH: usize = 70;
pub(crate) const TABLE: usize = 200;
const NEAREST: usize = 600;
/// Following or straightening this many cells of a way counts as one step.
const CELLS: usize = 4;
/// The most steps of a search that joins or leaves a known route.
const LOCAL: usize = 2000;
/// An imperfect search sees costs up to this many times its bound too high. Along a way most of that evens out.
const WHIM: f32 = 3.0;
/// An imperfect route's legs pass at most this many cells, so that some of its wandering is kept.
const WANDER: usize = 48;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Request {
    pub start: Vec3,
    pub goal: Vec3,
    /// The goal counts as reached this near to it.
    pub reach: f32,
    /// Whether the route may end as near as it can to a goal that it cannot reach.
    pub nearby: bool,
    /// The share by which it may be longer than it need be, and which of such routes it is.
    pub imperfection: f32,
    pub variant: u64,
    /// The order that sent a whole group, or 0.
    pub order_id: u32,
    /// Whether to search even if a route is known, and take the better.
    pub afresh: bool,
    /// Whether to search every floor, and not the gates.
    pub shortest: bool,
    /// Whether it is for a way round a queue. The cache neither gives nor keeps such a route.
    pub is_detour: bool,
}

/// The working memory of one query.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scratch {
    search: Search,
    #[serde(skip)]
    puller: Puller,
    way: Vec<Point>,
}

/// What a query came to, and what it has to tell the cache.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub route: Option<Route>,
    /// With a route too, that route ends as near as it can.
    pub failure: Option<Failure>,
    pub searched: bool,
    pub joined: bool,
    news: Vec<(Key, News)>,
}

#[derive(Clone, Serialize, Deserialize)]
enum News {
    Blocked,
    /// It is as good as any at this revision.
    Used(Revision),
    Found(Route),
}

impl News {
    fn route(&self) -> Option<&Route> {
        if let Self::Found(route) = self { Some(route) } else { None }
    }
}

impl Answer {
    pub fn tell(&mut self, cache: &mut Cache, tick: Tick) {
        for (key, news) in self.news.drain(..) {
            match (news, cache.remove(key)) {
                (News::Found(route), _) => cache.insert(key, route, tick),
                (News::Used(revision), Some(route)) => cache.insert(key, Route { revision, ..route }, tick),
                _ => {}
            }
        }
    }

    pub fn validate(&self, level: &Level) -> Result<(), Invalid> {
        let told = self.news.iter().filter_map(|(_, news)| news.route());
        self.route.iter().chain(told).try_for_each(|route| route.validate_found(level))
    }
}

/// A search under way.
#[derive(Clone, Serialize, Deserialize)]
struct Pending {
    ends: Ends,
    revision: Revision,
    /// The route by the cache, which the search is to better; and the perfect one, once an imperfect search is on.
    known: Option<(Key, Route)>,
    perfect: Option<Route>,
    news: Vec<(Key, News)>,
}

impl Pending {
    /// Whether it can come to an answer on `ground`.
    fn is_on(&self, ground: &Ground) -> bool {
        let known = self.known.iter().map(|(_, route)| route);
        let told = self.news.iter().filter_map(|(_, news)| news.route());
        let mut routes = known.chain(&self.perfect).chain(told);
        self.ends.are_on(ground) && routes.all(|route| route.validate_found(ground.level).is_ok())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Query {
    pub request: Request,
    pub scratch: Scratch,
    /// The steps taken since the caller last cleared this.
    pub work: usize,
    /// The chunks whose tables it has read, for the caller to take.
    pub visited: Vec<u32>,
    pending: Option<Pending>,
}

impl Query {
    pub fn new(request: Request, scratch: Scratch) -> Self {
        Self { request, scratch, work: 0, visited: Vec::new(), pending: None }
    }

    /// Whether the level has changed under its search, which must then start again.
    pub fn is_spoiled(&self, revision: Revision) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.revision != revision)
    }

    /// Holds for a query that has been given up too, whose search may be of a graph or a level that has gone. So the
    /// search is left to [`Self::advance`].
    pub fn validate(&self, level: &Level) -> Result<(), Invalid> {
        let Request { start, goal, reach, imperfection, .. } = self.request;
        require(is_position(start) && is_position(goal) && is_length(reach), "a route's ends lie in range")?;
        require((0.0..=1.0).contains(&imperfection), "a route's imperfection is in range")?;
        require(self.work < 1 << 24, "a query's work is in range")?;
        let is_chunk = |&chunk: &u32| (chunk as usize) < level.chunks.len();
        require(self.visited.iter().all(is_chunk), "a query has visited chunks of its level")
    }

    /// Takes out the search under way, if it can go on. One that was loaded is checked the first time.
    fn take_pending(&mut self, ground: &Ground) -> Option<Pending> {
        let pending = self.pending.take().filter(|pending| pending.revision == ground.level.revision())?;
        let search = &mut self.scratch.search;
        let is_sound = search.is_checked || (pending.is_on(ground) && search.resume(ground));
        is_sound.then_some(pending)
    }

    /// Works until it has an answer or its work reaches `limit`.
    pub fn advance(&mut self, ground: &Ground, cache: Option<&Cache>, limit: usize) -> Option<Answer> {
        // Only a forged save asks this of another graph, which has no tables.
        if ground.graph.class.movement != Movement::Walk || !ground.graph.is_ready() {
            return Some(Answer { failure: Some(Failure::NoRoute), ..Answer::default() });
        }
        let mut pending = match self.take_pending(ground) {
            Some(pending) => pending,
            None => match self.begin(ground, cache) {
                Ok(pending) => pending,
                Err(answer) => return Some(answer),
            },
        };
        loop {
            let Request { imperfection, variant, .. } = self.request;
            let longest = if pending.perfect.is_some() { WANDER } else { usize::MAX };
            let found = match self.search(ground, limit, longest) {
                Ok(corners) => ground.route(&corners, pending.ends.positions),
                Err(Progress::Failed) => return Some(Answer { failure: Some(Failure::NoRoute), ..Answer::default() }),
                Err(_) => {
                    self.pending = Some(pending);
                    return None;
                }
            };
            let route = match pending.perfect.take() {
                Some(perfect) if found.cost > perfect.cost * (1.0 + imperfection) => perfect,
                None if imperfection > 0.0 => {
                    pending.perfect = Some(found);
                    self.start(ground, &pending.ends, Some(Whim { amount: WHIM * imperfection, seed: variant }));
                    continue;
                }
                _ => found,
            };
            return Some(self.conclude(ground, pending, route));
        }
    }

    /// Starts a search, unless there is an answer without one.
    fn begin(&mut self, ground: &Ground, cache: Option<&Cache>) -> Result<Pending, Answer> {
        let Request { start, goal, reach, nearby, afresh, .. } = self.request;
        self.work += REQUEST;
        let ends = Ends::new(ground, start, goal, reach, nearby);
        self.work += if ends.as_ref().map_or(reach > 0.0, |ends| ends.searched) { NEAREST } else { 0 };
        let ends = ends.map_err(|failure| Answer { failure: Some(failure), ..Answer::default() })?;
        if let Some(line) = self.straight(ground, &ends).filter(|_| !self.request.is_detour) {
            return Err(self.answer(ground, &ends, line));
        }
        if self.request.shortest {
            let (way, mut corners) = (shortest::find(ground, ends.from, ends.to), Vec::new());
            way.inspect(|way| self.scratch.puller.pull(ground, way, usize::MAX, &mut corners));
            let known = Some((self.keys(ground, &ends)[1], ground.route(&corners, ends.positions)))
                .filter(|_| !corners.is_empty());
            self.start(ground, &ends, None);
            return Ok(Pending { ends, revision: ground.level.revision(), known, perfect: None, news: Vec::new() });
        }

        let (mut known, mut news, revision) = (None, Vec::new(), ground.level.revision());
        let cache = cache.filter(|_| !self.request.is_detour);
        for key in self.keys(ground, &ends) {
            let Some(trunk) = cache.and_then(|cache| cache.get(key)).filter(|_| known.is_none()) else { continue };
            if !ground.is_open(trunk, 0) {
                news.push((key, News::Blocked));
            } else if let Some(route) = self.join(ground, &ends, trunk) {
                let [first, last] = [0, trunk.corners.len() - 1].map(|end| trunk.corners[end].position);
                if !afresh && !ground.graph.history.may_improve(first, last, trunk.cost, trunk.revision) {
                    news.push((key, News::Used(revision)));
                    if let Key::Sectors(..) = key
                        && self.request.order_id != 0
                    {
                        news.push((self.keys(ground, &ends)[0], News::Found(route.clone())));
                    }
                    return Err(Answer { joined: true, news, ..self.answer(ground, &ends, route) });
                }
                known = Some((key, route));
            }
        }
        self.start(ground, &ends, None);
        Ok(Pending { ends, revision, known, perfect: None, news })
    }

    /// What the route is kept under: for its group order, and for its sectors.
    fn keys(&self, ground: &Ground, ends: &Ends) -> [Key; 2] {
        let Request { imperfection, variant, order_id, .. } = self.request;
        let (graph, margin) = (ground.graph.number, ground.margin.to_bits());
        let style = if imperfection > 0.0 { variant ^ u64::from(imperfection.to_bits()) } else { 0 };
        let sectors = [ends.from, ends.to].map(|end| ground.graph.sector(end.cell.into()).unwrap_or_default());
        [Key::Order(graph, margin, order_id), Key::Sectors(graph, margin, style, sectors)]
    }

    /// The straight line, if nothing can be cheaper.
    fn straight(&mut self, ground: &Ground, ends: &Ends) -> Option<Route> {
        let length = ends.from.at.distance(ends.to.at);
        let wanders = self.request.imperfection > 0.0 && length > WANDER as f32;
        if wanders || ground.graph.passages.iter().any(|passage| passage.kind == LinkKind::Teleport) {
            return None;
        }
        let walk = ground.between(&ends.from, &ends.to).filter(|walk| walk.squeezes == 0)?;
        self.work += length as usize / CELLS;
        (walk.cost <= length * 1.001).then(|| ground.route(&[ends.from, ends.to], ends.positions))
    }

    fn start(&mut self, ground: &Ground, ends: &Ends, whim: Option<Whim>) {
        self.start_between(ground, ends.from, ends.to, whim);
    }

    fn start_between(&mut self, ground: &Ground, from: Point, to: Point, whim: Option<Whim>) {
        self.work += SEARCH + TABLE * usize::from(!ground.graph.is_charted(from.cell.chunk));
        self.scratch.search.start(ground, from, to, whim);
    }

    /// Goes on with the search, and straightens the way if it finds one.
    fn search(&mut self, ground: &Ground, limit: usize, longest: usize) -> Result<Vec<Point>, Progress> {
        let Scratch { search, puller, way } = &mut self.scratch;
        let progress =
            search.advance(ground, &mut self.work, limit, |chunk| TABLE * usize::from(!ground.graph.is_charted(chunk)));
        self.visited.extend(search.visited.iter().filter(|&&chunk| !ground.graph.is_charted(chunk)));
        let Progress::Found = progress else { return Err(progress) };
        search.trace(ground, way);
        let cells = |leg: &[Point]| (leg[1].cell.column - leg[0].cell.column).abs().max_element() as usize;
        self.work += way.windows(2).filter(|leg| leg[0].onward == Leg::Walk).map(cells).sum::<usize>() / CELLS;
        let mut corners = Vec::new();
        puller.pull(ground, way, longest, &mut corners);
        Ok(corners)
    }

    /// The route by way of `trunk`, with a local search at each end.
    fn join(&mut self, ground: &Ground, ends: &Ends, trunk: &Route) -> Option<Route> {
        let [on, off] = join::places(&trunk.corners, ends.positions[0], ends.positions[1], ground.level.frame.cell)?;
        // A drop or a link is joined at its far end, and left at its near one.
        let end_of = |leg: usize| Some(Point { onward: Leg::Walk, ..ground.point(&trunk.corners[leg])? });
        let first = ground.point_at(&trunk.corners, on).or_else(|| end_of(on.0 + 1).filter(|_| on.0 < off.0))?;
        let last = ground.point_at(&trunk.corners, off).or_else(|| end_of(off.0))?;
        let mut local = |from: Point, to: Point| {
            let plain = |walk: super::line::Walk| walk.squeezes == 0 && walk.cost <= from.at.distance(to.at) * 1.001;
            if ground.between(&from, &to).is_some_and(plain) {
                return Some(vec![from, to]);
            }
            self.start_between(ground, from, to, None);
            let limit = self.work + LOCAL;
            self.search(ground, limit, usize::MAX).ok()
        };
        let (mut head, mut tail) = (local(ends.from, first)?, local(last, ends.to)?);
        let (mut next, mut end) = (on.0 + 1, off.0 + 1);
        self.work += trunk.corners.len() / 4;

        // The joints are not true corners, and the corners beside them may no longer be.
        let kept = |index: usize| ground.point(&trunk.corners[index]);
        while next < end {
            head.push(kept(next)?);
            next += 1;
            let before = head.len();
            while head.len().checked_sub(2).is_some_and(|joint| ground.skip(&mut head, joint)) {}
            if head.len() == before {
                break;
            }
        }
        while next < end {
            end -= 1;
            tail.insert(0, kept(end)?);
            let before = tail.len();
            while ground.skip(&mut tail, 1) {}
            if tail.len() == before {
                break;
            }
        }
        if next == end {
            let joint = head.len();
            head.extend(tail);
            ground.skip(&mut head, joint);
            ground.skip(&mut head, joint - 1);
            return Some(ground.route(&head, ends.positions));
        }

        let corner = |point: &Point| ground.corner(point);
        let mut corners = Vec::from_iter(
            head.iter().map(corner).chain(trunk.corners[next..end].iter().copied()).chain(tail.iter().map(corner)),
        );
        let count = corners.len();
        (corners[0].position, corners[count - 1].position) = ends.positions.into();
        (1..head.len()).chain(count - tail.len()..count).for_each(|index| ground.fit_curve(&mut corners, index));
        let mut route = Route { corners, cost: 0.0, revision: ground.level.revision() };
        route.cost = trunk.cost * route.length_from(0) / trunk.length_from(0);
        Some(route)
    }

    /// Chooses between a search's route and the known one, and tells the cache which.
    fn conclude(&mut self, ground: &Ground, pending: Pending, found: Route) -> Answer {
        let Pending { ends, revision, known, mut news, .. } = pending;
        let better = known.filter(|(_, known)| ground.cost_of(known).is_some_and(|cost| cost <= found.cost));
        let keys = self.keys(ground, &ends);
        let route = match better {
            Some((key, known)) => {
                news.push((key, News::Used(revision)));
                known
            }
            None => {
                let long = found.length_from(0) >= join::SHORTEST_KEPT * ground.level.frame.cell;
                let keys = keys
                    .into_iter()
                    .skip(usize::from(self.request.order_id == 0))
                    .filter(|_| long && !self.request.is_detour);
                news.extend(keys.map(|key| (key, News::Found(found.clone()))));
                found
            }
        };
        Answer { searched: true, news, ..self.answer(ground, &ends, route) }
    }

    /// Gives a route between two floors that fit its true start, and ends it at the goal's edge.
    fn answer(&self, ground: &Ground, ends: &Ends, mut route: Route) -> Answer {
        if self.request.reach > 0.0 && ends.failure.is_none() {
            ground.cut(&mut route.corners, self.request.goal, self.request.reach);
        }
        if let [own, between @ .., _] = &ends.way_in[..] {
            let start = ground.level.on_floor(*own, self.request.start);
            let start = Some(start).filter(|&start| ground.level.frame.column(start) == own.column);
            let positions = start.into_iter().chain(between.iter().map(|&cell| ground.level.position(cell)));
            route.corners.splice(..0, positions.map(|position| Corner { position, round: 0, onward: Leg::Walk }));
        }
        Answer { route: Some(route), failure: ends.failure, ..Answer::default() }
    }
}

impl Ground<'_> {
    pub(super) fn corner(&self, point: &Point) -> Corner {
        Corner { position: self.position(point.cell, point.at), round: 0, onward: point.onward }
    }

    /// The route through `points`, which start and end exactly at `ends`.
    fn route(&self, points: &[Point], ends: [Vec3; 2]) -> Route {
        let mut corners = Vec::from_iter(points.iter().map(|point| self.corner(point)));
        if let [first, .., last] = &mut corners[..] {
            (first.position, last.position) = ends.into();
        }
        (1..corners.len()).for_each(|index| self.fit_curve(&mut corners, index));
        Route { corners, cost: self.cost_along(points), revision: self.level.revision() }
    }

    fn cost_along(&self, points: &[Point]) -> f32 {
        points.windows(2).map(|leg| self.measure(&leg[0], &leg[1]).cost).sum::<f32>() * self.level.frame.cell
    }

    /// The cost of `route` on the floors as they are now.
    fn cost_of(&self, route: &Route) -> Option<f32> {
        Some(self.cost_along(&route.corners.iter().map(|corner| self.point(corner)).collect::<Option<Vec<_>>>()?))
    }

    /// Ends `corners` where they last come within `reach` of `goal`.
    fn cut(&self, corners: &mut Vec<Corner>, goal: Vec3, reach: f32) {
        let end = corners[corners.len() - 1].position;
        let center = goal.with_y(end.y);
        let outside = |corner: &Corner| corner.position.distance(center) > reach;
        let Some(leg) = corners.iter().rposition(outside) else { return corners.truncate(1) };
        let Some(to) = corners.get(leg + 1) else { return };
        let (from, line) = (corners[leg].position - center, to.position - corners[leg].position);
        let (along, squared) = (from.dot(line), line.length_squared().max(1e-12));
        let share =
            (-along - (along * along - squared * (from.length_squared() - reach * reach)).max(0.0).sqrt()) / squared;
        let edge = self.point_at(corners, Place(leg, share.clamp(0.0, 1.0))).filter(|_| line.xz() != glam::Vec2::ZERO);
        corners[leg + 1] = edge.map_or(Corner { round: 0, onward: Leg::Walk, ..*to }, |edge| self.corner(&edge));
        corners.truncate(leg + 2);
        self.fit_curve(corners, leg);
    }
}
