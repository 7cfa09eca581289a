//! Sending agents somewhere, and asking about routes.

use throng::{Command, Destination, Formation, Trip};

use crate::driver::MoveOptions;
use crate::nodes::prelude::*;
#[twins]
use crate::nodes::{extent::ExtentND, fixtures::ThrongObstacleND};

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Sends agents to a point, round which they gather and stay until [method release]. Each comes once in
    /// [signal agents_arrived] or [signal agents_failed].
    ///
    /// [param radius] is the size of the goal: an agent has arrived when it touches that edge. [param flags] combines
    /// the [code]MOVE[/code] constants. While routes are waited for, a higher [param priority] (from
    /// -128 to 127) goes first. An order for more than 8,192 agents reaches them over the next ticks.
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

    /// Like [method move_to] with [constant MOVE_ATTACKING] and [constant MOVE_NEARBY]: they fight whom they meet, and then go on.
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

    /// Like [method move_to], with a point for each id.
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

    /// Like [method move_to], to the edge of [param node] where it is now. Its radius is half the scaled width of its
    /// shape or sprite, or its first child's. To follow something that moves, use [method chase].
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

    /// Like [method move_to], but each agent gets a place in rows round [param center]. With 0 [param columns] they
    /// make a square, and with 0 [param spacing] they stand three radii apart. Places in or behind walls are left out,
    /// and the rows go on farther instead.
    ///
    /// The rows face along [param facing]. With zero they face the way that the group comes. They keep the way that it
    /// faces now if it moves less than two places, or with [constant MOVE_KEEP_FACING].
    ///
    /// [constant MOVE_KEEP_SHAPE] keeps the ranks on the way. The spacing is then at least 2.1 radii.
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

    /// Like [method move_to], to each of [param points] in turn and then to the first again, for ever. Each point that
    /// is reached comes in [signal waypoints_reached].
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

    /// The route that a walker of [param radius] would take, with both ends; empty if there is none. With
    /// [param shortest] it searches every cell, which is many times slower. [param access] is as [member ThrongGroupND.access].
    ///
    /// It blocks, and changes nothing in the simulation. The first call for a size that no group has surveys the whole
    /// level. {It ignores height; [method ThrongGroup3D.find_route] does not.|}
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

    /// Whether [method find_route] would find a route. It needs no search.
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

    /// Whether there would be no route with [param obstacle] where it is now. That can be a node which is not in the
    /// tree, or is not enabled. Nothing is placed. It blocks.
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

    /// The number of the sector that a walker of [param radius] is in at [param position], or -1 where it does not fit.
    /// Routes between the same two sectors are shared. Edits may renumber them.
    #[func]
    fn get_sector(&mut self, position: VectorN, #[opt(default = 0.0)] radius: f64) -> i64 {
        let sector = self.driver.sim().sector_at(self.space().point(position), self.space().metres(radius), 0.0);
        self.driver.answer("get_sector", sector).map_or(-1, i64::from)
    }

    /// The rest of the route that [param id] follows, from where it is. Empty if it follows none, or a flow field.
    #[func]
    fn get_route(&mut self, id: i64) -> PackedVectorNArray {
        self.space().vectors(&self.driver.whole_sim().route_of(to_id(id)))
    }

    /// Why each agent cannot reach its point or do what its state asks, as one of the [code]FAILURE[/code] constants.
    #[func]
    fn get_failures(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_failures(ids)
    }

    /// Works out now all that the present groups' routes need. Otherwise the first routes through each part of a level
    /// pay for that from [member route_budget]. It blocks. {|Baking and [method ThrongLevel2D.set_grid] do this too.}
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
