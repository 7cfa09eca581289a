//! Teams, weapons, effects, projectiles and levels.

use godot::meta::PackedElement;
use throng::glam::Vec3;
use throng::{Blast, Command, Effects, Explosion, Launch, Outcome, ProjectileId, Standing, Stat};

use crate::driver::{Driver, WorldHandle, no_world};
use crate::prelude::*;

/// Slow, stun and burn.
pub const EFFECT_FLAGS: [i32; 3] = [1, 2, 4];
const STATS: [Stat; 4] = [Stat::Health, Stat::Damage, Stat::Speed, Stat::AttackRate];

/// Fires from each origin in each direction, of which either may be one for all. Returns how many there was room for.
///
/// It takes how many there are of each, and `ray` gives an origin and a direction by their numbers.
pub fn fire(
    joined: Option<(WorldHandle, ProjectileId)>,
    dimension: Dimension,
    [origins, directions]: [usize; 2],
    ray: &dyn Fn(usize, usize) -> (Vec3, Vec3),
    team: u8,
    source: i64,
) -> Result<usize, String> {
    let (mut world, id) = joined.ok_or(no_world(dimension))?;
    let count = match (origins, directions) {
        (1, count) | (count, 1) => count,
        (count, other) if count == other => count,
        (count, other) => {
            return Err(format!("there are {count} origins and {other} directions; give as many, or one for all"));
        }
    };
    let rays = (0..count).map(|index| ray(index % origins, index % directions)).collect();
    let outcome = world.dyn_bind_mut().apply(Command::Fire(id, Launch { rays, team, source }))?;
    Ok(if let Outcome::Fired(count) = outcome { count } else { 0 })
}

impl Driver {
    pub fn set_hostile(&mut self, team: i64, other_team: i64, hostile: bool) {
        if let Some(teams) = self.teams("set_hostile", team, other_team) {
            self.send("set_hostile", Command::SetHostile { teams, hostile });
        }
    }

    pub fn is_hostile(&self, team: i64, other_team: i64) -> bool {
        self.teams("is_hostile", team, other_team).is_some_and(|teams| self.sim.is_hostile(teams) == Ok(true))
    }

    pub fn damage(&mut self, ids: &PackedInt64Array, amount: f32, source: i64, kind: &GString) {
        if kind.is_empty() {
            self.send("damage", Command::Damage { ids: to_ids(ids), amount, source });
        } else {
            self.damage_each("damage", ids, vec![amount], source, kind);
        }
    }

    pub fn damage_each(&mut self, call: &str, ids: &PackedInt64Array, amounts: Vec<f32>, source: i64, kind: &GString) {
        if let Some(damage_type) = self.report(call, to_damage_type(kind)) {
            self.send(call, Command::DamageEach { ids: to_ids(ids), amounts, source, damage_type });
        }
    }

    pub fn damage_radius(&mut self, blast: Blast, amount: f32, source: i64, kind: &GString) {
        let Some(damage_type) = self.report("damage_radius", to_damage_type(kind)) else { return };
        let command = if damage_type.is_empty() {
            Command::DamageBlast { blast, amount, source }
        } else {
            Command::TypedBlast { blast, amount, source, damage_type }
        };
        self.send("damage_radius", command);
    }

    pub fn hit(
        &mut self,
        ids: PackedInt64Array,
        amount: f32,
        (weapon, delay): (GString, f32),
        source: i64,
        kind: &GString,
    ) -> PackedInt64Array {
        let (ids, weapon) = (to_ids(&ids), weapon.to_string());
        let command = self.report("hit", to_damage_type(kind)).map(|damage_type| {
            if damage_type.is_empty() {
                Command::Hit { ids, amount, source, weapon, delay }
            } else {
                Command::TypedHit { ids, amount, source, weapon, delay, damage_type }
            }
        });
        match command.and_then(|command| self.send("hit", command)) {
            Some(Outcome::Hit(hit)) => from_ids(&hit),
            _ => PackedInt64Array::new(),
        }
    }

    pub fn explode(&mut self, blast: Blast, amount: f32, speed: f32, source: i64, filter: &VarDictionary) {
        let command = if filter.is_empty() {
            Ok(Command::explode(blast, amount, speed, source))
        } else {
            let explosion = Explosion { amount, speed, lift: 0.5 * speed.abs(), ..Explosion::default() };
            self.filtered_explosion(blast, explosion, source, filter)
        };
        if let Some(command) = self.report("explode", command) {
            self.send("explode", command);
        }
    }

