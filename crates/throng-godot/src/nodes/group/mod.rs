//! `ThrongGroupND`: its properties and constants. Its methods are in the modules below.

mod agents;
mod appearance;
mod character;
mod presets;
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
    /// Put it under a [ThrongWorldND], and call [method spawn] or [method spawn_many]. Positions are global and are the
    /// agents' {feet|centres}; the group's own transform has no effect. Freeing a group despawns its agents.
    pub struct ThrongGroupND {
        /// These count the changes of what it is drawn with, and of any property.
        asset_revision: u64,
        style_revision: u64,
        /// The count of all behaviours' edits when it last read its own, and the id that it had in its world then.
        edits: u64,
        sent_to: Option<(InstanceId, GroupId)>,
        /// What its agents fire, if [member attack_kind] is [constant ATTACK_PROJECTILE]. They carry their own damage.
        #[export]
        #[var(get, set)]
        projectiles: PhantomVar<Option<Gd<ThrongProjectilesND>>>,
        /// The group of which each agent leaves one where it dies, such as a [member pickup].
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
        /// How its agents get about: one of the [code]MOVEMENT[/code] constants.
        #[export(enum = (Walk, Climb, Fly, Pile))]
        movement, set_movement: i64 = Self::MOVEMENT_WALK;
        /// Numbers of your own for each agent, with their first values: [code]{"gold": 0}[/code]. Up to 64. Conditions
        /// can name them, so set this before [member behavior]. See [method ThrongWorldND.get_values].
        #[export]
        fields, set_fields: VarDictionary = VarDictionary::new();
        /// What its agents do when they have no order. With none, they chase or wait, as [member chases] says.
        #[export]
        behavior, set_behavior: Option<Gd<ThrongBehavior>> = None;
        /// The states whose entering comes in [signal ThrongWorldND.agents_entered_state].
        #[export]
        reported_states, set_reported_states: PackedStringArray = PackedStringArray::new();

        /// Its side, from 0 to 31. Targets and towers start in team 0. See [method ThrongWorldND.set_hostile].
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = usual().team.into();
        /// Whether its agents are things to collect. One that comes within [member attack_range] of a target is gone, and
        /// comes in [signal ThrongTargetND.collected]. Nothing attacks or hurts them. [member target_range] is the magnet's reach.
        #[export]
        pickup, set_pickup: bool = false;
        /// How long an agent stays, such as a pickup or a summon. It then comes in [signal ThrongWorldND.agents_expired].
        /// At 0 it stays for good.
        #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
        lifetime, set_lifetime: f64 = 0.0;

        /// The radius of the body, {an upright cylinder. At most 16 m.|a disc. At most 16 units.}
        #[export_group(name = "Body")]
        #[export(range = (0.01, 16.0, 0.01, suffix = "m"))]
        radius, set_radius: f64 = decimal(usual().radius), in metres;
        /// The height of the body. {An agent does not go where it has no headroom.|It has no effect in 2D.}
        #[export(range = (0.01, 100.0, 0.01, suffix = "m"))]
        height, set_height: f64 = decimal(usual().height), in metres;
        /// The lighter of two agents gives way more. One of twice the mass walks on regardless, and parts the others.
        #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
        mass, set_mass: f64 = decimal(usual().mass);
        /// The health of a new agent.
        #[export(range = (1.0, 1000.0, 0.1, or_greater))]
        max_health, set_max_health: f64 = decimal(usual().max_health);
        /// The damage that is taken off each hit, before [member resistances]. It does not stop a burn.
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        armor, set_armor: f64 = 0.0;
        /// The share of each type of damage that is taken off: [code]{"fire": 0.75}[/code]. At 1 it is immune, and at -1
        /// it takes double. A type is any name of up to 31 bytes, and damage with no type has the name "". Up to 64.
        #[export]
        resistances, set_resistances: VarDictionary = VarDictionary::new();

        /// Top speed straight ahead.
        #[export_group(name = "Speeds")]
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed), in metres;
        /// Top speed sideways and backwards, as while it turns or faces its target.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        strafe_speed, set_strafe_speed: f64 = decimal(usual().strafe_speed), in metres;
        /// Top speed of its own while a heavier agent shoves it.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        pushed_speed, set_pushed_speed: f64 = decimal(usual().pushed_speed), in metres;
        /// Top speed on a wall.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        climb_speed, set_climb_speed: f64 = decimal(usual().climb_speed), in metres;
        /// Top speed of a fall.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s"))]
        fall_speed, set_fall_speed: f64 = decimal(usual().fall_speed), in metres;
        /// How fast it gains speed, and how fast an impulse wears off. It brakes 2.4 times as fast.
        #[export(range = (0.01, 200.0, 0.01, or_greater, suffix = "m/s²"))]
        acceleration, set_acceleration: f64 = decimal(usual().acceleration), in metres;
        /// How fast it turns.
        #[export(range = (1.0, 3600.0, 1.0, or_greater, suffix = "°/s"))]
        turn_rate, set_turn_rate: f64 = decimal(usual().turn_rate);

        /// Its agents may enter the zones, doors and links whose own mask is 0 or shares a bit with this. See
        /// [method ThrongWorldND.set_access].
        #[export_group(name = "Ground")]
        #[export(flags_nd_navigation)]
        access, set_access: i64 = 0;
        /// Terrains from 1 to 15, each with the cost of up to 255 that it has for this group, in place of the floor's. At 0
        /// the group cannot enter it: [code]{1: 0, 2: 5}[/code]. See [member ThrongZoneND.terrain].
        #[export]
        terrain_costs, set_terrain_costs: VarDictionary = VarDictionary::new();
        /// Terrains, each with the speed from 0.05 to 10 that it has for this group, in place of the floor's: [code]{1: 0.5}[/code].
        #[export]
        terrain_speeds, set_terrain_speeds: VarDictionary = VarDictionary::new();

        /// How far it notices other agents. Bodies that touch always notice each other. A longer range costs time.
        #[export_group(name = "Flocking")]
        #[export(range = (0.0, 32.0, 0.01, suffix = "m"))]
        neighbor_radius, set_neighbor_radius: f64 = decimal(usual().neighbor_radius), in metres;
        /// How firmly it keeps out of other bodies. At 0 it walks through them.
        #[export(range = (0.0, 2.0, 0.01))]
        separation, set_separation: f64 = decimal(usual().separation);
        /// How far it turns towards its neighbours' direction.
        #[export(range = (0.0, 1.0, 0.01))]
        alignment, set_alignment: f64 = decimal(usual().alignment);
        /// How far it turns towards the middle of its neighbours.
        #[export(range = (0.0, 1.0, 0.01))]
        cohesion, set_cohesion: f64 = decimal(usual().cohesion);
        /// How far its walkers look ahead for others that cross their way, where 1 is 15 times [member radius]. At 0
        /// they notice only their neighbours.
        #[export(range = (0.0, 2.0, 0.01))]
        look_ahead, set_look_ahead: f64 = decimal(usual().look_ahead);
        /// The time that it keeps behind the agent ahead, as people do. At 0 it follows as closely as it can.
        #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
        time_gap, set_time_gap: f64 = decimal(usual().time_gap);
        /// Whether its walkers take a longer way to get round a queue.
        #[export]
        avoids_congestion, set_avoids_congestion: bool = usual().avoids_congestion;

        /// Whether it chases the nearest target when it has no order and no behaviour. Otherwise it idles.
        #[export_group(name = "Targeting")]
        #[export]
        chases, set_chases: bool = usual().chases;
        /// Targets farther than this in a straight line are ignored. 0 is no limit.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        target_range, set_target_range: f64 = decimal(usual().target_range), in metres;
        /// The time between choosing a target, and between checks of the line to it.
        #[export(range = (0.0, 60.0, 0.01, suffix = "s"))]
        target_interval, set_target_interval: f64 = decimal(usual().target_interval);
        /// Within this distance it steers at its goal's live position, if it sees it and can get there that way.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        direct_range, set_direct_range: f64 = decimal(usual().direct_range), in metres;
        /// Within this distance of a target's edge it faces the target and not its travel.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        face_range, set_face_range: f64 = decimal(usual().face_range), in metres;
        /// Within this distance from its own edge to its target's, it stops and is attacking.
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
        attack_range, set_attack_range: f64 = decimal(usual().attack_range), in metres;
        /// The most that it aims to one side of a far goal, so that a horde does not form a line.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        aim_spread, set_aim_spread: f64 = decimal(usual().aim_spread), in metres;
        /// The share by which its routes may be longer than they need be, so that agents do not all choose alike.
        #[export(range = (0.0, 1.0, 0.01))]
        imperfection, set_imperfection: f64 = decimal(usual().imperfection);

        /// What its agents do to an enemy within [member attack_range], as one of the [code]ATTACK[/code] constants.
        #[export_group(name = "Attack", prefix = "attack_")]
        #[export(enum = (None, Melee, Contact, Projectile, Cast, Leap, Charge, Explode))]
        attack_kind, set_attack_kind: i64 = Self::ATTACK_NONE;
        /// The health that a hit takes, unless it is a projectile's.
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        attack_damage, set_attack_damage: f64 = decimal(usual().attack.blow.damage);
        /// The type of that damage. See [member ThrongGroupND.resistances].
        #[export]
        attack_damage_type, set_attack_damage_type: GString = GString::new();
        /// The speed at which they throw a body of mass 1.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        attack_knockback, set_attack_knockback: f64 = 0.0;
        /// The slow, stun and burn that they leave.
        #[export]
        attack_effects, set_attack_effects: Option<Gd<ThrongEffects>> = None;
        /// The time from the start of an attack until it lands.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
        attack_wind_up, set_attack_wind_up: f64 = decimal(usual().attack.wind_up);
        /// The time from then until the next can start.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
        attack_cooldown, set_attack_cooldown: f64 = decimal(usual().attack.cooldown);
        /// The whole width of a melee attack.
        #[export(range = (1.0, 360.0, 1.0, suffix = "°"))]
        attack_arc, set_attack_arc: f64 = decimal(usual().attack.arc);
        /// The share of [member strafe_speed] at which an agent circles its enemy between attacks.
        #[export(range = (0.0, 1.0, 0.01))]
        attack_strafe, set_attack_strafe: f64 = decimal(usual().attack.strafe);
        /// Which enemy it attacks, as one of the [code]CHOICE[/code] constants.
        #[export(enum = (Nearest, Weakest, Strongest))]
        attack_choice, set_attack_choice: i64 = Self::CHOICE_NEAREST;
        /// How far beyond its body a leap, a charge or an explosion hits.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        attack_radius, set_attack_radius: f64 = decimal(usual().attack.area), in metres;
        /// The speed of a charge.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s"))]
        attack_charge_speed, set_attack_charge_speed: f64 = decimal(usual().attack.charge_speed), in metres;
        /// Between attacks it backs away from an enemy that is nearer than this, facing it, at [member strafe_speed].
        /// Keep it under [member attack_range].
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        keep_distance, set_keep_distance: f64 = 0.0;
        /// The share of the hits that are critical, of all that have one of its agents as their source. The world's seed decides which.
        #[export(range = (0.0, 1.0, 0.01))]
        critical_chance, set_critical_chance: f64 = 0.0;
        /// What a critical hit's damage is multiplied by.
        #[export(range = (0.0, 10.0, 0.01, or_greater))]
        critical_multiplier, set_critical_multiplier: f64 = 2.0;
        /// How far it notices enemies and goes for them. An agent that hits it is noticed at any distance that its leash allows.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        aggro_range, set_aggro_range: f64 = decimal(usual().attack.aggro_range), in metres;
        /// How far it follows an enemy from where the fight began. 0 is no limit.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        leash_range, set_leash_range: f64 = decimal(usual().attack.leash), in metres;
        /// Whether a walker attacks a [member ThrongObstacleND.breakable] obstacle in its way, if it has no route or
        /// [member ThrongObstacleND.break_cost] is less than the detour.
        #[export]
        attacks_obstacles, set_attacks_obstacles: bool = usual().attack.obstacles;

        /// The whole width of the view in which it notices enemies, as far as [member aggro_range]. In a fight it looks
        /// all round.
        #[export_group(name = "Perception")]
        #[export(range = (0.0, 360.0, 1.0, suffix = "°"))]
        sight_angle, set_sight_angle: f64 = decimal(usual().senses.sight_angle);
        /// When an agent begins a fight or is hit, those of its team within this distance hear where the enemy is.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        alarm_radius, set_alarm_radius: f64 = 0.0;
        /// How long it looks round where it lost an enemy or heard something, before it goes back. At 0 it does not go
        /// after an enemy that it has lost.
        #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
        search_time, set_search_time: f64 = 0.0;
        /// Whether it turns on a target that hits it. Give the target's [method ThrongTargetND.get_source] with the damage.
        #[export]
        retaliates, set_retaliates: bool = false;
        /// How far it lifts its team's fog of war. See [member ThrongWorldND.fog_teams].
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        vision_range, set_vision_range: f64 = decimal(usual().senses.vision_range), in metres;

        /// The experience that killing one of its agents gives. A pickup is worth that of the agent that dropped it, or
        /// else its own.
        #[export_group(name = "Levels")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        experience_value, set_experience_value: f64 = usual().growth.value;
        /// Stats scale by [code]pow(level + 1, level_exponent)[/code].
        #[export(range = (0.0, 2.0, 0.01))]
        level_exponent, set_level_exponent: f64 = decimal(usual().growth.exponent);
        /// The stats that do, with the bit [code]1 << stat[/code] for each of the world's [code]STAT[/code] constants.
        #[export(flags = (Health = 1, Damage = 2, Speed = 4, AttackRate = 8))]
        scaled_stats, set_scaled_stats: i64 = 3;
        /// The next level costs [code]int(upgrade_cost * pow(upgrade_cost_growth, level))[/code] experience.
        #[export(range = (1.0, 1000.0, 1.0, or_greater))]
        upgrade_cost, set_upgrade_cost: f64 = usual().growth.cost;
        /// See [member upgrade_cost].
        #[export(range = (1.0, 2.0, 0.001, or_greater))]
        upgrade_cost_growth, set_upgrade_cost_growth: f64 = usual().growth.cost_growth;
        /// Whether an agent buys each level as soon as it can. Otherwise call [method ThrongWorldND.upgrade].
        #[export]
        auto_upgrade, set_auto_upgrade: bool = usual().growth.automatic;

        in_3d! {
            /// Each agent's animated character. It takes the place of [member mesh].
            #[export_group(name = "Drawing")]
            #[export]
            model, set_model: Option<Gd<ThrongModel>> = None;
        }
        in_2d! {
            /// Each agent's animations. One for a direction has that after its name: "walk_left", "walk_up_right",
            /// "walk_ne". One with none faces right. Pictures are
            /// centred on the agent. It takes the place of [member texture]. After changing it, assign it again.
            #[export_group(name = "Drawing")]
            #[export]
            sprite_frames, set_sprite_frames: Option<Gd<SpriteFrames>> = None;
            /// Each agent's picture, facing +X; or an atlas of them. The group's [member CanvasItem.material] and
            /// [member CanvasItem.modulate] apply, and its [member CanvasItem.y_sort_enabled] sorts the agents; with
            /// that of the world and its parents too, among other nodes.
            #[export]
            texture, set_texture: Option<Gd<Texture2D>> = None;
            /// The columns of pictures in [member texture].
            #[export(range = (1.0, 256.0))]
            hframes, set_hframes: i64 = 1;
            /// Its rows.
            #[export(range = (1.0, 256.0))]
            vframes, set_vframes: i64 = 1;
            /// The animations of that atlas, named as those of [member sprite_frames] are:
            /// [code]{"walk": [0, 1, 2]}[/code]. If empty, all its pictures are the one for moving.
            #[export]
            animations, set_animations: VarDictionary = VarDictionary::new();
            /// The pictures of those in a second.
            #[export(range = (0.1, 120.0, 0.1, suffix = "Hz"))]
            frame_rate, set_frame_rate: f64 = 10.0;
            /// How it shows the way that an agent faces, as one of the [code]FACING[/code] constants.
            #[export(enum = (Auto, Rotate, Fixed, Flip, Four, Eight))]
            facing, set_facing: i64 = Self::FACING_AUTO;
            /// Pictures that are drawn with each agent's own, in order: clothes, hair, the good that it carries. Up to 8.
            /// A group with any is sorted by y. After changing one, assign the array again.
            #[export]
            sprite_layers, set_sprite_layers: Array<Option<Gd<ThrongSpriteLayer>>> = Array::new();
        }
        /// A shape with no rig, {standing on the origin and facing -Z|centred on the origin and facing +X}.
        /// If empty, {|its texture, or else }a {capsule|disc} of the body's size. {After changing it, assign it again.|Animated
        /// and sorted groups do not use it.}
        #[export]
        mesh, set_mesh: Option<Gd<Mesh>> = None;
        /// Moves what is drawn, for {a model|a picture} that is not centred, faces another way or has another size.
        #[export]
        mesh_transform, set_mesh_transform: TransformND = TransformND::IDENTITY;
        /// The share by which its agents are drawn larger or smaller, at random.
        #[export(range = (0.0, 0.9, 0.01))]
        scale_variation, set_scale_variation: f64 = 0.0;
        /// Each agent's colour is multiplied by one of these, at random. It keeps that one in saves and on every peer.
        #[export]
        tints, set_tints: PackedColorArray = PackedColorArray::new();
        in_3d! {
            /// Lists of the model's parts. Each agent wears one of each list at random, where "" is none:
            /// [code][["Sword", "Axe"], ["Hat", ""]][/code]. See [method ThrongModel.get_part_names].
            #[export]
            variants, set_variants: VarArray = VarArray::new();
        }
        /// What an agent that is hit lights up in. Its alpha is the strength.
        #[export]
        flash_color, set_flash_color: Color = Color::WHITE;
        /// How long that takes to fade. At 0 hits do not flash.
        #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
        flash_time, set_flash_time: f64 = 0.15;
        in_3d! {
            /// Replaces the model's or the mesh's own materials.
            #[export]
            material, set_material: Option<Gd<Material>> = None;
            /// Whether its agents cast shadows, which draws them all again for each light.
            #[export]
            cast_shadow, set_cast_shadow: bool = true;
            /// The render layers that its agents are in.
            #[export(flags_3d_render)]
            layers, set_layers: u32 = 1;
        }

        /// The clip for each of "idle", "move", "climb", "attack", "death", "fall", "land", "hit", "stun", "strafe" and
        /// "press": [code]{"move": "Run"}[/code]. One that is left out is guessed from the clips' names, and "" is none.
        /// The name of a behaviour's state gives the clip for standing in it, and with "/move" after it the clip for
        /// moving. Any other key is an error.
        #[export_group(name = "Animation")]
        #[export]
        clips, set_clips: VarDictionary = VarDictionary::new();
        /// The speed at which the clip for moving plays as it was made. At 0 it is {that of its root motion, or else |}
        /// [member speed].
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        clip_speed, set_clip_speed: f64 = 0.0;
        /// How long the dead lie after their clip has ended.
        #[export(range = (0.0, 60.0, 0.1, suffix = "s"))]
        corpse_time, set_corpse_time: f64 = 0.5;
        /// How long they then take to {sink into the ground|fade}.
        #[export(range = (0.0, 60.0, 0.1, suffix = "s"))]
        corpse_fade, set_corpse_fade: f64 = 0.0;
        in_3d! {
            /// How long one clip takes to fade into the next.
            #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
            fade_time, set_fade_time: f64 = 0.2;
            /// Farther from every camera than this, agents bob in place of animating, and have no health bar.
            #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
            animation_distance, set_animation_distance: f64 = 80.0;
            /// The same for the animation of those that are held up deep in a crowd.
            #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
            crowd_animation_distance, set_crowd_animation_distance: f64 = 30.0;
            /// How high those bob as they move, as do agents with no model.
            #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
            bob_height, set_bob_height: f64 = 0.1;
            /// How often.
            #[export(range = (0.0, 30.0, 0.1, suffix = "Hz"))]
            bob_rate, set_bob_rate: f64 = 2.5;
        }

        /// Whether agents that no viewport shows are left out of the drawing. Nothing here affects the simulation.
        #[export_group(name = "Culling")]
        #[export]
        culling, set_culling: bool = true;
        in_3d! {
            /// Whether those behind the level's walls are left out too. Every wall counts as opaque.
            #[export]
            occlusion, set_occlusion: bool = false;
            /// Those farther than this are left out. 0 is no limit. These distances follow the camera's zoom.
            #[export(range = (0.0, 2000.0, 1.0, or_greater, suffix = "m"))]
            draw_distance, set_draw_distance: f64 = 0.0;
            /// Where each simpler mesh takes over, ascending.
            #[export]
            detail_distances, set_detail_distances: PackedFloat32Array = [15.0, 40.0, 100.0, 200.0, 400.0].into();
            /// The simpler meshes after [member mesh]. A model has its own.
            #[export]
            detail_meshes, set_detail_meshes: Array<Option<Gd<Mesh>>> = Array::new();
            /// Unseen agents this near to the view still cast their shadows. A low sun needs more.
            #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
            shadow_range, set_shadow_range: f64 = 8.0;
        }

        /// Who has a health bar, as one of the [code]BARS[/code] constants. All of a world's are one batch.
        #[export_group(name = "Health Bars")]
        #[export(enum = (None, Hurt, All))]
        health_bars, set_health_bars: i64 = Self::BARS_NONE;
        /// The colour of the health that is left.
        #[export]
        bar_color, set_bar_color: Color = Color::from_rgb(0.9, 0.15, 0.1);
        /// A bar's width.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        bar_width, set_bar_width: f64 = 0.8, in metres;
        /// Its height.
        #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
        bar_height, set_bar_height: f64 = 0.1, in metres;
        /// How far it is above the {body|body's disc}.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        bar_lift, set_bar_lift: f64 = 0.25, in metres;
    }
    impl {
        /// On floors, up steps and down drops.
        #[constant]
        const MOVEMENT_WALK: i64 = 0;
        /// {On floors, walls and ceilings.|In 2D, the same as walking.}
        #[constant]
        const MOVEMENT_CLIMB: i64 = 1;
        /// {Through the air.|Straight over walls.}
        #[constant]
        const MOVEMENT_FLY: i64 = 2;
        /// {Like walking. With no route they climb on each other to get over a wall, and jump down behind it.|In 2D, the same as walking.}
        #[constant]
        const MOVEMENT_PILE: i64 = 3;

        /// They do not attack.
        #[constant]
        const ATTACK_NONE: i64 = 0;
        /// It hits every enemy in range, within [member attack_arc] in front.
        #[constant]
        const ATTACK_MELEE: i64 = 1;
        /// It hits every enemy in range, on any side and with no wind-up.
        #[constant]
        const ATTACK_CONTACT: i64 = 2;
        /// It fires one of [member projectiles].
        #[constant]
        pub(crate) const ATTACK_PROJECTILE: i64 = 3;
        /// It comes in [signal ThrongWorldND.agents_cast], and the game does the rest.
        #[constant]
        const ATTACK_CAST: i64 = 4;
        /// It leaps at its enemy, and hits every enemy within [member attack_radius] where it lands.
        #[constant]
        const ATTACK_LEAP: i64 = 5;
        /// It runs straight at its enemy, and hits every enemy within [member attack_radius] where it meets one or stops.
        #[constant]
        const ATTACK_CHARGE: i64 = 6;
        /// It hits every enemy within [member attack_radius], and dies. Half the damage is lost by the rim.
        #[constant]
        const ATTACK_EXPLODE: i64 = 7;

        /// The nearest enemy.
        #[constant]
        const CHOICE_NEAREST: i64 = 0;
        /// The one with the least health.
        #[constant]
        const CHOICE_WEAKEST: i64 = 1;
        /// The one with the most.
        #[constant]
        const CHOICE_STRONGEST: i64 = 2;

        /// Nobody has a health bar.
        #[constant]
        const BARS_NONE: i64 = 0;
        /// Those who have lost health have one.
        #[constant]
        const BARS_HURT: i64 = 1;
        /// Everybody has one.
        #[constant]
        const BARS_ALL: i64 = 2;

        in_2d! {
            /// A still picture is turned. Animations use the directions that their names offer, or else flip.
            #[constant]
            const FACING_AUTO: i64 = 0;
            /// The picture is turned.
            #[constant]
            const FACING_ROTATE: i64 = 1;
            /// It stays as it is.
            #[constant]
            const FACING_FIXED: i64 = 2;
            /// Left and right. A direction that has no animation mirrors the other side's, or takes the nearest.
            #[constant]
            const FACING_FLIP: i64 = 3;
            /// Up and down too.
            #[constant]
            const FACING_FOUR: i64 = 4;
            /// The diagonals too.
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
