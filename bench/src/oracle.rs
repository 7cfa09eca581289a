//! Checks that share no code with what they check: against a level's source triangles, and by a plain search.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use throng::glam::{DVec3, IVec2, Vec3, Vec3Swizzles};
use throng::{AgentId, Level, Movement, Status, Triangle, World};

/// The side of the squares that triangles are filed under, in metres.
const SQUARE: f32 = 2.0;

/// Triangles that segments can be tested against.
pub struct Triangles(HashMap<IVec2, Vec<[DVec3; 3]>>);

fn squares(points: &[Vec3]) -> impl Iterator<Item = IVec2> + use<> {
    let all = || points.iter().map(|point| (point.xz() / SQUARE).floor().as_ivec2());
    let (low, high) = (all().fold(IVec2::MAX, IVec2::min), all().fold(IVec2::MIN, IVec2::max));
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}

impl Triangles {
    pub fn new(triangles: &[Triangle]) -> Self {
        let mut filed: HashMap<_, Vec<_>> = HashMap::new();
        for triangle in triangles {
            squares(triangle).for_each(|square| filed.entry(square).or_default().push(triangle.map(|v| v.as_dvec3())));
        }
        Self(filed)
    }

    /// Whether the segment passes through a triangle: its ends are on opposite sides, and it goes round none of the
    /// edges.
    pub fn cross(&self, from: Vec3, to: Vec3) -> bool {
        let (p, q) = (from.as_dvec3(), to.as_dvec3());
        let volume = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot(d - a);
        squares(&[from, to]).filter_map(|square| self.0.get(&square)).flatten().any(|&[a, b, c]| {
            let turns = [volume(p, q, a, b), volume(p, q, b, c), volume(p, q, c, a)];
            let through = turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0);
            through && volume(a, b, c, p) * volume(a, b, c, q) < 0.0
        })
    }

    /// Whether there is a triangle within `depth` below `feet`, or below a point up to `slack` to the side.
    pub fn support(&self, feet: Vec3, slack: f32, depth: f32) -> bool {
        let steps = || [0, 1, -1, 2, -2, 3, -3, 4, -4].into_iter().map(|step| step as f32 * slack / 4.0);
        let mut spots = steps().flat_map(|x| steps().map(move |z| feet + Vec3::new(x, 0.0, z)));
        spots.any(|spot| self.cross(spot + Vec3::Y * depth, spot - Vec3::Y * depth))
    }
}

/// Follows agents from tick to tick and fails if one passes through a triangle or walks on nothing.
pub struct WallWatch {
    triangles: Triangles,
    /// For each agent: its feet, and the middle of its body unless it is on a wall.
    last: HashMap<AgentId, (Vec3, Option<Vec3>)>,
}

impl WallWatch {
    pub fn new(triangles: &[Triangle]) -> Self {
        Self { triangles: Triangles::new(triangles), last: HashMap::new() }
    }

    /// Forgets where agents were, after a teleport.
    pub fn reset(&mut self) {
        self.last.clear();
    }

    /// Call it after every tick.
    pub fn check(&mut self, world: &World) {
        let cell = world.level().expect("the world has a level").settings().cell_size;
        let bottom = world.level().expect("the world has a level").bounds().min.y - 4.0;
        for id in world.agents(&[]) {
            let agent = world.agent(id).expect("it was just listed");
            let group = world.group(agent.group).expect("its group exists");
            let upright = group.movement != Movement::Climb || (!agent.climbing && agent.status != Status::Falling);
            let now = (agent.position, upright.then(|| agent.position + Vec3::Y * group.height * 0.5));
            let before = self.last.insert(id, now);
            // One that has fallen out of the level is put back on it.
            if before.is_some_and(|before| before == now || (before.0.y < bottom && now.0.y >= bottom)) {
                continue;
            }
            let lifted =
                |(feet, middle): (Vec3, Option<Vec3>)| feet + Vec3::Y * if middle.is_some() { 0.5 } else { 0.002 };
            let (from, to) = match (before.unwrap_or(now), now) {
                ((_, Some(from)), (_, Some(to))) => (from, to),
                (from, to) => (lifted(from), lifted(to)),
            };
            assert!(
                !self.triangles.cross(from, to),
                "tick {}: from {from} to {to} crosses a wall: {agent:?}",
                world.tick()
            );
            let is_on_foot = matches!(group.movement, Movement::Walk | Movement::Pile)
                && !matches!(agent.status, Status::Falling | Status::OnLink);
            if is_on_foot && world.tick().is_multiple_of(8) {
                let held = self.triangles.support(agent.position, cell, 0.7)
                    || self.triangles.support(agent.position, cell * 1.37, 0.7);
                assert!(held, "tick {}: there is no floor under {agent:?}", world.tick());
            }
        }
    }
}

/// The part of a level's floor that is nearest to a point by route, found by Dijkstra's search over floor heights.
pub struct NearestFloor<'a> {
    level: &'a Level,
    /// Each floor as its column and its place in that column.
    floors: HashSet<([i32; 2], usize)>,
}

impl<'a> NearestFloor<'a> {
    /// The nearest `area` square metres.
    pub fn new(level: &'a Level, point: Vec3, area: f32) -> Self {
        let (cell, step) = (level.settings().cell_size, level.settings().max_step);
        let heights = |column: IVec2| level.floor_heights((column.as_vec2() + 0.5).extend(0.0).xzy() * cell);
        let mut found = Self { level, floors: HashSet::new() };
        let mut frontier = BinaryHeap::from_iter(found.floor_at(point).map(|floor| Reverse((0, floor))));
        while let Some(Reverse((cost, (column, layer)))) = frontier.pop() {
            if found.floors.len() as f32 * cell * cell >= area || !found.floors.insert((column, layer)) {
                continue;
            }
            let column = IVec2::from(column);
            let height = heights(column).nth(layer).expect("it was found there");
            let beside =
                |offset: IVec2| heights(column + offset).position(|other| (other - height).abs() <= step + cell);
            for offset in (0..9).map(|index| IVec2::new(index % 3, index / 3) - 1) {
                if let (Some(layer), Some(_), Some(_)) =
                    (beside(offset), beside(offset.with_x(0)), beside(offset.with_y(0)))
                {
                    let length = (offset.as_vec2().length() * 1000.0) as u32;
                    frontier.push(Reverse((cost + length, ((column + offset).to_array(), layer))));
                }
            }
        }
        found
    }

    fn floor_at(&self, feet: Vec3) -> Option<([i32; 2], usize)> {
        let column = (feet.xz() / self.level.settings().cell_size).floor().as_ivec2();
        Some((column.to_array(), self.level.floor_heights(feet).position(|height| (height - feet.y).abs() < 0.45)?))
    }

    pub fn holds(&self, feet: Vec3) -> bool {
        self.floor_at(feet).is_some_and(|floor| self.floors.contains(&floor))
    }
}
