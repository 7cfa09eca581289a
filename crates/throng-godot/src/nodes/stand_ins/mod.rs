//! `ThrongStandInsND`.

mod figure;

#[twins]
use figure::FigureND;
use godot::classes::Engine;
use throng::AgentId;

use crate::nodes::prelude::*;

const MAX_COUNT: f64 = 256.0;

#[twins]
member_class_nd! {
    /// Draws the agents nearest to this node as instances of a full scene, for IK, cloth or lights up close. The
    /// instances come from a pool. Put this node under the camera or the player, and set its [member group] and
    /// [member scene].
    ///
    /// An instance is only visual: the simulation still moves its agent. To have a scene move an agent, use
    /// [method ThrongWorldND.swap_to_scene] instead.
    ///
    /// An instance is placed like the group's {model|picture}. Its first [AnimationPlayer]{| or [AnimatedSprite2D]}
    /// plays the agent's clip, if it has an animation of that name.
    /// {Its meshes are shown or hidden like the agent's parts of the same name.|The instance takes the agent's tint.}
    /// When an agent dies, the group draws its death.
    pub struct ThrongStandInsND {
        /// The group whose nearest agents are drawn as instances of [member scene].
        #[export]
        #[var(get, set)]
        group: PhantomVar<Option<Gd<ThrongGroupND>>>,
        group_node: Option<InstanceId>,
        lent: Vec<(AgentId, FigureND)>,
        spare: Vec<FigureND>,
        /// The world that those agents are in.
        lent_in: Option<InstanceId>,
    }
    properties {
        /// The scene that is drawn in place of each nearby agent. Its root must be a [NodeND].
        #[export]
        scene, set_scene: Option<Gd<PackedScene>> = None;
        /// The most agents that are drawn as instances at once, up to 256.
        #[export(range = (0.0, 256.0))]
        max_count, set_max_count: i64 = 8;
        /// The distance from this node within which agents get an instance, in {metres|pixels}. An agent keeps its
        /// instance up to a quarter farther away, or until another agent is nearer by the same margin.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        max_distance, set_max_distance: f64 = 12.0, in metres;
    }
    impl {
        /// The instance [param node] is now drawn for the agent [param id]. Instances are reused, so it may have shown
        /// another agent before.
        #[signal]
        fn assigned(node: Gd<NodeND>, id: i64);
        /// The instance [param node] is no longer drawn for the agent [param id]. It is back in the pool, where it is
        /// hidden and not processed.
        #[signal]
        fn released(node: Gd<NodeND>, id: i64);

        /// The ids of the agents that are drawn as instances now.
        #[func]
        fn get_agents(&self) -> PackedInt64Array {
            packed(self.lent.iter().map(|(id, _)| id.0 as i64))
        }

        /// The instance that is drawn for an agent, or null.
        #[func]
        fn get_stand_in(&self, id: i64) -> Option<Gd<NodeND>> {
            self.lent.iter().find(|(own, _)| *own == to_id(id)).and_then(|(_, figure)| figure.node())
        }

        #[func]
        pub(crate) fn get_group(&self) -> Option<Gd<ThrongGroupND>> {
            live(self.group_node)
        }

        #[func]
        fn set_group(&mut self, group: Option<Gd<ThrongGroupND>>) {
            self.group_node = group.as_ref().map(Gd::instance_id);
        }
    }
}

#[twins]
impl ThrongStandInsND {
    fn check(&mut self, name: &str) -> bool {
        let space = self.space();
        let distance = f64::from(space.metres(self.max_distance));
        let valid =
            check_ranges(&[("max_count", self.max_count as f64, 0.0, MAX_COUNT), ("max_distance", distance, 0.0, 1e4)]);
        if name == "scene" {
            self.keep_only(&[]);
            self.spare.drain(..).filter_map(|figure| figure.node()).for_each(|mut node| node.queue_free());
        }
        report(&self.base(), name, space.explained(valid)).is_some()
    }

    fn join(&mut self) {
        self.find_world();
    }

