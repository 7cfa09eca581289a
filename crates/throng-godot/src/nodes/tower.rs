//! `ThrongTowerND`.

use throng::TowerSettings;

#[twins]
use super::projectiles::ThrongProjectilesND;
use crate::nodes::prelude::*;
use crate::resources::{ThrongEffects, to_blow, to_critical, to_victim_choice};

fn usual() -> TowerSettings {
    TowerSettings::at(Default::default())
}

#[twins]
member_class_nd! {
    /// A tower, turret or guard post. While it is in the scene tree, it picks its own victims and fires from its
    /// position.
    ///
    /// A tower can fire from inside its own walls. Add a [ThrongTargetND] to have agents attack it, and a
    /// [ThrongObstacleND] to make it solid. A tower earns no experience and draws no aggro. A world holds up to 16,384
    /// towers.
    pub struct ThrongTowerND {
        /// The projectiles that the tower fires. If empty, each shot hits at once, for [member attack_damage].
        #[export]
        #[var(get, set)]
        projectiles: PhantomVar<Option<Gd<ThrongProjectilesND>>>,
        projectiles_node: Option<InstanceId>,
    }
    properties {
        /// The tower's team, from 0 to 31. The tower fires at the agents and targets that are hostile to this team.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = usual().team.into();
        /// How far the tower can fire, in {metres|pixels}. It needs a line of sight to its victim.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        attack_range, set_attack_range: f64 = decimal(usual().range), in metres;
        /// The seconds between two shots.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
        attack_cooldown, set_attack_cooldown: f64 = decimal(usual().cooldown);
        /// Which enemy the tower fires at, as one of the [code]CHOICE[/code] constants of [ThrongGroupND].
        #[export(enum = (Nearest, Weakest, Strongest))]
        attack_choice, set_attack_choice: i64 = 0;
        /// Whether the tower fires.
        #[export]
        enabled, set_enabled: bool = true;
        /// The chance of a critical hit, from 0 to 1. It applies to every hit whose source is this tower. The world's
        /// [member ThrongWorldND.seed] decides which hits are critical.
        #[export(range = (0.0, 1.0, 0.01))]
        critical_chance, set_critical_chance: f64 = 0.0;
        /// What a critical hit's damage is multiplied by.
        #[export(range = (0.0, 10.0, 0.01, or_greater))]
        critical_multiplier, set_critical_multiplier: f64 = 2.0;
        /// How far the tower reveals its team's fog of war, in {metres|pixels}. The team must be in
        /// [member ThrongWorldND.fog_teams].
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        vision_range, set_vision_range: f64 = decimal(usual().vision_range), in metres;

        /// The damage of one shot, when the tower has no [member projectiles].
        #[export_group(name = "Without Projectiles")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        attack_damage, set_attack_damage: f64 = decimal(usual().blow.damage);
        /// The damage type of a shot, when the tower has no [member projectiles]. The victim's
        /// [member ThrongGroupND.resistances] reduce damage by type. If empty, the damage is untyped.
        #[export]
        attack_damage_type, set_attack_damage_type: GString = GString::new();
        /// The knockback of a shot, when the tower has no [member projectiles]. It is the speed at which a victim of
        /// mass 1 is thrown, in {metres|pixels} per second.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        attack_knockback, set_attack_knockback: f64 = 0.0;
        /// The slow, stun and burn that a shot applies to its victim, when the tower has no [member projectiles].
        #[export]
        attack_effects, set_attack_effects: Option<Gd<ThrongEffects>> = None;
    }
    impl {
        /// The tower fired at [param victim], which is numbered like the sources of
        /// [signal ThrongWorldND.agents_damaged]. [param position] is the centre of the victim's body, to which you can
        /// draw a beam.
        #[signal]
        fn fired(victim: i64, position: VectorN);

        /// The negative number that identifies this tower as a source of damage, as in
        /// [signal ThrongWorldND.agents_damaged]. Returns 0 if the tower is in no world.
        #[func]
        fn get_source(&mut self) -> i64 {
            let node = self.base().instance_id();
            self.find_world().and_then(|world| world.dyn_bind().tower_id(node)).map_or(0, |id| id.0)
        }

        #[func]
        pub(crate) fn get_projectiles(&self) -> Option<Gd<ThrongProjectilesND>> {
            live(self.projectiles_node)
        }

        #[func]
        fn set_projectiles(&mut self, projectiles: Option<Gd<ThrongProjectilesND>>) {
            self.projectiles_node = projectiles.as_ref().map(Gd::instance_id);
            self.check("projectiles");
        }
    }
}

#[twins]
impl ThrongTowerND {
    pub(crate) fn settings(&self, driver: Option<&Driver>) -> Result<TowerSettings, String> {
        let space = self.space();
        let settings = TowerSettings {
            position: space.aloft(SpaceND::global_transform(&self.base()).origin),
            team: to_team(self.team)?,
            range: space.metres(self.attack_range),
            cooldown: self.attack_cooldown as f32,
            choice: to_victim_choice(self.attack_choice)?,
            projectile: driver.and_then(|driver| driver.projectile_id(self.projectiles_node)),
            blow: to_blow(
                self.attack_damage,
                &self.attack_damage_type,
                space.metres(self.attack_knockback),
                &self.attack_effects,
            )?,
            critical: to_critical(self.critical_chance, self.critical_multiplier),
            vision_range: space.metres(self.vision_range),
            enabled: self.enabled,
        };
        space.explained(settings.validate().map(|()| settings))
    }

    fn check(&mut self, name: &str) -> bool {
        let node = self.base().clone();
        let placed = match self.find_world().filter(|world| node.is_inside_tree() || !world.is_inside_tree()) {
            Some(mut world) => {
                let settings = self.settings(Some(world.dyn_bind().driver()));
                settings.and_then(|settings| world.dyn_bind_mut().register_tower(node.instance_id(), settings))
            }
            None => self.settings(None).map(drop),
        };
        report(&node, name, placed).is_some()
    }

    fn join(&mut self) {
        self.check("placing it");
    }
}

#[twins]
crate::nodes::fixtures::placed_nd!(ThrongTowerND);
