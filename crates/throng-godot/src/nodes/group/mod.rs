//! `ThrongGroupND`: its properties and constants. Its methods are in the modules below.

mod agents;
mod appearance;
mod character;
mod presets;
mod reach;
mod settings;
mod spawning;

use godot::classes::{Engine, Material, Mesh, SpriteFrames, Texture2D};
use throng::{GroupId, GroupSettings};

use crate::driver::GroupHandle;
use crate::model::ThrongModel;
use crate::nodes::prelude::*;
#[twins]
use crate::nodes::projectiles::ThrongProjectilesND;
use crate::resources::{self, ThrongBehavior, ThrongEffects, ThrongSpriteLayer};

fn usual() -> GroupSettings {
    GroupSettings::default()
}

#[twins]
member_class_nd! {
    /// One kind of agent: its body, how it moves and how it is drawn. Every property can be changed during play.
    ///
    /// Put the group under a [ThrongWorldND], and call [method spawn] or [method spawn_many]. An agent's position is
    /// the global position of its {feet|centre}. The group's own transform has no effect. Freeing a group despawns its
    /// agents.
    pub struct ThrongGroupND {
        /// These count the changes of what it is drawn with, and of any property.
        asset_revision: u64,
        style_revision: u64,
        /// The count of all behaviours' edits when it last read its own, and the id that it had in its world then.
        edits: u64,
        sent_to: Option<(InstanceId, GroupId)>,
        /// The projectiles that agents fire when [member attack_kind] is [constant ATTACK_PROJECTILE]. Projectiles have
        /// their own damage, and do not use [member attack_damage].
        #[export]
        #[var(get, set)]
        projectiles: PhantomVar<Option<Gd<ThrongProjectilesND>>>,
        /// The group to spawn loot from, such as a [member pickup] group. Where an agent of this group dies, one agent
        /// of that group is spawned. If empty, agents drop nothing.
        #[export]
        #[var(get, set)]
        drops: PhantomVar<Option<Gd<ThrongGroupND>>>,
        projectiles_node: Option<InstanceId>,
        drops_node: Option<InstanceId>,
        is_unarmed: bool,
        /// Whether the keys of `clips` are yet to be checked against its behaviour's states.
        are_clips_unchecked: bool,
        /// What it last warned of in its behaviour.
        advice: Vec<String>,
        is_advice_due: bool,
    }
    properties {
        /// How agents move, as one of the [code]MOVEMENT[/code] constants.
        #[export(enum = (Walk, Climb, Fly, Pile))]
        movement, set_movement: i64 = Self::MOVEMENT_WALK;
        /// Custom numbers that each agent has, with their initial values: [code]{"gold": 0}[/code]. A group has up to
        /// 64 fields. Scripts read them with [method ThrongWorldND.get_values]. A behaviour's conditions can name them
        /// too, so set this before [member behavior].
        #[export]
        fields, set_fields: VarDictionary = VarDictionary::new();
        /// The state machine that decides what agents do when they have no order. If empty, agents chase or stand idle,
        /// as [member chases] says.
        #[export]
        behavior, set_behavior: Option<Gd<ThrongBehavior>> = None;
        /// The names of the behaviour states that emit [signal ThrongWorldND.agents_entered_state] when an agent enters
        /// them.
        #[export]
        reported_states, set_reported_states: PackedStringArray = PackedStringArray::new();

        /// The agents' team, from 0 to 31. Targets and towers are in team 0 by default. Different teams are enemies,
        /// unless [method ThrongWorldND.set_hostile] says otherwise.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = usual().team.into();
        /// Whether the agents are items to collect, such as coins. A pickup is drawn towards a target within
        /// [member target_range], like a magnet. Within [member attack_range] it is removed, and the target emits
        /// [signal ThrongTargetND.collected]. Nothing attacks or damages a pickup.
        #[export]
        pickup, set_pickup: bool = false;
        /// The seconds after which an agent is removed, as for a pickup or a summon.
        /// [signal ThrongWorldND.agents_expired] reports the removal. 0 means no limit.
        #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
        lifetime, set_lifetime: f64 = 0.0;

        /// The radius of an agent's body, in {metres|pixels}. The body is {an upright cylinder|a disc}. The radius is
        /// at most {16 m|16 × [member ThrongWorld2D.pixels_per_unit]}.
        #[export_group(name = "Body")]
        #[export(range = (0.01, 16.0, 0.01, suffix = "m"))]
        radius, set_radius: f64 = decimal(usual().radius), in metres;
        /// The height of an agent's body{, in metres|}.
        /// {An agent does not go where it has no headroom.|It has no effect in 2D.}
        #[export(range = (0.01, 100.0, 0.01, suffix = "m"))]
        height, set_height: f64 = decimal(usual().height), in metres;
        /// An agent's mass. When two agents meet, the lighter one gives way more. An agent walks on regardless through
        /// agents of half its mass or less, and pushes them aside.
        #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
        mass, set_mass: f64 = decimal(usual().mass);
        /// An agent's maximum health, which is also the health that it spawns with.
        #[export(range = (1.0, 1000.0, 0.1, or_greater))]
        max_health, set_max_health: f64 = decimal(usual().max_health);
        /// The amount that is subtracted from the damage of each hit, before [member resistances] apply. Armour does
        /// not reduce a burn.
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        armor, set_armor: f64 = 0.0;
        /// Maps damage types to the fraction of that damage which is blocked: [code]{"fire": 0.75}[/code]. At 1 agents
        /// are immune, and at -1 they take double damage. A damage type is any name of up to 31 bytes, and untyped
        /// damage has the name "". A group has up to 64 resistances.
        #[export]
        resistances, set_resistances: VarDictionary = VarDictionary::new();

        /// An agent's top speed straight ahead, in {metres|pixels} per second.
        #[export_group(name = "Speeds")]
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed), in metres;
        /// An agent's top speed sideways and backwards, in {metres|pixels} per second. It applies while the agent
        /// turns, or faces its target.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        strafe_speed, set_strafe_speed: f64 = decimal(usual().strafe_speed), in metres;
        /// The top speed of an agent's own movement while a heavier agent shoves it, in {metres|pixels} per second.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        pushed_speed, set_pushed_speed: f64 = decimal(usual().pushed_speed), in metres;
        /// An agent's top speed on a wall or a ladder, in {metres|pixels} per second.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        climb_speed, set_climb_speed: f64 = decimal(usual().climb_speed), in metres;
        /// An agent's top speed in a fall, in {metres|pixels} per second.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s"))]
        fall_speed, set_fall_speed: f64 = decimal(usual().fall_speed), in metres;
        /// How fast an agent gains speed, and how fast knockback wears off, in {metres|pixels} per second squared. An
        /// agent brakes 2.4 times as fast.
        #[export(range = (0.01, 200.0, 0.01, or_greater, suffix = "m/s²"))]
        acceleration, set_acceleration: f64 = decimal(usual().acceleration), in metres;
        /// How fast an agent turns, in degrees per second.
        #[export(range = (1.0, 3600.0, 1.0, or_greater, suffix = "°/s"))]
        turn_rate, set_turn_rate: f64 = decimal(usual().turn_rate);

        /// The agents' access mask, which works like a set of keys. Agents may enter a zone, door or link if its mask
        /// is 0, or shares a bit with this mask. [method ThrongWorldND.set_access] gives single agents their own mask.
        #[export_group(name = "Ground")]
        #[export(flags_nd_navigation)]
        access, set_access: i64 = 0;
        /// Maps terrain numbers to this group's pathfinding cost on that terrain: [code]{1: 0, 2: 5}[/code]. The cost
        /// replaces the floor's own, and may be up to 255. At 0 the group cannot enter the terrain. Terrains are
        /// numbered from 1 to 15; see [member ThrongZoneND.terrain].
        #[export]
        terrain_costs, set_terrain_costs: VarDictionary = VarDictionary::new();
        /// Maps terrain numbers to this group's speed multiplier on that terrain: [code]{1: 0.5}[/code]. The multiplier
        /// replaces the floor's own, and may be from 0.05 to 10. Terrains are numbered from 1 to 15; see
        /// [member ThrongZoneND.terrain].
        #[export]
        terrain_speeds, set_terrain_speeds: VarDictionary = VarDictionary::new();

        /// The distance within which an agent notices other agents for flocking and avoidance, in {metres|pixels}.
        /// Agents that touch always notice each other. A larger radius costs more CPU time.
        #[export_group(name = "Flocking")]
        #[export(range = (0.0, 32.0, 0.01, suffix = "m"))]
        neighbor_radius, set_neighbor_radius: f64 = decimal(usual().neighbor_radius), in metres;
        /// How firmly an agent keeps out of other agents' bodies. At 0 it walks through them.
        #[export(range = (0.0, 2.0, 0.01))]
        separation, set_separation: f64 = decimal(usual().separation);
        /// How strongly an agent turns to match its neighbours' direction, from 0 to 1.
        #[export(range = (0.0, 1.0, 0.01))]
        alignment, set_alignment: f64 = decimal(usual().alignment);
        /// How strongly an agent turns towards the centre of its neighbours, from 0 to 1.
        #[export(range = (0.0, 1.0, 0.01))]
        cohesion, set_cohesion: f64 = decimal(usual().cohesion);
        /// The range of avoidance: how far a walker looks ahead for agents that will cross its path. A value of 1 is 15
        /// times [member radius]. At 0 a walker notices only its neighbours.
        #[export(range = (0.0, 2.0, 0.01))]
        look_ahead, set_look_ahead: f64 = decimal(usual().look_ahead);
        /// The gap that an agent keeps behind the agent ahead, in seconds, as pedestrians do. At 0 it follows as
        /// closely as it can.
        #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
        time_gap, set_time_gap: f64 = decimal(usual().time_gap);
        /// Whether walkers take a longer route to get round a jam of other agents.
        #[export]
        avoids_congestion, set_avoids_congestion: bool = usual().avoids_congestion;

        /// Whether agents chase the nearest target when they have no order and no [member behavior]. If off, they stand
        /// idle.
        #[export_group(name = "Targeting")]
        #[export]
        chases, set_chases: bool = usual().chases;
        /// The straight distance beyond which agents ignore a target, in {metres|pixels}. 0 means no limit.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        target_range, set_target_range: f64 = decimal(usual().target_range), in metres;
        /// The seconds between an agent's choices of a target, and between its checks of the line of sight to that
        /// target.
        #[export(range = (0.0, 60.0, 0.01, suffix = "s"))]
        target_interval, set_target_interval: f64 = decimal(usual().target_interval);
        /// The distance from its goal within which an agent steers straight at the goal's live position, in
        /// {metres|pixels}. The agent needs a line of sight, and a clear straight path.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        direct_range, set_direct_range: f64 = decimal(usual().direct_range), in metres;
        /// The distance from a target's edge within which an agent faces the target instead of its direction of travel,
        /// in {metres|pixels}.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        face_range, set_face_range: f64 = decimal(usual().face_range), in metres;
        /// The distance at which an agent stops and attacks, in {metres|pixels}. It is measured from the edge of the
        /// agent's body to the edge of its target.
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
        attack_range, set_attack_range: f64 = decimal(usual().attack_range), in metres;
        /// The most that an agent aims to one side of a distant goal, in {metres|pixels}. This keeps a horde from
        /// forming a single line.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        aim_spread, set_aim_spread: f64 = decimal(usual().aim_spread), in metres;
        /// The fraction by which an agent's route may be longer than the best one, so that agents do not all take the
        /// same route. 0 adds no variation.
        #[export(range = (0.0, 1.0, 0.01))]
        imperfection, set_imperfection: f64 = decimal(usual().imperfection);

        /// How agents attack an enemy within [member attack_range], as one of the [code]ATTACK[/code] constants.
        #[export_group(name = "Attack")]
        #[export(enum = (None, Melee, Contact, Projectile, Cast, Leap, Charge, Explode))]
        attack_kind, set_attack_kind: i64 = Self::ATTACK_NONE;
        /// The damage of one hit. Projectile attacks use [member ThrongProjectilesND.damage] instead.
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        attack_damage, set_attack_damage: f64 = decimal(usual().attack.blow.damage);
        /// The damage type of the agents' attacks, such as "fire". The victim's [member resistances] reduce damage by
        /// type. If empty, the damage is untyped.
        #[export]
        attack_damage_type, set_attack_damage_type: GString = GString::new();
        /// The knockback of a hit: the speed at which it throws a victim of mass 1, in {metres|pixels} per second. The
        /// speed is divided by the victim's mass.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        attack_knockback, set_attack_knockback: f64 = 0.0;
        /// The status effects that a hit applies to its victim: a slow, a stun and a burn. If empty, there are none.
        #[export]
        attack_effects, set_attack_effects: Option<Gd<ThrongEffects>> = None;
        /// The seconds from the start of an attack until it lands.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
        attack_wind_up, set_attack_wind_up: f64 = decimal(usual().attack.wind_up);
        /// The seconds from when an attack lands until the next attack can start.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
        attack_cooldown, set_attack_cooldown: f64 = decimal(usual().attack.cooldown);
        /// The full width of the arc that a melee attack hits in front of the agent, in degrees.
        #[export(range = (1.0, 360.0, 1.0, suffix = "°"))]
        attack_arc, set_attack_arc: f64 = decimal(usual().attack.arc);
        /// How fast an agent circles its enemy between attacks, as a fraction of [member strafe_speed]. At 0 it does
        /// not circle.
        #[export(range = (0.0, 1.0, 0.01))]
        attack_strafe, set_attack_strafe: f64 = decimal(usual().attack.strafe);
        /// Which enemy an agent attacks when it notices several, as one of the [code]CHOICE[/code] constants.
        #[export(enum = (Nearest, Weakest, Strongest))]
        attack_choice, set_attack_choice: i64 = Self::CHOICE_NEAREST;
        /// How far beyond the agent's body a leap, a charge or an explosion hits, in {metres|pixels}.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        attack_radius, set_attack_radius: f64 = decimal(usual().attack.area), in metres;
        /// An agent's speed during a charge, in {metres|pixels} per second.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s"))]
        attack_charge_speed, set_attack_charge_speed: f64 = decimal(usual().attack.charge_speed), in metres;
        /// The distance that an agent keeps from its enemy between attacks (kiting), in {metres|pixels}. If the enemy
        /// is nearer, the agent faces it and backs away at [member strafe_speed]. Keep the distance below
        /// [member attack_range]. At 0 agents do not back away.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        keep_distance, set_keep_distance: f64 = 0.0;
        /// The chance of a critical hit, from 0 to 1. It applies to every hit whose source is one of this group's
        /// agents. The world's [member ThrongWorldND.seed] decides which hits are critical.
        #[export(range = (0.0, 1.0, 0.01))]
        critical_chance, set_critical_chance: f64 = 0.0;
        /// What a critical hit's damage is multiplied by.
        #[export(range = (0.0, 10.0, 0.01, or_greater))]
        critical_multiplier, set_critical_multiplier: f64 = 2.0;
        /// The distance within which an agent notices enemies and goes to attack them, in {metres|pixels}. An agent
        /// that is hit by another agent notices the attacker at any distance that [member leash_range] allows.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        aggro_range, set_aggro_range: f64 = decimal(usual().attack.aggro_range), in metres;
        /// How far an agent pursues an enemy from where the fight began, in {metres|pixels}. 0 means no limit.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        leash_range, set_leash_range: f64 = decimal(usual().attack.leash), in metres;
        /// Whether a walker attacks a [member ThrongObstacleND.breakable] obstacle in its way. It attacks if it has no
        /// other route, or if the detour is longer than the obstacle's [member ThrongObstacleND.break_cost].
        #[export]
        attacks_obstacles, set_attacks_obstacles: bool = usual().attack.obstacles;

        /// The full width of an agent's field of view, in degrees. The agent notices enemies within this angle, as far
        /// as [member aggro_range]. During a fight it sees all round.
        #[export_group(name = "Perception")]
        #[export(range = (0.0, 360.0, 1.0, suffix = "°"))]
        sight_angle, set_sight_angle: f64 = decimal(usual().senses.sight_angle);
        /// When an agent begins a fight or is hit, its teammates within this distance hear where the enemy is. The
        /// distance is in {metres|pixels}, and 0 raises no alarm.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        alarm_radius, set_alarm_radius: f64 = 0.0;
        /// The seconds that an agent searches where it lost an enemy or heard a noise, before it goes back. At 0 it
        /// does not go after an enemy that it has lost.
        #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
        search_time, set_search_time: f64 = 0.0;
        /// Whether an agent turns on a target that hits it. Pass the target's [method ThrongTargetND.get_source] as the
        /// source of the damage.
        #[export]
        retaliates, set_retaliates: bool = false;
        /// How far an agent reveals its team's fog of war, in {metres|pixels}. The team must be in
        /// [member ThrongWorldND.fog_teams].
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        vision_range, set_vision_range: f64 = decimal(usual().senses.vision_range), in metres;

        /// The experience for killing one of this group's agents. A pickup is worth the value of the agent that dropped
        /// it. A pickup that nobody dropped is worth its own group's value.
        #[export_group(name = "Levels")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        experience_value, set_experience_value: f64 = usual().growth.value;
        /// How fast an agent's stats grow with its level. Each of the [member scaled_stats] is multiplied by
        /// [code]pow(level + 1, level_exponent)[/code].
        #[export(range = (0.0, 2.0, 0.01))]
        level_exponent, set_level_exponent: f64 = decimal(usual().growth.exponent);
        /// The stats that grow with an agent's level, by [member level_exponent]. The mask has the bit
        /// [code]1 << stat[/code] for each of the [code]STAT[/code] constants of [ThrongWorldND].
        #[export(flags = (Health = 1, Damage = 2, Speed = 4, AttackRate = 8))]
        scaled_stats, set_scaled_stats: i64 = 3;
        /// The experience that an agent's first level-up costs. Each level-up costs
        /// [code]int(upgrade_cost * pow(upgrade_cost_growth, level))[/code].
        #[export(range = (1.0, 1000.0, 1.0, or_greater))]
        upgrade_cost, set_upgrade_cost: f64 = usual().growth.cost;
        /// The factor by which each level-up costs more experience than the one before. [member upgrade_cost] is the
        /// cost of the first.
        #[export(range = (1.0, 2.0, 0.001, or_greater))]
        upgrade_cost_growth, set_upgrade_cost_growth: f64 = usual().growth.cost_growth;
        /// Whether an agent levels up as soon as it has enough experience. If off, call [method ThrongWorldND.upgrade].
        #[export]
        auto_upgrade, set_auto_upgrade: bool = usual().growth.automatic;

        in_3d! {
            /// The animated character that each agent is drawn as. If set, it is used instead of [member mesh].
            #[export_group(name = "Drawing")]
            #[export]
            model, set_model: Option<Gd<ThrongModel>> = None;
        }
        in_2d! {
            /// The animations that each agent is drawn with, centred on the agent. If set, they are used instead of
            /// [member texture]. After changing the resource, assign it again.
            ///
            /// An animation for one direction has that direction at the end of its name: "walk_left", "walk_up_right"
            /// or "walk_ne". An animation with no direction should face right.
            #[export_group(name = "Drawing")]
            #[export]
            sprite_frames, set_sprite_frames: Option<Gd<SpriteFrames>> = None;
            /// The picture that each agent is drawn with, facing +X. With [member hframes] and [member vframes], it is
            /// a sprite sheet. The group's [member CanvasItem.material] and [member CanvasItem.modulate] apply.
            ///
            /// Turn on the group's [member CanvasItem.y_sort_enabled] to sort its agents by y. To sort them among other
            /// nodes, turn it on in the world and the world's parents too.
            #[export]
            texture, set_texture: Option<Gd<Texture2D>> = None;
            /// The number of columns in the sprite sheet [member texture].
            #[export(range = (1.0, 256.0))]
            hframes, set_hframes: i64 = 1;
            /// The number of rows in the sprite sheet [member texture].
            #[export(range = (1.0, 256.0))]
            vframes, set_vframes: i64 = 1;
            /// Maps animation names to frame numbers in the sprite sheet [member texture]:
            /// [code]{"walk": [0, 1, 2]}[/code]. Names may end in a direction, as in [member sprite_frames]. If empty,
            /// all the frames make one animation, which plays while an agent moves.
            #[export]
            animations, set_animations: VarDictionary = VarDictionary::new();
            /// The playback speed of the sprite sheet's [member animations], in frames per second.
            #[export(range = (0.1, 120.0, 0.1, suffix = "Hz"))]
            frame_rate, set_frame_rate: f64 = 10.0;
            /// How a sprite shows the direction that its agent faces, as one of the [code]FACING[/code] constants.
            #[export(enum = (Auto, Rotate, Fixed, Flip, Four, Eight))]
            facing, set_facing: i64 = Self::FACING_AUTO;
            /// Up to 8 extra sprites that are drawn with each agent, in order, such as clothes, hair or a carried good.
            /// A group with layers is always sorted by y. After changing a layer, assign the array again.
            #[export]
            sprite_layers, set_sprite_layers: Array<Option<Gd<ThrongSpriteLayer>>> = Array::new();
        }
        /// A static mesh that each agent is drawn as. It should
        /// {stand on the origin and face -Z|be centred on the origin and face +X}. If empty, agents are drawn as
        /// {capsules|[member texture], or else as discs} of the body's size.
        /// {After changing the mesh, assign it again.|Animated groups and groups that sort by y do not use the mesh.}
        #[export]
        mesh, set_mesh: Option<Gd<Mesh>> = None;
        /// A transform that is applied to each agent's {model or mesh|picture} when it is drawn. Use it to correct art
        /// that is off centre, faces another way or has the wrong size.
        #[export]
        mesh_transform, set_mesh_transform: TransformND = TransformND::IDENTITY;
        /// The fraction by which each agent is drawn larger or smaller, at random. At 0 all agents are the same size.
        #[export(range = (0.0, 0.9, 0.01))]
        scale_variation, set_scale_variation: f64 = 0.0;
        /// Colours for variety. Each agent's colour is multiplied by one of these, chosen at random. The choice is the
        /// same after a load and on every co-op peer.
        #[export]
        tints, set_tints: PackedColorArray = PackedColorArray::new();
        in_3d! {
            /// Lists of alternative parts of the [member model], for variety:
            /// [code][["Sword", "Axe"], ["Hat", ""]][/code]. Each agent shows one part from each list, chosen at
            /// random, and "" means no part. [method ThrongModel.get_part_names] gives the names.
            #[export]
            variants, set_variants: VarArray = VarArray::new();
        }
        /// The colour that an agent flashes in when it is hit. The alpha sets the strength of the flash.
        #[export]
        flash_color, set_flash_color: Color = Color::WHITE;
        /// The seconds that a hit flash takes to fade. At 0 hits do not flash.
        #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
        flash_time, set_flash_time: f64 = 0.15;
        in_3d! {
            /// A material that replaces all the materials of [member model] or [member mesh]. If empty, their own are
            /// used.
            #[export]
            material, set_material: Option<Gd<Material>> = None;
            /// Whether agents cast shadows. Shadows draw all the agents again for each light.
            #[export]
            cast_shadow, set_cast_shadow: bool = true;
            /// The render layers that the agents are in.
            #[export(flags_3d_render)]
            layers, set_layers: u32 = 1;
        }

        /// Chooses the animation clip for each activity: [code]{"move": "Run"}[/code]. The activities are "idle",
        /// "move", "climb", "attack", "death", "fall", "land", "hit", "stun", "strafe" and "press", which is pushing
        /// against a crowd. For an activity that is left out, the clip is guessed from the clips' names. A value of ""
        /// means no clip.
        ///
        /// A key may also be the name of a behaviour state, which sets the clip for standing in that state. Add "/move"
        /// to the name to set the clip for moving in that state. Any other key is an error.
        #[export_group(name = "Animation")]
        #[export]
        clips, set_clips: VarDictionary = VarDictionary::new();
        /// The ground speed at which the "move" clip plays at its normal rate, in {metres|pixels} per second. Adjust it
        /// if feet slide. At 0 the group uses {the speed of the clip's root motion, or else |}[member speed].
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        clip_speed, set_clip_speed: f64 = 0.0;
        /// The seconds that a corpse lies still after its death clip has ended.
        #[export(range = (0.0, 60.0, 0.1, suffix = "s"))]
        corpse_time, set_corpse_time: f64 = 0.5;
        /// The seconds that a corpse takes to {sink into the ground|fade out}, after [member corpse_time].
        #[export(range = (0.0, 60.0, 0.1, suffix = "s"))]
        corpse_fade, set_corpse_fade: f64 = 0.0;
        in_3d! {
            /// The seconds that one animation clip takes to cross-fade into the next.
            #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
            fade_time, set_fade_time: f64 = 0.2;
            /// Animation LOD: agents farther than this from every camera hold their pose and bob, instead of animating.
            /// They show no health bar either. The distance is in metres.
            #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
            animation_distance, set_animation_distance: f64 = 80.0;
            /// Animation LOD for agents that are held up deep in a crowd. Farther than this from every camera, they
            /// hold their pose and bob, instead of animating. The distance is in metres.
            #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
            crowd_animation_distance, set_crowd_animation_distance: f64 = 30.0;
            /// How high an agent bobs as it moves without animation, in metres. This applies to agents with no
            /// [member model], and to those beyond [member animation_distance] or [member crowd_animation_distance].
            #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
            bob_height, set_bob_height: f64 = 0.1;
            /// How many times a second an agent bobs as it moves without animation. See [member bob_height].
            #[export(range = (0.0, 30.0, 0.1, suffix = "Hz"))]
            bob_rate, set_bob_rate: f64 = 2.5;
        }

        /// Frustum culling: whether agents that no viewport shows are left out of the drawing. No culling setting
        /// affects the simulation.
        #[export_group(name = "Culling")]
        #[export]
        culling, set_culling: bool = true;
        in_3d! {
            /// Occlusion culling: whether agents behind the level's walls are left out of the drawing. Every wall
            /// counts as opaque, even glass.
            #[export]
            occlusion, set_occlusion: bool = false;
            /// Agents farther than this from every camera are not drawn. The distance is in metres, and 0 means no
            /// limit. Like the LOD distances, it follows the camera's zoom.
            #[export(range = (0.0, 2000.0, 1.0, or_greater, suffix = "m"))]
            draw_distance, set_draw_distance: f64 = 0.0;
            /// The LOD distances: how far from the camera each simpler mesh takes over, in metres and in ascending
            /// order.
            #[export]
            detail_distances, set_detail_distances: PackedFloat32Array = [15.0, 40.0, 100.0, 200.0, 400.0].into();
            /// The LOD meshes for [member mesh], each simpler than the last. They take over at
            /// [member detail_distances]. A [member model] has its own LOD meshes.
            #[export]
            detail_meshes, set_detail_meshes: Array<Option<Gd<Mesh>>> = Array::new();
            /// How far outside the camera's view an agent can be and still cast its shadow, in metres. A low sun needs
            /// a longer range.
            #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
            shadow_range, set_shadow_range: f64 = 8.0;
        }

        /// Which agents show a health bar, as one of the [code]BARS[/code] constants. All of a world's health bars are
        /// drawn in one batch.
        #[export_group(name = "Health Bars")]
        #[export(enum = (None, Hurt, All))]
        health_bars, set_health_bars: i64 = Self::BARS_NONE;
        /// The colour of the filled part of a health bar.
        #[export]
        bar_color, set_bar_color: Color = Color::from_rgb(0.9, 0.15, 0.1);
        /// The width of a health bar, in {metres|pixels}.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        bar_width, set_bar_width: f64 = 0.8, in metres;
        /// The height of a health bar, in {metres|pixels}.
        #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
        bar_height, set_bar_height: f64 = 0.1, in metres;
        /// How far a health bar is above the top of the agent's body, in {metres|pixels}.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        bar_lift, set_bar_lift: f64 = 0.25, in metres;
    }
    impl {
        /// Agents walk on floors, up steps and down drops.
        #[constant]
        const MOVEMENT_WALK: i64 = 0;
        /// {Agents move on floors, walls and ceilings.|In 2D, the same as [constant MOVEMENT_WALK].}
        #[constant]
        const MOVEMENT_CLIMB: i64 = 1;
        /// Agents fly {through the air|straight over walls}.
        #[constant]
        const MOVEMENT_FLY: i64 = 2;
        /// {Agents walk as long as they have a route.|In 2D, the same as [constant MOVEMENT_WALK].}
        /// {With none, they climb on each other to get over a wall, and jump down behind it.|}
        #[constant]
        const MOVEMENT_PILE: i64 = 3;

        /// Agents do not attack.
        #[constant]
        const ATTACK_NONE: i64 = 0;
        /// The agent hits every enemy that is within [member attack_range], and within [member attack_arc] in front of
        /// it.
        #[constant]
        const ATTACK_MELEE: i64 = 1;
        /// The agent hits every enemy within [member attack_range], on any side and with no wind-up.
        #[constant]
        const ATTACK_CONTACT: i64 = 2;
        /// The agent fires one of the group's [member projectiles].
        #[constant]
        pub(crate) const ATTACK_PROJECTILE: i64 = 3;
        /// A custom attack. The world emits [signal ThrongWorldND.agents_cast], and your script carries out the attack.
        #[constant]
        const ATTACK_CAST: i64 = 4;
        /// The agent leaps at its enemy. Where it lands, it hits every enemy within [member attack_radius].
        #[constant]
        const ATTACK_LEAP: i64 = 5;
        /// The agent runs straight at its enemy. Where it meets an enemy or stops, it hits every enemy within
        /// [member attack_radius].
        #[constant]
        const ATTACK_CHARGE: i64 = 6;
        /// The agent hits every enemy within [member attack_radius], and dies. The damage falls to half at the edge.
        #[constant]
        const ATTACK_EXPLODE: i64 = 7;

        /// Attacks the nearest enemy.
        #[constant]
        const CHOICE_NEAREST: i64 = 0;
        /// Attacks the enemy with the least health.
        #[constant]
        const CHOICE_WEAKEST: i64 = 1;
        /// Attacks the enemy with the most health.
        #[constant]
        const CHOICE_STRONGEST: i64 = 2;

        /// No agent shows a health bar.
        #[constant]
        const BARS_NONE: i64 = 0;
        /// Only agents that have lost health show a health bar.
        #[constant]
        const BARS_HURT: i64 = 1;
        /// Every agent shows a health bar.
        #[constant]
        const BARS_ALL: i64 = 2;

        in_2d! {
            /// A still picture is rotated. Animations use the directions in their names, or else are flipped left and
            /// right.
            #[constant]
            const FACING_AUTO: i64 = 0;
            /// The picture is rotated to the agent's direction.
            #[constant]
            const FACING_ROTATE: i64 = 1;
            /// The picture is neither rotated nor flipped.
            #[constant]
            const FACING_FIXED: i64 = 2;
            /// Two directions: left and right. A direction with no animation mirrors that of the opposite side, or else
            /// uses the nearest direction's.
            #[constant]
            const FACING_FLIP: i64 = 3;
            /// Four directions: left, right, up and down. A missing animation is replaced as in [constant FACING_FLIP].
            #[constant]
            const FACING_FOUR: i64 = 4;
            /// Eight directions: left, right, up, down and the diagonals. A missing animation is replaced as in
            /// [constant FACING_FLIP].
            #[constant]
            const FACING_EIGHT: i64 = 5;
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

        #[func]
        fn get_drops(&self) -> Option<Gd<ThrongGroupND>> {
            live(self.drops_node)
        }

        #[func]
        fn set_drops(&mut self, drops: Option<Gd<ThrongGroupND>>) {
            self.drops_node = drops.as_ref().map(Gd::instance_id);
            let other = drops.filter(|drops| drops.instance_id() != self.base().instance_id());
            if let Some(mut other) = other {
                other.bind_mut().join();
            }
            self.check("drops");
        }
    }
}