    /// Takes back the instances of all agents but `kept`.
    fn keep_only(&mut self, kept: &[AgentId]) {
        let ends = |(id, figure): &mut (AgentId, FigureND)| !kept.contains(id) || figure.node().is_none();
        for (id, figure) in Vec::from_iter(self.lent.extract_if(.., ends)) {
            if let Some(world) = live::<ThrongWorldND>(self.lent_in) {
                ThrongWorldND::handle(world).dyn_bind_mut().set_replaced(id, false);
            }
            let Some(mut node) = figure.node() else { continue };
            self.spare.push(figure);
            let mut this = self.base_mut();
            FigureND::set_active(&mut node, false);
            this.emit_signal("released", vslice![node, id.0 as i64]);
        }
    }

    /// A spare instance, or else a new one.
    fn take_figure(&mut self, parts: &[String]) -> Option<FigureND> {
        self.spare.retain(|figure| figure.node().is_some());
        if let Some(figure) = self.spare.pop() {
            return Some(figure);
        }
        let scene = self.scene.clone()?;
        let mut this = self.base_mut();
        let root = scene.can_instantiate().then(|| scene.instantiate()).flatten();
        let Some(mut node) = root.and_then(|root| root.try_cast::<NodeND>().map_err(Gd::free).ok()) else {
            show_error(&this, "scene", &"its root must be a NodeND");
            drop(this);
            self.scene = None;
            return None;
        };
        node.set_as_top_level(true);
        this.add_child(&node);
        node.is_instance_valid().then(|| FigureND::new(&node, parts))
    }

    fn choose(&self, world: &WorldHandle) -> Vec<AgentId> {
        let driver = world.dyn_bind();
        let is_shown = self.scene.is_some() && self.base().is_visible_in_tree();
        let Some(group) = self.group_node.and_then(|node| driver.group_id(node)).filter(|_| is_shown) else {
            return Vec::new();
        };
        let space = self.space();
        let have = Vec::from_iter(self.lent.iter().map(|(id, _)| *id));
        driver.choose_stand_ins(
            group,
            space.position_of(&self.base()),
            space.metres(self.max_distance),
            self.max_count as usize,
            &have,
        )
    }

    /// Scripts run at each signal and each new instance, so the world is not borrowed across one.
    fn follow_agents(&mut self) {
        let world = self.find_world();
        if self.lent_in != world.as_ref().map(|world| world.instance_id()) {
            self.keep_only(&[]);
        }
        let Some(mut world) = world else { return };
        self.lent_in = Some(world.instance_id());
        world.dyn_bind_mut().refresh_drawing();
        let chosen = self.choose(&world);
        self.keep_only(&chosen);
        let seconds = self.base().get_process_delta_time() as f32;
        for id in chosen {
            let known = self.lent.iter().find(|(own, _)| *own == id).map(|(_, figure)| figure.clone());
            let is_new = known.is_none();
            let parts = || self.get_group().map(|group| group.bind().part_names()).unwrap_or_default();
            let parts = if is_new { parts() } else { Vec::new() };
            let Some(figure) = known.or_else(|| self.take_figure(&parts)) else { continue };
            if is_new {
                self.lent.push((id, figure.clone()));
            }
            let likeness = world.is_instance_valid().then(|| world.dyn_bind_mut().likeness(id)).flatten();
            let (Some(likeness), Some(mut node)) = (likeness, figure.node()) else { continue };
            world.dyn_bind_mut().set_replaced(id, true);
            let space = self.space();
            let mut this = self.base_mut();
            figure.show(&likeness, space, (!is_new).then_some(seconds));
            if is_new {
                FigureND::set_active(&mut node, true);
                this.emit_signal("assigned", vslice![node, id.0 as i64]);
            }
        }
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongStandInsND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
                self.base_mut().set_process_internal(!Engine::singleton().is_editor_hint());
            }
            NotificationND::INTERNAL_PROCESS => self.follow_agents(),
            NotificationND::EXIT_TREE => self.keep_only(&[]),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
