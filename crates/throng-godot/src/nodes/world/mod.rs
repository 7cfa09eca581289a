//! `ThrongWorldND`: its properties, signals and constants. Its methods are in the modules below, by topic.

mod actions;
mod appearance;
mod behavior;
mod clock;
mod combat;
mod control;
mod fog;
mod frame;
mod goods;
mod growth;
mod habits;
mod keys;
mod monitors;
mod queries;
mod reads;
mod replays;
mod routes;
mod saves;
mod sites;
mod swaps;

use godot::classes::Engine;
use throng::{Command, Failure, Status, Weights, WorldSettings};

use crate::driver::{self, RunSettings, WorldNode};
use crate::nodes::prelude::*;

#[twins]
checked_class! {
    /// A crowd simulation. It holds one [ThrongLevelND] and any number of [ThrongGroupND] and [ThrongTargetND].
    /// With no level it is an endless open plane{ at height 0|}.
    ///
    /// Agents are ids and not nodes. Queries return ids and actions take them, so one call serves one agent
    /// ([code][id][/code]), a list, a group or an area. A dead id is ignored and never names a newer agent. Bulk
    /// results line up with their input. Bad input is reported as an error and changes nothing. The same calls give the
    /// same results on any machine, at any thread count and frame rate.
    #[derive(GodotClass)]
    #[class(init, tool, base = NodeND)]
    pub struct ThrongWorldND {
        base: Base<NodeND>,
        #[init(val = Driver::new(base.to_init_gd().instance_id(), &ClassesND))]
        driver: Driver,
        /// The hours since midnight on the game's clock. Setting it turns the hands within the present day, and no time
        /// passes; see [method skip_time]. That makes every agent with a behaviour think again.
        #[export(range = (0.0, 24.0, 0.01, suffix = "h"))]
        #[var(get, set)]
        time_of_day: PhantomVar<f64>,
    }
    properties {
        /// Whether it ticks by itself, before the frame's [method Node._process]. Otherwise call [method step].
        #[export]
        auto_step, set_auto_step: bool = RunSettings::default().auto_step;
        /// Stops the ticks that it takes by itself, as pausing the tree does.
        #[export]
        paused, set_paused: bool = RunSettings::default().paused;
        /// Runs each tick on other threads while the main thread goes on with scripts, physics and rendering. It needs
        /// [member auto_step]. Outside the world's own signals, reads then see the world as the last tick left it, and
        /// actions take effect when the running tick ends. Spawning gives its ids at once. Level edits, changes to sites,
        /// saving and adding nodes wait for the running tick, so prefer to make those in [signal ticked].
        #[export]
        background_ticks, set_background_ticks: bool = RunSettings::default().background_ticks;
        /// Ticks in a second of game time. Drawing is interpolated between them.
        #[export(range = (1.0, 480.0, suffix = "Hz"))]
        tick_rate, set_tick_rate: i64 = WorldSettings::default().tick_rate.into();
        /// Seconds of game time in a real second, on top of [member Engine.time_scale].
        #[export(range = (0.0, 100.0, 0.01))]
        time_scale, set_time_scale: f64 = RunSettings::default().time_scale;
        /// The most ticks in one frame, times [member time_scale] if that is over 1. Time beyond that is dropped. While
        /// a tick costs more than the time that it covers, a frame runs just one, and the game slows down evenly.
        /// Fast-forward, a fixed frame rate and a client in co-op keep their ticks.
        #[export(range = (1.0, 64.0))]
        max_ticks_per_frame, set_max_ticks_per_frame: i64 = RunSettings::default().max_ticks_per_frame;
        /// Where all its randomness starts from.
        #[export(range = (0.0, 1_000_000.0, 1.0, or_less, or_greater))]
        seed, set_seed: i64 = 0;
        in_2d! {
            /// How many pixels make a metre of the simulation. Every length that has not been set, in its groups and
            /// other nodes, follows it. It cannot change while there are agents, or sites that are not nodes.
            #[export(range = (0.1, 256.0, 0.1, or_greater, suffix = "px"))]
            pixels_per_unit, set_pixels_per_unit: f64 = Space2D::USUAL.unit.into();
        }

        in_3d! {
            /// How fast falls and leaps gain speed. The default is twice Earth's, which looks less floaty.
            #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s²"))]
            gravity, set_gravity: f64 = WorldSettings::default().gravity.into();
            /// Whether an agent that falls out of the level dies. Otherwise it is put on the nearest floor. Either way it
            /// comes in [signal agents_fell].
            #[export]
            falls_kill, set_falls_kill: bool = false;
        }

        /// The teams that have a fog of war. Their agents, targets and towers lift it, each as far as its
        /// [code]vision_range[/code] and at most 31 cells. It is refreshed five times a second.
        #[export_group(name = "Fog of War", prefix = "fog_")]
        #[export]
        fog_teams, set_fog_teams: PackedInt32Array = PackedInt32Array::new();
        /// The side of a cell of the fog. Changing it forgets what was explored.
        #[export(range = (0.1, 100.0, 0.1, suffix = "m"))]
        fog_cell_size, set_fog_cell_size: f64 = (WorldSettings::default().fog_cell_size * SpaceND::USUAL.unit).into();
        /// The team that this screen shows. If it has a fog, the enemies that it does not see are not drawn. At -1 all are.
        #[export(range = (-1.0, 31.0))]
        fog_viewer, set_fog_viewer: i64 = RunSettings::default().fog_viewer;

        /// How many threads a tick uses. 0 is one for each core, up to 16. No result depends on it.
        #[export_group(name = "Limits")]
        #[export(range = (0.0, 256.0))]
        threads, set_threads: i64 = RunSettings::default().threads;
        /// Spawns past this many agents are refused. It is a limit and allocates nothing.
        #[export(range = (0.0, 16_000_000.0))]
        max_agents, set_max_agents: i64 = WorldSettings::default().max_agents.into();
        /// The most memory that flow fields take. Past it, agents far from their goal steer more roughly.
        #[export(range = (1.0, 65_536.0, suffix = "MB"))]
        field_memory_limit, set_field_memory_limit: i64 = WorldSettings::default().field_memory_mb.into();
        /// Whether agents that have stopped come to rest, and cost nothing until they are disturbed.
        #[export]
        allow_resting, set_allow_resting: bool = WorldSettings::default().resting;

        /// The work of finding routes in one tick, in steps of a search. A route across a large map takes a few
        /// thousand. Requests beyond it wait.
        #[export_group(name = "Routes", prefix = "route_")]
        #[export(range = (100.0, 1_000_000.0, 1.0, or_greater))]
        route_budget, set_route_budget: i64 = WorldSettings::default().route_budget.into();
        /// The most memory that the cache of routes takes. At 0 there is no cache.
        #[export(range = (0.0, 65_536.0, suffix = "MB"))]
        route_memory_limit, set_route_memory_limit: i64 = WorldSettings::default().route_memory_mb.into();
        /// How long the cache keeps a route that nobody uses.
        #[export(range = (0.0, 3600.0, 0.1, or_greater, suffix = "s"))]
        route_lifetime, set_route_lifetime: f64 = WorldSettings::default().route_lifetime.into();

        /// The seconds of game time in a day of the game's clock. Needs, work, regrowth and pipes go by that clock.
        #[export_group(name = "Clock")]
        #[export(range = (1.0, 86_400.0, 1.0, or_greater, suffix = "s"))]
        day_length, set_day_length: f64 = WorldSettings::default().day_length;
        /// How many times as fast as that the clock runs. Agents walk no faster; [member time_scale] speeds up all.
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        clock_speed, set_clock_speed: f64 = 1.0;
        /// Stops the clock, while agents go on moving.
        #[export]
        clock_paused, set_clock_paused: bool = false;

        /// The metres that a site seems farther for each point of its risk. See [method find_site].
        #[export_group(name = "Discovery")]
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        risk_weight, set_risk_weight: f64 = Weights::default().risk.into();
        /// How many more times the distance beyond a site's comfort distance counts.
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        comfort_weight, set_comfort_weight: f64 = Weights::default().comfort.into();
        /// The metres that a site seems nearer for each point of its priority.
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        priority_weight, set_priority_weight: f64 = Weights::default().priority.into();
        /// Whether a site's distance is the length of the way there, and not the straight line. Each choice of a site then
        /// costs a route or a few.
        #[export]
        sites_by_route, set_sites_by_route: bool = false;
        /// Whether the goods of the dead, the despawned and removed sites stay on the ground, from where they can be hauled.
        /// Otherwise they leave the world.
        #[export]
        keep_goods, set_keep_goods: bool = false;

        /// The thoughts in a tick, of which a change of state counts as eight. The rest wait for the next.
        #[export_group(name = "Savings")]
        #[export(range = (1.0, 100_000.0, 1.0, or_greater))]
        think_budget, set_think_budget: i64 = WorldSettings::default().think_budget.into();
        /// How often in a second agents steer, if there are that many ticks. They move and are held by walls on every tick, and keep their
        /// velocity between two steerings, for up to four ticks.
        #[export(range = (1.0, 480.0, 1.0, suffix = "Hz"))]
        steering_rate, set_steering_rate: i64 = WorldSettings::default().steering_rate.into();
        /// Agents farther than this from every target steer a quarter to a half as often, and keep their course on the rest.
        /// They jostle more and turn later, but walls hold. At 0 none do.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        slow_range, set_slow_range: f64 = 0.0;
        /// Whether agents that are held up deep in a crowd do so too.
        #[export]
        slow_crowds, set_slow_crowds: bool = false;

        /// A phase of a tick, or drawing, that takes longer than this is named in a warning; each at most once a second.
        /// At 0 none is.
        #[export_group(name = "Debug")]
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "ms"))]
        phase_time_limit, set_phase_time_limit: f64 = RunSettings::default().phase_time_limit;
    }
    impl {
        /// Agents ran out of health since the last tick. They are gone already; [param positions] says where they were
        /// and [param sources] who dealt the last blow. During the signal [method get_agent_groups], [method get_agent_levels]
        /// and [method get_values] still answer for them. Despawning is silent.
        #[signal]
        fn agents_died(ids: PackedInt64Array, positions: PackedVectorNArray, sources: PackedInt64Array);
        /// Agents lost health since the last tick. Each hit is listed, with the health that it took and its source:
        /// an agent's id, the [code]get_source()[/code] of a target or a tower, or what a script gave.
        #[signal]
        fn agents_damaged(ids: PackedInt64Array, amounts: PackedFloat32Array, sources: PackedInt64Array);
        /// Every hit since the last tick, in order, on agents, targets and obstacles. Victims are numbered as the sources of
        /// [signal agents_damaged] are, and an obstacle is 0. An amount is the damage after defences, which may be 0 or
        /// more than the victim had. [param flags] holds sums of the [code]HIT[/code] constants.
        #[signal]
        fn hits_dealt(
            victims: PackedInt64Array,
            amounts: PackedFloat32Array,
            sources: PackedInt64Array,
            types: PackedStringArray,
            positions: PackedVectorNArray,
            flags: PackedByteArray,
        );
        /// Agents ended a leap or a charge at [param positions].
        #[signal]
        fn agents_landed(ids: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents fell out of the level at [param positions]. {See [member falls_kill].|Nobody does in 2D.}
        #[signal]
        fn agents_fell(ids: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents were removed at the end of their group's [member ThrongGroupND.lifetime].
        #[signal]
        fn agents_expired(ids: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents began an attack. It lands after their group's [member ThrongGroupND.attack_wind_up].
        #[signal]
        fn agents_attacked(ids: PackedInt64Array);
        /// The attacks of agents with [constant ThrongGroupND.ATTACK_CAST] are due. [param victims] are sources, as in
        /// [signal agents_damaged], and [param positions] where they stand.
        #[signal]
        fn agents_cast(ids: PackedInt64Array, victims: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents bought their way up to [param levels].
        #[signal]
        fn agents_leveled(ids: PackedInt64Array, levels: PackedInt32Array);
        /// Agents reached the last point that they were sent to. Each arrives once.
        #[signal]
        fn agents_arrived(ids: PackedInt64Array);
        /// Agents reached a point of a queue or a patrol, and go on to the next.
        #[signal]
        fn waypoints_reached(ids: PackedInt64Array);
        /// Agents cannot reach a point that they were sent to, each for one of the [code]FAILURE[/code] reasons. One
        /// with more points goes on to the next. Any other keeps its order, and sets out if an edit opens a way.
        #[signal]
        fn agents_failed(ids: PackedInt64Array, reasons: PackedInt32Array);

        /// Agents of one group entered one of its [member ThrongGroupND.reported_states], or a state that hands over to
        /// scripts.
        #[signal]
        fn agents_entered_state(ids: PackedInt64Array, state: GString);
        /// Agents died or were despawned with goods on them. Those have left the world, unless [member keep_goods] is on.
        #[signal]
        fn goods_dropped(positions: PackedVectorNArray, goods: PackedStringArray, amounts: PackedFloat64Array);
        /// Sites' stocks were added to or taken from, or have regrown to one unit or to their limit.
        #[signal]
        fn stocks_changed(sites: PackedInt64Array);
        /// Sites ran out of a good.
        #[signal]
        fn sites_depleted(sites: PackedInt64Array);
        /// Work was completed at sites. One that was completed twice is listed twice.
        #[signal]
        fn work_completed(sites: PackedInt64Array);
        /// Who completed that work. A site is listed once for each agent that was working there.
        #[signal]
        fn work_completed_by(sites: PackedInt64Array, ids: PackedInt64Array);
        /// Sites were removed with goods in them. A site is listed once for each good. See [member keep_goods].
        #[signal]
        fn stocks_removed(
            sites: PackedInt64Array,
            positions: PackedVectorNArray,
            goods: PackedStringArray,
            amounts: PackedFloat64Array,
        );
        /// Goods were put on the ground, and lie in these new sites of the kind "ground".
        #[signal]
        fn heaps_appeared(sites: PackedInt64Array);
        /// Heaps, or other [member ThrongSiteND.temporary] sites, were emptied and are gone.
        #[signal]
        fn sites_spent(sites: PackedInt64Array);
        /// A tick has ended, and its other signals have gone out. [param tick] is how many have run. Here, as in those, every
        /// call acts at once and none waits, whatever [member background_ticks] is.
        #[signal]
        fn ticked(tick: i64);
        /// A replay has played its last tick. The world waits there for [method seek_replay] or [method stop_replay].
        #[signal]
        fn replay_finished();
        /// After [param tick] the world was for the first time not as the replay recorded it. It catches up at the next
        /// snapshot.
        #[signal]
        fn replay_diverged(tick: i64);
        /// The clock passed midnight.
        #[signal]
        fn day_started(day: i64);
        /// The clock passed a whole hour. None is left out when time is skipped.
        #[signal]
        fn hour_started(hour: i64);
        /// The clock shows another minute. It comes once a tick at most.
        #[signal]
        fn minute_started(hour: i64, minute: i64);

        #[func]
        fn get_time_of_day(&self) -> f64 {
            self.driver.sim().date().time_of_day()
        }

        #[func]
        fn set_time_of_day(&mut self, hours: f64) {
            self.driver.set_time_of_day(hours);
        }

        /// The point comes after those that an agent has yet to go to, and not instead of them.
        #[constant]
        const MOVE_QUEUED: i64 = 1;
        /// An agent that cannot get there goes as near as it can. Without it, it stays where it is.
        #[constant]
        const MOVE_NEARBY: i64 = 2;
        /// An agent fights the enemies that it notices on the way and once there. Without it, it walks past them.
        #[constant]
        const MOVE_ATTACKING: i64 = 4;
        /// For [method move_in_formation]: walkers keep their ranks on the way, at the pace of the slowest. They close up
        /// at a gap, and form again after it.
        #[constant]
        const MOVE_KEEP_SHAPE: i64 = 8;
        /// For [method move_in_formation]: agents face as the formation does on the way too. So they step back or
        /// sideways without turning, at their [member ThrongGroupND.strafe_speed].
        #[constant]
        const MOVE_KEEP_FACING: i64 = 16;

        /// The most health.
        #[constant]
        const STAT_HEALTH: i64 = 0;
        /// The damage of attacks.
        #[constant]
        const STAT_DAMAGE: i64 = 1;
        /// The top speed.
        #[constant]
        const STAT_SPEED: i64 = 2;
        /// How fast wind-ups and cooldowns pass.
        #[constant]
        const STAT_ATTACK_RATE: i64 = 3;

        /// After the clip, the agent's clips follow what it does again.
        #[constant]
        const CLIP_ONCE: i64 = 0;
        /// It starts over, until [method stop_clip].
        #[constant]
        const CLIP_LOOP: i64 = 1;
        /// Its last frame stays, until [method stop_clip].
        #[constant]
        const CLIP_HOLD: i64 = 2;

        /// The hit was critical.
        #[constant]
        const HIT_CRITICAL: u8 = 1;
        /// An agent died of it.
        #[constant]
        const HIT_FATAL: u8 = 2;

        /// The team has never seen the place.
        #[constant]
        const FOG_UNEXPLORED: i32 = 0;
        /// It has, but does not now.
        #[constant]
        const FOG_EXPLORED: i32 = 1;
        /// It sees it.
        #[constant]
        const FOG_SEEN: i32 = 2;

        /// It is slowed.
        #[constant]
        const EFFECT_SLOW: i32 = 1;
        /// It is stunned.
        #[constant]
        const EFFECT_STUN: i32 = 2;
        /// It burns.
        #[constant]
        const EFFECT_BURN: i32 = 4;

        /// Nothing has failed.
        #[constant]
        const FAILURE_NONE: i32 = 0;
        /// No way there is open to its body.
        #[constant]
        const FAILURE_NO_ROUTE: i32 = Failure::NoRoute as i32;
        /// The point is inside a wall.
        #[constant]
        const FAILURE_INSIDE_WALL: i32 = Failure::InsideWall as i32;
        /// The point is beyond the level, or over nothing.
        #[constant]
        const FAILURE_OUTSIDE_LEVEL: i32 = Failure::OutsideLevel as i32;
        /// In 3D, climbers and flyers have been sent to more than 60,000 different points.
        #[constant]
        const FAILURE_TOO_MANY_GOALS: i32 = Failure::TooManyGoals as i32;
        /// The sites that would serve its state are fully claimed.
        #[constant]
        const FAILURE_NO_SITE_FREE: i32 = Failure::NoSiteFree as i32;
        /// It has no home, workplace or other site for its state.
        #[constant]
        const FAILURE_NO_SITE: i32 = Failure::NoSite as i32;
        /// Its site was removed, disabled or unloaded.
        #[constant]
        const FAILURE_SITE_GONE: i32 = Failure::SiteGone as i32;
        /// The goods that it needs are not there.
        #[constant]
        const FAILURE_EMPTY: i32 = Failure::Empty as i32;
        /// There is no room for its goods.
        #[constant]
        const FAILURE_FULL: i32 = Failure::Full as i32;
        /// The work at its site is finished.
        #[constant]
        const FAILURE_FINISHED: i32 = Failure::Finished as i32;
        /// It was hurt, thrown, woken or put elsewhere.
        #[constant]
        const FAILURE_DISTURBED: i32 = Failure::Disturbed as i32;
        /// The leader that it followed has died or was removed.
        #[constant]
        const FAILURE_LEADER_GONE: i32 = Failure::LeaderGone as i32;
        /// There is no site of the kind that its state needs.
        #[constant]
        const FAILURE_NO_SITE_EXISTS: i32 = Failure::NoSiteExists as i32;
        /// All sites of that kind are disabled or unloaded.
        #[constant]
        const FAILURE_SITE_DISABLED: i32 = Failure::SiteDisabled as i32;
        /// No way leads to the site.
        #[constant]
        const FAILURE_SITE_UNREACHABLE: i32 = Failure::SiteUnreachable as i32;
        /// The site is beyond [member ThrongState.search_range].
        #[constant]
        const FAILURE_OUT_OF_RANGE: i32 = Failure::OutOfRange as i32;
        /// It lacks the access to get to the site.
        #[constant]
        const FAILURE_NO_ACCESS: i32 = Failure::NoAccess as i32;
        /// The site's line is full.
        #[constant]
        const FAILURE_QUEUE_FULL: i32 = Failure::QueueFull as i32;
        /// None of its jobs is open. [method explain] says why for each.
        #[constant]
        const FAILURE_NO_JOB: i32 = Failure::NoJob as i32;
        /// There is nobody to meet, to rescue or to follow.
        #[constant]
        const FAILURE_NO_PARTNER: i32 = Failure::NoPartner as i32;

        /// The id names no living agent.
        #[constant]
        const STATUS_DEAD: i32 = -1;
        /// It has no order, and no target is in range.
        #[constant]
        const STATUS_IDLE: i32 = Status::Idle as i32;
        /// It is on its way.
        #[constant]
        const STATUS_MOVING: i32 = Status::Moving as i32;
        /// Its route is not found yet, and it stands; or its part of a flow field is not built, and it heads for its
        /// goal.
        #[constant]
        const STATUS_WAITING_FOR_ROUTE: i32 = Status::WaitingForRoute as i32;
        /// Its body cannot reach its goal. It stands, or gets as near as it can.
        #[constant]
        const STATUS_NO_ROUTE: i32 = Status::NoRoute as i32;
        /// Other agents stand in its way.
        #[constant]
        const STATUS_BLOCKED: i32 = Status::Blocked as i32;
        /// It has made no headway although no agent blocks it, and is working itself free.
        #[constant]
        const STATUS_STUCK: i32 = Status::Stuck as i32;
        /// It has reached its target, or the point it was sent to.
        #[constant]
        const STATUS_ARRIVED: i32 = Status::Arrived as i32;
        /// It is held by [method set_moving].
        #[constant]
        const STATUS_HELD: i32 = Status::Held as i32;
        /// It is in the air and cannot fly.
        #[constant]
        const STATUS_FALLING: i32 = Status::Falling as i32;
        /// It sleeps, or is inside a site.
        #[constant]
        const STATUS_ASLEEP: i32 = Status::Asleep as i32;
        /// A [ThrongLinkND], a [ThrongPlatformND], a pile or another agent carries it.
        #[constant]
        const STATUS_ON_LINK: i32 = Status::OnLink as i32;
        /// Its state has failed and will be tried again. [method get_failures] says why.
        #[constant]
        const STATUS_WAITING_FOR_SITE: i32 = Status::WaitingForSite as i32;
        /// It is working, eating, taking or delivering at a site.
        #[constant]
        const STATUS_BUSY: i32 = Status::Busy as i32;
        /// It goes for an enemy, or attacks one. [method get_enemies] says which.
        #[constant]
        const STATUS_FIGHTING: i32 = Status::Fighting as i32;
        /// It is stunned.
        #[constant]
        const STATUS_STUNNED: i32 = Status::Stunned as i32;
        /// A node stands in for it. See [method swap_to_scene].
        #[constant]
        const STATUS_SWAPPED: i32 = Status::Swapped as i32;
        /// It waits in a line, for someone to meet, or for rescue.
        #[constant]
        const STATUS_QUEUING: i32 = Status::Queuing as i32;
    }
}

#[twins]
impl ThrongWorldND {
    fn settings(&self) -> Result<WorldSettings, String> {
        check_ranges(&[("clock_speed", self.clock_speed, 0.0, 10_000.0)]).map_err(|error| error.to_string())?;
        let mut fog_teams = 0;
        for &team in self.fog_teams.as_slice() {
            fog_teams |= 1 << to_team(team.into())?;
        }
        in_3d! { let (gravity, falls_kill) = (self.gravity as f32, self.falls_kill); }
        in_2d! { let WorldSettings { gravity, falls_kill, .. } = WorldSettings::default(); }
        Ok(WorldSettings {
            gravity,
            falls_kill,
            fog_teams,
            fog_cell_size: self.space().metres(self.fog_cell_size),
            tick_rate: to_count("tick_rate", self.tick_rate)?,
            steering_rate: to_count("steering_rate", self.steering_rate)?,
            seed: self.seed as u64,
            max_agents: to_count("max_agents", self.max_agents)?,
            resting: self.allow_resting,
            field_memory_mb: to_count("field_memory_limit", self.field_memory_limit)?,
            route_budget: to_count("route_budget", self.route_budget)?,
            route_memory_mb: to_count("route_memory_limit", self.route_memory_limit)?,
            route_lifetime: self.route_lifetime as f32,
            day_length: self.day_length,
            clock_speed: if self.clock_paused { 0.0 } else { self.clock_speed },
            think_budget: to_count("think_budget", self.think_budget)?,
            weights: Weights {
                risk: self.risk_weight as f32,
                comfort: self.comfort_weight as f32,
                priority: self.priority_weight as f32,
            },
            slow_range: self.space().metres(self.slow_range),
            slow_crowds: self.slow_crowds,
            sites_by_route: self.sites_by_route,
            keeps_goods: self.keep_goods,
        })
    }

    #[inline(never)]
    fn accept(&mut self, name: &str) -> bool {
        if self.driver.refuses_thread(name) {
            return false;
        }
        in_2d! {
            if name == "pixels_per_unit" {
                let rescaled = self.rescale();
                return self.driver.report(name, rescaled).is_some();
            }
        }
        let run = RunSettings {
            auto_step: self.auto_step,
            paused: self.paused,
            background_ticks: self.background_ticks,
            time_scale: self.time_scale,
            max_ticks_per_frame: self.max_ticks_per_frame,
            threads: self.threads,
            phase_time_limit: self.phase_time_limit,
            fog_viewer: self.fog_viewer,
        };
        let settings = self.settings();
        self.driver.configure(name, settings, run)
    }

    fn space(&self) -> SpaceND {
        SpaceND::of(self.driver.space())
    }

    pub(crate) fn handle(this: Gd<Self>) -> WorldHandle {
        this.into_dyn::<dyn WorldNode>().upcast::<Node>()
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongWorldND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        if matches!(what, NotificationND::PREDELETE | NotificationND::EXIT_TREE) {
            self.driver.hide();
        }
        match what {
            NotificationND::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                self.driver.enter_tree();
                let mut node = self.base_mut();
                node.add_to_group(driver::world_group(SpaceND::DIMENSION));
                driver::rejoin(driver::all_members(&node.get_tree()));
            }
            NotificationND::PREDELETE => self.driver.put_off_removals(),
            NotificationND::EXIT_TREE if !Engine::singleton().is_editor_hint() => self.driver.exit_tree(),
            _ => {}
        }
    }
}

#[twins]
#[godot_dyn]
impl WorldNode for ThrongWorldND {
    fn driver(&self) -> &Driver {
        &self.driver
    }

    fn driver_mut(&mut self) -> &mut Driver {
        &mut self.driver
    }

    fn adopt_simulation(&mut self) {
        let WorldSettings { seed, clock_speed, .. } = *self.driver.sim().settings();
        self.seed = seed as i64;
        self.clock_paused = clock_speed == 0.0 && self.clock_speed != 0.0;
        if !self.clock_paused {
            self.clock_speed = clock_speed;
        }
        self.accept("load_state");
    }
}

impl ThrongWorld2D {
    /// Follows `pixels_per_unit`, with everything staying where it is in pixels.
    fn rescale(&mut self) -> Result<(), String> {
        let old_unit = f64::from(self.space().unit);
        let Some(mut members) = self.driver.rescale(self.pixels_per_unit as f32)? else { return Ok(()) };
        let usual = f64::from(WorldSettings::default().fog_cell_size);
        let unit = f64::from(self.space().unit);
        let size = if self.fog_cell_size == usual * old_unit { usual * unit } else { self.fog_cell_size };
        self.fog_cell_size = size.clamp(0.11 * unit, 99.0 * unit);
        self.accept("slow_range");
        let node = self.base_mut();
        if node.is_inside_tree() {
            members.extend(driver::all_members(&node.get_tree()));
        }
        driver::rejoin(members);
        drop(node);
        self.driver.apply(Command::Prepare).map(drop)
    }
}

// F1 help shows a constant as it is written, so the class spells out the numbers that the driver uses too.
const _: () = {
    assert!(ThrongWorld3D::MOVE_QUEUED == driver::MOVE_QUEUED);
    assert!(ThrongWorld3D::MOVE_NEARBY == driver::MOVE_NEARBY);
    assert!(ThrongWorld3D::MOVE_ATTACKING == driver::MOVE_ATTACKING);
    assert!(ThrongWorld3D::MOVE_KEEP_SHAPE == driver::MOVE_KEEP_SHAPE);
    assert!(ThrongWorld3D::MOVE_KEEP_FACING == driver::MOVE_KEEP_FACING);
    assert!(ThrongWorld3D::EFFECT_SLOW == driver::EFFECT_FLAGS[0]);
    assert!(ThrongWorld3D::EFFECT_STUN == driver::EFFECT_FLAGS[1]);
    assert!(ThrongWorld3D::EFFECT_BURN == driver::EFFECT_FLAGS[2]);
    assert!(ThrongWorld3D::HIT_CRITICAL == driver::HIT_CRITICAL);
    assert!(ThrongWorld3D::HIT_FATAL == driver::HIT_FATAL);
    assert!(ThrongWorld3D::FAILURE_NONE == driver::FAILURE_NONE);
    assert!(ThrongWorld3D::STATUS_DEAD == driver::STATUS_DEAD);
};