#[twins]
impl ThrongGroupND {
    /// Warns once of a group that is to fire and has nothing to.
    pub(crate) fn warn_if_unarmed(&mut self) {
        let lacks = self.attack_kind == Self::ATTACK_PROJECTILE && self.get_projectiles().is_none();
        if !std::mem::replace(&mut self.is_unarmed, lacks) && lacks {
            godot_warn!("{}: its attacks fire nothing; set its `projectiles`.", describe(&self.base()));
        }
    }

    /// Gives `driver` the `settings`, with the nodes that they name.
    fn send_settings(&self, driver: &mut Driver, id: GroupId, settings: GroupSettings) {
        let sent = driver.update_group(id, settings, self.projectiles_node, self.drops_node);
        report(&self.base(), "changing it", sent);
    }

    fn check(&mut self, name: &str) -> bool {
        if ["fields", "behavior", "reported_states"].contains(&name) {
            return self.check_character(name);
        }
        let joined = self.join();
        let settings = self.check_appearance(name).and_then(|()| self.settings());
        let Some(settings) = report(&self.base(), name, settings) else { return false };
        if let Some((mut world, id)) = joined {
            self.send_settings(world.dyn_bind_mut().driver_mut(), id, settings);
        }
        true
    }

    /// Joins its world for a script's call. That may change its unit, so convert vectors afterwards.
    fn handle(&mut self) -> GroupHandle {
        let joined = self.join();
        self.handle_in(joined)
    }

    fn handle_in(&self, joined: Option<(WorldHandle, GroupId)>) -> GroupHandle {
        let space = self.space();
        GroupHandle {
            node: self.base().clone().upcast(),
            joined,
            space: space.erased(),
            radius: space.metres(self.radius),
            height: space.tall(self.height),
            access: self.access as u32,
        }
    }

    /// Its world and its id there.
    pub(crate) fn join(&mut self) -> Option<(WorldHandle, GroupId)> {
        let node = self.base().clone();
        let mut world = self.find_world()?;
        let added = world.dyn_bind_mut().register_group(node.instance_id(), &|| self.settings());
        let id = report(&node, "joining its world", added)??;
        if std::mem::take(&mut self.rescaled) {
            self.check("pixels_per_unit");
        }
        self.send_character(world.dyn_bind_mut().driver_mut(), id);
        Some((world, id))
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongGroupND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
            }
            NotificationND::READY if Engine::singleton().is_editor_hint() => self.base_mut().set_process_internal(true),
            NotificationND::INTERNAL_PROCESS
                if std::mem::replace(&mut self.edits, resources::edits()) != resources::edits() =>
            {
                self.base_mut().update_configuration_warnings();
            }
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
