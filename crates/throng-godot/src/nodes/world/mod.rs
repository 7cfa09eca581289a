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
mod tools;

use godot::classes::Engine;
use throng::{Command, Failure, Status, Weights, WorldSettings};

use crate::driver::{self, RunSettings, WorldNode};
use crate::nodes::prelude::*;

#[twins]
checked_class! {
    /// A crowd simulation. The world holds one [ThrongLevelND] and any number of [ThrongGroupND] and [ThrongTargetND]
    /// nodes. With no level, the world is an endless open plane{ at height 0|}.
    ///
    /// An agent is an integer id, not a node. Queries return arrays of ids and actions take them, so one call serves
    /// one agent ([code][id][/code]), a list, a group or an area. The id of a dead agent is ignored, and is never
    /// reused. A method that reads many agents returns one value for each id, in the same order.
    ///
    /// Bad input is reported as an error and changes nothing. The simulation is deterministic: the same calls give the
    /// same results on any machine, at any thread count and frame rate.
    #[derive(GodotClass)]
    #[class(init, tool, base = NodeND)]
    pub struct ThrongWorldND {
        base: Base<NodeND>,
        #[init(val = Driver::new(base.to_init_gd().instance_id(), &ClassesND))]
        driver: Driver,
        /// The hours since midnight on the game's clock. Setting it changes the time within the present day, and makes
        /// every agent with a behaviour reconsider its state. Needs and work do not advance. To let time pass, call
        /// [method skip_time].
        #[export(range = (0.0, 24.0, 0.01, suffix = "h"))]
        #[var(get, set)]
        time_of_day: PhantomVar<f64>,
    }
    properties {
        /// Whether the world runs its ticks automatically, before each frame's [method Node._process]. If off, call
        /// [method step] yourself.
        #[export]
        auto_step, set_auto_step: bool = RunSettings::default().auto_step;
        /// Stops the world's automatic ticks, as pausing the scene tree does. [method step] still works.
        #[export]
        paused, set_paused: bool = RunSettings::default().paused;
        /// Runs each tick on other threads, while the main thread goes on with scripts, physics and rendering. Needs
        /// [member auto_step].
        ///
        /// Outside the world's own signals, reads then see the world as the last tick left it, and actions take effect
        /// when the running tick ends. Spawning still returns ids at once. Editing the level, changing sites, saving
        /// and adding nodes all block until the running tick ends, so prefer to do those in [signal ticked].
        #[export]
        background_ticks, set_background_ticks: bool = RunSettings::default().background_ticks;
        /// The number of simulation ticks in a second of game time. Drawing uses interpolation between ticks.
        #[export(range = (1.0, 480.0, suffix = "Hz"))]
        tick_rate, set_tick_rate: i64 = WorldSettings::default().tick_rate.into();
        /// The speed of the simulation, in seconds of game time per real second. It is multiplied by
        /// [member Engine.time_scale].
        #[export(range = (0.0, 100.0, 0.01))]
        time_scale, set_time_scale: f64 = RunSettings::default().time_scale;
        /// The most ticks that one frame runs to catch up. A [member time_scale] over 1 multiplies this limit. Game
        /// time beyond the limit is dropped.
        ///
        /// While a tick takes longer to compute than the time that it covers, a frame runs just one tick, and the game
        /// slows down evenly. Fast-forward, a fixed frame rate and a co-op client keep their extra ticks.
        #[export(range = (1.0, 64.0))]
        max_ticks_per_frame, set_max_ticks_per_frame: i64 = RunSettings::default().max_ticks_per_frame;
        /// The seed of all randomness in the simulation.
        #[export(range = (0.0, 1_000_000.0, 1.0, or_less, or_greater))]
        seed, set_seed: i64 = 0;
        in_2d! {
            /// How many pixels make one metre of the simulation. In the world's groups and other nodes, every length
            /// that you have not set scales with this value. It cannot change while the world has agents, or sites from
            /// [method add_sites].
            #[export(range = (0.1, 256.0, 0.1, or_greater, suffix = "px"))]
            pixels_per_unit, set_pixels_per_unit: f64 = Space2D::USUAL.unit.into();
        }

        in_3d! {
            /// The downward acceleration of falls and leaps, in metres per second squared. The default is twice
            /// Earth's, which looks less floaty.
            #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s²"))]
            gravity, set_gravity: f64 = WorldSettings::default().gravity.into();
            /// Whether an agent that falls out of the level dies. If off, the agent is put on the nearest floor. Either
            /// way, [signal agents_fell] reports it.
            #[export]
            falls_kill, set_falls_kill: bool = false;
        }

        /// The teams that have a fog of war. A team's agents, targets and towers each reveal the map as far as their
        /// [code]vision_range[/code], up to 31 fog cells. The fog is refreshed five times a second.
        #[export_group(name = "Fog of War", prefix = "fog_")]
        #[export]
        fog_teams, set_fog_teams: PackedInt32Array = PackedInt32Array::new();
        /// The width of one cell of the fog of war, in {metres|pixels}. Changing it forgets what was explored.
        #[export(range = (0.1, 100.0, 0.1, suffix = "m"))]
        fog_cell_size, set_fog_cell_size: f64 = (WorldSettings::default().fog_cell_size * SpaceND::USUAL.unit).into();
        /// The team whose view is drawn on this screen. If that team is in [member fog_teams], the enemies that it
        /// cannot see are not drawn. At -1 the fog hides no agents.
        #[export(range = (-1.0, 31.0))]
        fog_viewer, set_fog_viewer: i64 = RunSettings::default().fog_viewer;

        /// How many threads a tick uses. 0 means one for each big CPU core, up to 16. The web has one. Results do not
        /// depend on the number.
        #[export_group(name = "Limits")]
        #[export(range = (0.0, 256.0))]
        threads, set_threads: i64 = RunSettings::default().threads;
        /// The most agents that the world may hold. Further spawns are refused. Raising the limit allocates no memory.
        #[export(range = (0.0, 16_000_000.0))]
        max_agents, set_max_agents: i64 = WorldSettings::default().max_agents.into();
        /// The most memory that flow fields may take, in megabytes. Past the limit, agents far from their goal steer
        /// more roughly.
        #[export(range = (1.0, 65_536.0, suffix = "MB"))]
        field_memory_limit, set_field_memory_limit: i64 = WorldSettings::default().field_memory_mb.into();
        /// Whether agents that have stopped come to rest. A resting agent costs no CPU time until it is disturbed.
        #[export]
        allow_resting, set_allow_resting: bool = WorldSettings::default().resting;

        /// How much pathfinding one tick may do, in search steps. A route across a large map takes a few hundred
        /// steps. Route requests beyond the budget wait for a later tick.
        #[export_group(name = "Routes", prefix = "route_")]
        #[export(range = (100.0, 1_000_000.0, 1.0, or_greater))]
        route_budget, set_route_budget: i64 = WorldSettings::default().route_budget.into();
        /// The most memory that the route cache may take, in megabytes. 0 turns the cache off.
        #[export(range = (0.0, 65_536.0, suffix = "MB"))]
        route_memory_limit, set_route_memory_limit: i64 = WorldSettings::default().route_memory_mb.into();
        /// How long the route cache keeps a route that no agent uses, in seconds.
        #[export(range = (0.0, 3600.0, 0.1, or_greater, suffix = "s"))]
        route_lifetime, set_route_lifetime: f64 = WorldSettings::default().route_lifetime.into();

        /// The length of a day on the game's clock, in seconds of game time. Needs, work, regrowth and pipes all go by
        /// that clock.
        #[export_group(name = "Clock")]
        #[export(range = (1.0, 86_400.0, 1.0, or_greater, suffix = "s"))]
        day_length, set_day_length: f64 = WorldSettings::default().day_length;
        /// Multiplies the speed of the game's clock, so that at 2 a day takes half of [member day_length]. Agents walk
        /// no faster. To speed up everything, use [member time_scale].
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        clock_speed, set_clock_speed: f64 = 1.0;
        /// Stops the game's clock, and with it needs, work, regrowth and pipes. Agents go on moving.
        #[export]
        clock_paused, set_clock_paused: bool = false;

        /// How much farther away a site seems for each point of its [member ThrongSiteND.risk], in
        /// {metres|units of [member pixels_per_unit]}. [method find_site] explains how a site is chosen.
        #[export_group(name = "Discovery")]
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        risk_weight, set_risk_weight: f64 = Weights::default().risk.into();
        /// The penalty on distance beyond a site's [member ThrongSiteND.comfort_distance]. At 1 that part of the
        /// distance counts double, and at 0 there is no penalty. [method find_site] explains how a site is chosen.
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        comfort_weight, set_comfort_weight: f64 = Weights::default().comfort.into();
        /// How much nearer a site seems for each point of its [member ThrongSiteND.priority], in
        /// {metres|units of [member pixels_per_unit]}. [method find_site] explains how a site is chosen.
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        priority_weight, set_priority_weight: f64 = Weights::default().priority.into();
        /// Whether sites are compared by the length of the route to them, instead of the straight distance. Each choice
        /// of a site then costs one or more pathfinding searches.
        #[export]
        sites_by_route, set_sites_by_route: bool = false;
        /// Whether the goods of dead agents, despawned agents and removed sites stay on the ground, where haulers can
        /// collect them. If off, those goods leave the world.
        #[export]
        keep_goods, set_keep_goods: bool = false;

        /// The most behaviour evaluations in one tick. A change of state counts as eight evaluations. Agents beyond the
        /// budget wait for the next tick.
        #[export_group(name = "Savings")]
        #[export(range = (1.0, 100_000.0, 1.0, or_greater))]
        think_budget, set_think_budget: i64 = WorldSettings::default().think_budget.into();
        /// How many times a second an agent steers, which means choosing a direction and avoiding its neighbours. An
        /// agent steers at most on every tick, and at least on every fourth. In between it keeps its velocity. It still
        /// moves and collides with walls on every tick.
        #[export(range = (1.0, 480.0, 1.0, suffix = "Hz"))]
        steering_rate, set_steering_rate: i64 = WorldSettings::default().steering_rate.into();
        /// Simulation LOD: agents farther than this from every target steer less often. The distance is in
        /// {metres|pixels}, and 0 turns the feature off.
        ///
        /// Those agents steer on one tick in four, or half as often as other agents if that is rarer. They jostle more
        /// and turn later, but walls still stop them.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        slow_range, set_slow_range: f64 = 0.0;
        /// Whether agents that are held up deep in a crowd steer less often, to save CPU time. They then steer as
        /// rarely as agents beyond [member slow_range].
        #[export]
        slow_crowds, set_slow_crowds: bool = false;

        /// Prints a warning when drawing, or one phase of a tick, takes longer than this many milliseconds. The warning
        /// names the phase, and comes at most once a second for each. 0 turns the warnings off.
        #[export_group(name = "Debug")]
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "ms"))]
        phase_time_limit, set_phase_time_limit: f64 = RunSettings::default().phase_time_limit;
    }
    impl {
        /// Agents ran out of health since the last tick, and have already been removed. [param positions] says where
        /// each agent was. [param sources] says who dealt the last blow, numbered as in [signal agents_damaged].
        ///
        /// During the signal, [method get_agent_groups], [method get_agent_levels] and [method get_values] still work
        /// for the dead. [method despawn] does not emit this signal.
        #[signal]
        fn agents_died(ids: PackedInt64Array, positions: PackedVectorNArray, sources: PackedInt64Array);
        /// Agents lost health since the last tick. The arrays have an entry for each hit: the agent, the health that it
        /// lost, and the source.
        ///
        /// A source is an agent's id, the negative [code]get_source()[/code] of a target or a tower, or whatever number
        /// a script gave. 0 is nobody.
        #[signal]
        fn agents_damaged(ids: PackedInt64Array, amounts: PackedFloat32Array, sources: PackedInt64Array);
        /// Lists every hit on an agent, a target or an obstacle since the last tick, in order. Use it for damage
        /// numbers.
        ///
        /// [param victims] and [param sources] are numbered like the sources of [signal agents_damaged], and an
        /// obstacle is 0. [param amounts] holds the damage after armour and resistances, which may be 0 or more than
        /// the victim's health. [param flags] holds bit masks of the [code]HIT[/code] constants.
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
        /// Agents fell out of the level at [param positions].
        /// {[member falls_kill] decides whether they die.|This signal is never emitted in 2D.}
        #[signal]
        fn agents_fell(ids: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents were removed at the end of their group's [member ThrongGroupND.lifetime].
        #[signal]
        fn agents_expired(ids: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents began an attack. The attack lands after their group's [member ThrongGroupND.attack_wind_up].
        #[signal]
        fn agents_attacked(ids: PackedInt64Array);
        /// Agents with [constant ThrongGroupND.ATTACK_CAST] finished their wind-up, and your script should now carry
        /// out their attacks. [param victims] are numbered like the sources of [signal agents_damaged].
        /// [param positions] says where the victims stand.
        #[signal]
        fn agents_cast(ids: PackedInt64Array, victims: PackedInt64Array, positions: PackedVectorNArray);
        /// Agents spent experience to level up. [param levels] holds their new levels.
        #[signal]
        fn agents_leveled(ids: PackedInt64Array, levels: PackedInt32Array);
        /// Agents reached the last point that they were sent to. Each agent's arrival is reported once.
        #[signal]
        fn agents_arrived(ids: PackedInt64Array);
        /// Agents reached a waypoint of a patrol or of queued move orders, and are going on to the next point.
        #[signal]
        fn waypoints_reached(ids: PackedInt64Array);
        /// Agents cannot reach a point that they were sent to. [param reasons] holds one of the [code]FAILURE[/code]
        /// constants for each agent. An agent with more waypoints goes on to the next. Any other agent keeps its order,
        /// and sets out if a change to the level opens a route.
        #[signal]
        fn agents_failed(ids: PackedInt64Array, reasons: PackedInt32Array);

        /// Agents of one group entered [param state]. It is emitted only for the group's
        /// [member ThrongGroupND.reported_states], and for states with [constant ThrongState.ACTION_SCRIPT].
        #[signal]
        fn agents_entered_state(ids: PackedInt64Array, state: GString);
        /// Agents died or were despawned while they carried goods. The goods have left the world, unless
        /// [member keep_goods] is on.
        #[signal]
        fn goods_dropped(positions: PackedVectorNArray, goods: PackedStringArray, amounts: PackedFloat64Array);
        /// Goods were added to these sites or taken from them. Regrowth is reported only when a stock reaches one unit
        /// or its limit.
        #[signal]
        fn stocks_changed(sites: PackedInt64Array);
        /// Sites ran out of a good.
        #[signal]
        fn sites_depleted(sites: PackedInt64Array);
        /// Work was completed at these sites. A site that completed its work twice is listed twice.
        #[signal]
        fn work_completed(sites: PackedInt64Array);
        /// Says which agents were working at each site in [signal work_completed]. [param sites] and [param ids] line
        /// up, so a site is listed once for each of its workers.
        #[signal]
        fn work_completed_by(sites: PackedInt64Array, ids: PackedInt64Array);
        /// Sites were removed while they held goods. A site is listed once for each good. The goods have left the
        /// world, unless [member keep_goods] is on.
        #[signal]
        fn stocks_removed(
            sites: PackedInt64Array,
            positions: PackedVectorNArray,
            goods: PackedStringArray,
            amounts: PackedFloat64Array,
        );
        /// Goods were dropped on the ground. Each heap of goods is a new site of the kind "ground".
        #[signal]
        fn heaps_appeared(sites: PackedInt64Array);
        /// Heaps of dropped goods, or other [member ThrongSiteND.temporary] sites, were emptied and have been removed.
        #[signal]
        fn sites_spent(sites: PackedInt64Array);
        /// A tick has ended, and its other signals have been emitted. [param tick] is the number of ticks that have
        /// run. In a handler of this or any other signal of the tick, every call acts at once and never waits, even
        /// with [member background_ticks].
        #[signal]
        fn ticked(tick: i64);
        /// A replay has played its last tick. The world waits there for [method seek_replay] or [method stop_replay].
        #[signal]
        fn replay_finished();
        /// After [param tick], the world differed from the replay's recording for the first time. The replay's next
        /// snapshot corrects the world.
        #[signal]
        fn replay_diverged(tick: i64);
        /// The game's clock passed midnight.
        #[signal]
        fn day_started(day: i64);
        /// The game's clock passed a whole hour. After [method skip_time], the signal is emitted for every hour that
        /// was skipped.
        #[signal]
        fn hour_started(hour: i64);
        /// The game's clock reached a new minute. The signal is emitted at most once a tick.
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

        /// Adds the point as a waypoint after the agent's remaining points, instead of replacing them.
        #[constant]
        const MOVE_QUEUED: i64 = 1;
        /// An agent that cannot reach the point goes as near as it can. Without this flag, the agent stays where it is.
        #[constant]
        const MOVE_NEARBY: i64 = 2;
        /// The agent fights the enemies that it notices, on the way and after it arrives. Without this flag, the agent
        /// walks past them.
        #[constant]
        const MOVE_ATTACKING: i64 = 4;
        /// For [method move_in_formation]: walkers keep their formation on the way, at the pace of the slowest. They
        /// close up to pass a narrow gap, and form again after it.
        #[constant]
        const MOVE_KEEP_SHAPE: i64 = 8;
        /// For [method move_in_formation]: agents face in the formation's direction on the way too. They step backwards
        /// or sideways without turning, at their [member ThrongGroupND.strafe_speed].
        #[constant]
        const MOVE_KEEP_FACING: i64 = 16;

        /// An agent's maximum health.
        #[constant]
        const STAT_HEALTH: i64 = 0;
        /// The damage of an agent's attacks.
        #[constant]
        const STAT_DAMAGE: i64 = 1;
        /// An agent's top speed.
        #[constant]
        const STAT_SPEED: i64 = 2;
        /// An agent's attack speed: how fast its wind-ups and cooldowns pass.
        #[constant]
        const STAT_ATTACK_RATE: i64 = 3;

        /// The clip plays once. The agent then goes back to choosing its clips automatically.
        #[constant]
        const CLIP_ONCE: i64 = 0;
        /// The clip loops until [method stop_clip].
        #[constant]
        const CLIP_LOOP: i64 = 1;
        /// The clip plays once, and holds its last frame until [method stop_clip].
        #[constant]
        const CLIP_HOLD: i64 = 2;

        /// The hit was critical.
        #[constant]
        const HIT_CRITICAL: u8 = 1;
        /// The hit killed an agent.
        #[constant]
        const HIT_FATAL: u8 = 2;

        /// The team has never seen the place.
        #[constant]
        const FOG_UNEXPLORED: i32 = 0;
        /// The team has seen the place before, but does not see it now.
        #[constant]
        const FOG_EXPLORED: i32 = 1;
        /// The team sees the place now.
        #[constant]
        const FOG_SEEN: i32 = 2;

        /// The agent is slowed.
        #[constant]
        const EFFECT_SLOW: i32 = 1;
        /// The agent is stunned.
        #[constant]
        const EFFECT_STUN: i32 = 2;
        /// The agent is burning.
        #[constant]
        const EFFECT_BURN: i32 = 4;

        /// Nothing has failed.
        #[constant]
        const FAILURE_NONE: i32 = 0;
        /// There is no route to the goal that the agent's body can take.
        #[constant]
        const FAILURE_NO_ROUTE: i32 = Failure::NoRoute as i32;
        /// The point that the agent was sent to is inside a wall.
        #[constant]
        const FAILURE_INSIDE_WALL: i32 = Failure::InsideWall as i32;
        /// The point that the agent was sent to is outside the level, or has no floor under it.
        #[constant]
        const FAILURE_OUTSIDE_LEVEL: i32 = Failure::OutsideLevel as i32;
        /// In 3D, climbers and flyers have been sent to more than 60,000 different points.
        #[constant]
        const FAILURE_TOO_MANY_GOALS: i32 = Failure::TooManyGoals as i32;
        /// Every site that the agent's state could use is fully claimed.
        #[constant]
        const FAILURE_NO_SITE_FREE: i32 = Failure::NoSiteFree as i32;
        /// The agent has no home, workplace or other site for its state.
        #[constant]
        const FAILURE_NO_SITE: i32 = Failure::NoSite as i32;
        /// The agent's site was removed, disabled or unloaded.
        #[constant]
        const FAILURE_SITE_GONE: i32 = Failure::SiteGone as i32;
        /// The goods that the agent needs are not in stock.
        #[constant]
        const FAILURE_EMPTY: i32 = Failure::Empty as i32;
        /// There is no room for the agent's goods, or for the outputs of its work.
        #[constant]
        const FAILURE_FULL: i32 = Failure::Full as i32;
        /// The work at the agent's site is finished, and does not repeat.
        #[constant]
        const FAILURE_FINISHED: i32 = Failure::Finished as i32;
        /// The agent was hurt, thrown, woken or teleported.
        #[constant]
        const FAILURE_DISTURBED: i32 = Failure::Disturbed as i32;
        /// The leader that the agent followed has died or was removed.
        #[constant]
        const FAILURE_LEADER_GONE: i32 = Failure::LeaderGone as i32;
        /// There is no site of the kind that the agent's state needs.
        #[constant]
        const FAILURE_NO_SITE_EXISTS: i32 = Failure::NoSiteExists as i32;
        /// Every site of the kind that the agent's state needs is disabled or unloaded.
        #[constant]
        const FAILURE_SITE_DISABLED: i32 = Failure::SiteDisabled as i32;
        /// No route leads from the agent to the site.
        #[constant]
        const FAILURE_SITE_UNREACHABLE: i32 = Failure::SiteUnreachable as i32;
        /// The site is beyond [member ThrongState.search_range].
        #[constant]
        const FAILURE_OUT_OF_RANGE: i32 = Failure::OutOfRange as i32;
        /// A zone, a door or a link on the way to the site does not admit the agent. See [member ThrongGroupND.access].
        #[constant]
        const FAILURE_NO_ACCESS: i32 = Failure::NoAccess as i32;
        /// The site's queue is full. See [member ThrongSiteND.queue_length].
        #[constant]
        const FAILURE_QUEUE_FULL: i32 = Failure::QueueFull as i32;
        /// The agent cannot do any of its jobs now. [method explain] gives the reason for each job.
        #[constant]
        const FAILURE_NO_JOB: i32 = Failure::NoJob as i32;
        /// There is nobody to meet, to rescue or to follow.
        #[constant]
        const FAILURE_NO_PARTNER: i32 = Failure::NoPartner as i32;

        /// No living agent has this id.
        #[constant]
        const STATUS_DEAD: i32 = -1;
        /// The agent has no order, and no target is in range.
        #[constant]
        const STATUS_IDLE: i32 = Status::Idle as i32;
        /// The agent is on its way to its goal.
        #[constant]
        const STATUS_MOVING: i32 = Status::Moving as i32;
        /// The agent is waiting for pathfinding. If it needs a route of its own, it stands still. If its part of a flow
        /// field is not built yet, it heads roughly for its goal.
        #[constant]
        const STATUS_WAITING_FOR_ROUTE: i32 = Status::WaitingForRoute as i32;
        /// There is no route to the goal that the agent's body can take. The agent stands still, or gets as near as it
        /// can.
        #[constant]
        const STATUS_NO_ROUTE: i32 = Status::NoRoute as i32;
        /// Other agents stand in the agent's way.
        #[constant]
        const STATUS_BLOCKED: i32 = Status::Blocked as i32;
        /// The agent has made no headway, although no other agent blocks it. It is working itself free.
        #[constant]
        const STATUS_STUCK: i32 = Status::Stuck as i32;
        /// The agent has reached its target, or the point that it was sent to.
        #[constant]
        const STATUS_ARRIVED: i32 = Status::Arrived as i32;
        /// The agent is held in place by [method set_moving].
        #[constant]
        const STATUS_HELD: i32 = Status::Held as i32;
        /// The agent is in the air and cannot fly.
        #[constant]
        const STATUS_FALLING: i32 = Status::Falling as i32;
        /// The agent is asleep, or is inside a site.
        #[constant]
        const STATUS_ASLEEP: i32 = Status::Asleep as i32;
        /// The agent is on a [ThrongLinkND] or a [ThrongPlatformND], is in a pile, or is carried by another agent.
        #[constant]
        const STATUS_ON_LINK: i32 = Status::OnLink as i32;
        /// The agent's state has failed, and will be tried again. [method get_failures] says why.
        #[constant]
        const STATUS_WAITING_FOR_SITE: i32 = Status::WaitingForSite as i32;
        /// The agent is working, eating, taking goods or delivering goods at a site.
        #[constant]
        const STATUS_BUSY: i32 = Status::Busy as i32;
        /// The agent is closing in on an enemy, or attacking one. [method get_enemies] says which enemy.
        #[constant]
        const STATUS_FIGHTING: i32 = Status::Fighting as i32;
        /// The agent is stunned, and can neither walk nor attack.
        #[constant]
        const STATUS_STUNNED: i32 = Status::Stunned as i32;
        /// A node has taken the agent's place. See [method swap_to_scene].
        #[constant]
        const STATUS_SWAPPED: i32 = Status::Swapped as i32;
        /// The agent is waiting in a site's queue, waiting for someone to meet, or waiting for rescue.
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
            NotificationND::PREDELETE => self.driver.prepare_to_be_freed(),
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