    fn filtered_explosion(
        &self,
        mut blast: Blast,
        mut explosion: Explosion,
        source: i64,
        options: &VarDictionary,
    ) -> Result<Command, String> {
        let filter = self.parse_filter_with(options, &["targets", "obstacles", "type"])?;
        blast.walls = filter.walls || !options.contains_key("walls");
        if let Some(kind) = options.get("type") {
            explosion.damage_type = to_damage_type(&to_text("type", &kind)?)?;
        }
        explosion.hits_obstacles =
            options.get("obstacles").map_or(Ok(false), |value| to_switch("obstacles", &value))?;
        let targets = options.get("targets").map_or(Ok(false), |value| to_switch("targets", &value))?;
        Ok(Command::FilteredExplosion { blast, explosion, source, filter, targets })
    }

    pub fn can_see(&self, ids: &PackedInt64Array, point: Vec3) -> PackedByteArray {
        let answers = to_ids(ids).into_iter().map(|id| self.sim.can_see(id, point).map(u8::from)).collect();
        self.report("can_see", self.space.explained(answers)).unwrap_or_else(|| vec![0; ids.len()]).into()
    }

    pub fn get_effects(&self, ids: PackedInt64Array) -> PackedInt32Array {
        self.read_standing(&ids, 0, |own| {
            own.effects.iter().zip(EFFECT_FLAGS).map(|(&has, flag)| if has { flag } else { 0 }).sum()
        })
    }

    pub fn get_enemies(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_standing(&ids, 0, |own| own.foe)
    }

    pub fn get_last_hits(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.read_standing(&ids, 0, |own| own.last_hit)
    }

    pub fn get_agent_levels(&self, ids: PackedInt64Array) -> PackedInt32Array {
        let level = |id| self.sim.standing(id).map(|own| own.level).or_else(|| Some(self.remains(id.0 as i64)?.level));
        packed(self.sim.reading(&to_ids(&ids)).map(|id| level(id).map_or(-1, |level| level as i32)))
    }

    pub fn set_agent_level(&mut self, ids: PackedInt64Array, level: i64) {
        if let Some(level) = self.report("set_agent_level", to_count("level", level)) {
            self.send("set_agent_level", Command::SetLevels { ids: to_ids(&ids), level });
        }
    }

    pub fn get_experience(&self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.read_standing(&ids, 0.0, |own| own.experience)
    }

    pub fn get_upgrade_costs(&self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.read_standing(&ids, 0.0, |own| own.upgrade_cost)
    }

    pub fn get_max_healths(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.read_standing(&ids, 0.0, |own| own.max_health)
    }

    pub fn set_multiplier(&mut self, ids: PackedInt64Array, stat: i64, factor: f32) {
        if let Some(stat) = self.report("set_multiplier", to_choice("stat", stat, "STAT", &STATS)) {
            self.send("set_multiplier", Command::SetMultiplier { ids: to_ids(&ids), stat, factor });
        }
    }

    pub fn get_stat_factors(&self, ids: PackedInt64Array, stat: i64) -> PackedFloat32Array {
        let stat = self.report("get_stat_factors", to_choice("stat", stat, "STAT", &STATS));
        self.read_standing(&ids, 0.0, |own| stat.map_or(0.0, |stat| own.factors[stat as usize]))
    }

    fn teams(&self, call: &str, team: i64, other: i64) -> Option<[u8; 2]> {
        self.report(call, to_team(team).and_then(|team| Ok([team, to_team(other)?])))
    }

    pub fn afflict(&mut self, call: &str, ids: &PackedInt64Array, effects: Effects, source: i64) {
        self.send(call, Command::Afflict { ids: to_ids(ids), effects, source });
    }

    /// Like `read`, for what an agent has from fighting.
    fn read_standing<T: PackedElement + Copy>(
        &self,
        ids: &PackedInt64Array,
        dead: T,
        get: impl Fn(Standing) -> T,
    ) -> PackedArray<T> {
        packed(self.sim.reading(&to_ids(ids)).map(|id| self.sim.standing(id).map_or(dead, &get)))
    }
}
