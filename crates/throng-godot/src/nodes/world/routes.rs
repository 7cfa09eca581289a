//! Sending agents somewhere, and asking about routes.

use throng::{Command, Destination, Formation, Trip};

use crate::driver::MoveOptions;
use crate::nodes::prelude::*;
#[twins]
use crate::nodes::{extent::ExtentND, fixtures::ThrongObstacleND};

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Orders agents to a point. They gather round it, and stay until [method release]. Each agent is reported once, by
    /// [signal agents_arrived] or [signal agents_failed].
    ///
    /// [param radius] is the size of the goal: an agent has arrived when it touches the goal's edge. [param flags]
    /// combines the [code]MOVE[/code] constants. When agents have to wait for pathfinding, a higher [param priority]
    /// goes first. Priorities run from -128 to 127.
    ///
    /// An order for more than 8,192 agents takes effect over the next ticks.
    #[func]
    fn move_to(
        &mut self,
        ids: PackedInt64Array,
        position: VectorN,
        #[opt(default = 0.0)] radius: f64,
        #[opt(default = 0)] flags: i64,
        #[opt(default = 0)] priority: i64,
    ) {
        self.driver.order_move(
            "move_to",
            &ids,
            Ok(Destination::Point(self.space().point(position))),
            MoveOptions { radius, flags, priority },
        );
    }

    /// Orders agents to a point, and has them fight the enemies that they meet on the way. This is [method move_to]
    /// with [constant MOVE_ATTACKING] and [constant MOVE_NEARBY].
    #[func]
    fn attack_move(&mut self, ids: PackedInt64Array, position: VectorN, #[opt(default = 0.0)] radius: f64) {
        let flags = Self::MOVE_ATTACKING | Self::MOVE_NEARBY;
        self.driver.order_move(
            "attack_move",
            &ids,
            Ok(Destination::Point(self.space().point(position))),
            MoveOptions { radius, flags, priority: 0 },
        );
    }

    /// Like [method move_to], but sends each agent to its own entry in [param positions].
    #[func]
    fn move_each_to(
        &mut self,
        ids: PackedInt64Array,
        positions: PackedVectorNArray,
        #[opt(default = 0.0)] radius: f64,
        #[opt(default = 0)] flags: i64,
        #[opt(default = 0)] priority: i64,
    ) {
        self.driver.order_move(
            "move_each_to",
            &ids,
            Ok(Destination::Each(self.space().points(&positions))),
            MoveOptions { radius, flags, priority },
        );
    }

    /// Like [method move_to], but sends agents to the edge of [param node], at its present position. The goal's radius
    /// is half the scaled width of the node's shape or sprite, or of its first child's. To follow something that moves,
    /// use [method chase].
    #[func]
    fn move_to_node(
        &mut self,
        ids: PackedInt64Array,
        node: Option<Gd<NodeND>>,
        #[opt(default = 0)] flags: i64,
        #[opt(default = 0)] priority: i64,
    ) {
        if self.driver.refuses_thread("move_to_node") {
            return;
        }
        let node = node.filter(Gd::is_instance_valid);
        let radius = node.clone().and_then(|node| ExtentND::radius(&ExtentND::find(&node.upcast())?)).unwrap_or(0.0);
        let point = node.map(|node| Destination::Point(self.space().position_of(&node)));
        let point = point.ok_or_else(|| "the node is null; give one that has not been freed".to_owned());
        self.driver.order_move("move_to_node", &ids, point, MoveOptions { radius: radius.into(), flags, priority });
    }

    /// Like [method move_to], but arranges the agents in rows round [param center]. With 0 [param columns], the rows
    /// make a square. With 0 [param spacing], agents stand three body radii apart. Places in or behind walls are
    /// skipped, and the rows extend farther instead.
    ///
    /// The rows face along [param facing]. If that is zero, they face the direction of travel. They keep their present
    /// direction instead if the formation moves less than two places, or with [constant MOVE_KEEP_FACING].
    ///
    /// With [constant MOVE_KEEP_SHAPE], agents keep the formation on the way too. The spacing is then at least 2.1 body
    /// radii.
    #[func]
    #[allow(clippy::too_many_arguments, reason = "a released method grows by optional arguments")]
    fn move_in_formation(
        &mut self,
        ids: PackedInt64Array,
        center: VectorN,
        #[opt(default = 0)] columns: i64,
        #[opt(default = 0.0)] spacing: f64,
        #[opt(default = 0)] flags: i64,
        #[opt(default = 0)] priority: i64,
        #[opt(default = VectorN::ZERO)] facing: VectorN,
    ) {
        let rows = to_count("columns", columns).map(|columns| {
            let mut formation = Formation::at(self.space().point(center));
            formation.columns = columns;
            formation.spacing = self.space().metres(spacing);
            formation.facing = self.space().point(facing);
            formation.keeps_shape = flags & Self::MOVE_KEEP_SHAPE != 0;
            formation.keeps_facing = flags & Self::MOVE_KEEP_FACING != 0;
            Destination::Ranks(formation)
        });
        self.driver.order_move("move_in_formation", &ids, rows, MoveOptions { radius: 0.0, flags, priority });
    }

    /// Like [method move_to], but sends agents to each of [param points] in turn, in an endless loop.
    /// [signal waypoints_reached] reports each point that is reached.
    #[func]
    fn patrol(
        &mut self,
        ids: PackedInt64Array,
        points: PackedVectorNArray,
        #[opt(default = 0.0)] radius: f64,
        #[opt(default = 0)] flags: i64,
        #[opt(default = 0)] priority: i64,
    ) {
        self.driver.order_move(
            "patrol",
            &ids,
            Ok(Destination::Patrol(self.space().points(&points))),
            MoveOptions { radius, flags, priority },
        );
    }

    /// Pathfinding for scripts: returns the route that a walker of [param radius] would take, including both ends. The
    /// array is empty if there is no route. With [param shortest], every cell is searched, which is many times slower.
    /// [param access] is a mask like [member ThrongGroupND.access].
    ///
    /// The call blocks, and changes nothing in the simulation. The first call for a body size that no group has builds
    /// a navigation graph of the whole level.
    /// {The walker's height is ignored. To allow for it, use [method ThrongGroup3D.find_route].|}
    #[func]
    fn find_route(
        &mut self,
        from: VectorN,
        to: VectorN,
        #[opt(default = 0.0)] radius: f64,
        #[opt(default = false)] shortest: bool,
        #[opt(default = 0)] access: u32,
    ) -> PackedVectorNArray {
        self.space().vectors(&self.driver.find_route(&self.trip(from, to, radius), access, shortest))
    }

    /// Whether [method find_route] would find a route. This is quicker, because it needs no search.
    #[func]
    fn is_reachable(
        &mut self,
        from: VectorN,
        to: VectorN,
        #[opt(default = 0.0)] radius: f64,
        #[opt(default = 0)] access: u32,
    ) -> bool {
        self.driver.answer("is_reachable", self.driver.sim().is_reachable_with(&self.trip(from, to, radius), access))
    }

    /// Whether placing [param obstacle] at its present position would leave no route from [param from] to [param to]
    /// for a walker of [param radius]. Use it to stop a player from sealing a maze. The obstacle may be disabled, or
    /// outside the scene tree. The call blocks, and does not change the level.
    #[func]
    fn would_cut_off(
        &mut self,
        obstacle: Option<Gd<ThrongObstacleND>>,
        from: VectorN,
        to: VectorN,
        #[opt(default = 0.0)] radius: f64,
    ) -> bool {
        if self.driver.refuses_thread("would_cut_off") {
            return false;
        }
        let obstacle = obstacle.filter(Gd::is_instance_valid).ok_or("the obstacle is null; give a ThrongObstacleND");
        let cut = obstacle.map_err(str::to_owned).and_then(|mut obstacle| {
            obstacle.bind_mut().scale_to(self.space());
            let fixture = obstacle.bind().fixture()?;
            self.driver.would_cut_off(&self.trip(from, to, radius), obstacle.instance_id(), fixture)
        });
        self.driver.report("would_cut_off", cut).unwrap_or_default()
    }

    /// The number of the pathfinding sector that holds [param position], for a walker of [param radius]. Returns -1 if
    /// such a walker does not fit there. A sector is a small connected patch of floor, and routes between the same two
    /// sectors are shared. Edits to the level may renumber sectors.
    #[func]
    fn get_sector(&mut self, position: VectorN, #[opt(default = 0.0)] radius: f64) -> i64 {
        let sector = self.driver.sim().sector_at(self.space().point(position), self.space().metres(radius), 0.0);
        self.driver.answer("get_sector", sector).map_or(-1, i64::from)
    }

    /// The remaining points of an agent's route, from its present position. The array is empty if the agent has no
    /// route, or follows a flow field.
    #[func]
    fn get_route(&mut self, id: i64) -> PackedVectorNArray {
        self.space().vectors(&self.driver.whole_sim().route_of(to_id(id)))
    }

    /// Why each agent cannot reach its goal or carry out its state, as one of the [code]FAILURE[/code] constants.
    #[func]
    fn get_failures(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_failures(ids)
    }

    /// Precomputes all the pathfinding data that the present groups need, and blocks until that is done. Without this
    /// call, the first routes through each part of the level pay for that work from [member route_budget].
    /// {|Baking and [method ThrongLevel2D.set_grid] do this automatically.}
    #[func]
    fn prepare_routes(&mut self) {
        self.driver.start_threads();
        self.driver.send("prepare_routes", Command::PrepareRoutes);
    }
}

#[twins]
impl ThrongWorldND {
    fn trip(&self, from: VectorN, to: VectorN, radius: f64) -> Trip {
        let space = self.space();
        Trip { radius: space.metres(radius), ..Trip::new(space.point(from), space.point(to)) }
    }
}
