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
    /// A tower or a guard post, which picks its own victims and fires from its position while it is in the tree.
    ///
    /// It may stand inside its own walls. Add a [ThrongTargetND] to have it attacked, and a [ThrongObstacleND] to make
    /// it solid. It earns no experience and draws no anger. A world holds up to 16,384.
    pub struct ThrongTowerND {
        /// What it fires. With none, its own [member attack_damage] lands at once.
        #[export]
        #[var(get, set)]
        projectiles: PhantomVar<Option<Gd<ThrongProjectilesND>>>,
        projectiles_node: Option<InstanceId>,
    }
    properties {
        /// It fires at the agents and targets that are hostile to this team.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = usual().team.into();
        /// How far off a body that it can see may be.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        attack_range, set_attack_range: f64 = decimal(usual().range), in metres;
        /// The time between shots.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
        attack_cooldown, set_attack_cooldown: f64 = decimal(usual().cooldown);
        /// Whom it fires at, as one of the [code]CHOICE[/code] constants of [ThrongGroupND].
        #[export(enum = (Nearest, Weakest, Strongest))]
        attack_choice, set_attack_choice: i64 = 0;
        /// Whether it fires.
        #[export]
        enabled, set_enabled: bool = true;
        /// The share of the hits that are critical, of all that have it as their source. The world's seed decides which.
        #[export(range = (0.0, 1.0, 0.01))]
        critical_chance, set_critical_chance: f64 = 0.0;
        /// What a critical hit's damage is multiplied by.
        #[export(range = (0.0, 10.0, 0.01, or_greater))]
        critical_multiplier, set_critical_multiplier: f64 = 2.0;
        /// How far it lifts its team's fog of war. See [member ThrongWorldND.fog_teams].
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        vision_range, set_vision_range: f64 = decimal(usual().vision_range), in metres;

        /// The health that a shot takes.
        #[export_group(name = "Without Projectiles")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        attack_damage, set_attack_damage: f64 = decimal(usual().blow.damage);
        /// The type of that damage. See [member ThrongGroupND.resistances].
        #[export]
        attack_damage_type, set_attack_damage_type: GString = GString::new();
        /// The speed at which it throws a body of mass 1.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        attack_knockback, set_attack_knockback: f64 = 0.0;
        /// The slow, stun and burn that it leaves.
        #[export]
        attack_effects, set_attack_effects: Option<Gd<ThrongEffects>> = None;
    }
    impl {
        /// It fired at [param victim], which is a source as in [signal ThrongWorldND.agents_damaged].
        #[signal]
        fn fired(victim: i64, position: VectorN);

        /// The negative number that stands for it as a source of damage, or 0 if it is in no world.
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
