//! One physics body that follows an agent.
//!
//! It is a rigid body that is steered by its velocity. A kinematic one could not be resisted, and a crowd of those
//! squeezes a player through a wall.

#[twins]
use godot::classes::PhysicsServerND;
use godot::classes::{physics_server_2d as server_2d, physics_server_3d as server_3d};
use throng::glam::Vec3;
use throng::{Agent, GroupSettings};

use crate::driver::Mover;
use crate::prelude::*;

/// Its share of the agent's size, which keeps it clear of floors and of its neighbours.
const SIZE: f32 = 0.9;
/// The share of the way to its agent that it makes up in a physics step.
const CATCH_UP: f32 = 0.5;
/// The most metres a second that it adds to its agent's speed for that.
const HASTE: f32 = 3.0;
/// It is put straight back once it is this many metres, and a body's width, from its agent.
const ASTRAY: f32 = 1.0;

/// It aims no deeper than this many metres into a player or a prop, wherever the crowd has pushed its agent.
const PRESS: f32 = 0.08;
/// Within this many metres of a rigid prop it is no heavier than that. A solver lets a light body that is caught
/// between heavy ones and a wall sink into the wall.
const GENTLE: f32 = 4.0;

/// What all the bodies of a pool share in one physics step.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub movers: &'a [Mover],
    pub seconds: f32,
    pub owner: InstanceId,
    pub space: Rid,
    pub layer: u32,
    pub mask: u32,
}

impl Step<'_> {
    /// Where the middle of the body of `agent` should be, and its mass.
    fn aim(&self, agent: &Agent, group: &GroupSettings) -> (Vec3, f32) {
        let (mut goal, mut mass) = (agent.position + agent.up * 0.5 * group.height, group.mass);
        for mover in self.movers {
            let (offset, clear) = (goal - mover.center, mover.radius + SIZE * group.radius - PRESS);
            let beside = offset.with_y(0.0);
            if offset.y.abs() < mover.radius + 0.5 * group.height && beside.length() < clear + GENTLE {
                goal += beside.normalize_or(Vec3::X) * (clear - beside.length()).max(0.0);
                mass = mass.min(mover.mass.unwrap_or(mass));
            }
        }
        (goal, mass)
    }
}

/// A body of either dimension.
pub trait Body {
    fn rid(&self) -> Rid;
    /// Takes it out of the physics space until it next follows.
    fn withdraw(&mut self);
    /// Steers it after `agent`.
    fn follow(&mut self, agent: &Agent, group: &GroupSettings, space: Space, step: Step);
}

#[twins]
pub struct AgentBodyND {
    body: Rid,
    shape: Rid,
    /// The radius, height and mass that it has been given.
    build: [f32; 3],
    /// Whether it is in the physics space.
    is_placed: bool,
}

#[twins]
impl AgentBodyND {
    pub fn create() -> Box<dyn Body> {
        let mut server = PhysicsServerND::singleton();
        let body = server.body_create();
        in_3d! { let shape = server.capsule_shape_create(); }
        in_2d! { let shape = server.circle_shape_create(); }
        server.body_set_mode(body, server_nd::BodyMode::RIGID_LINEAR);
        server.body_set_state(body, server_nd::BodyState::CAN_SLEEP, &false.to_variant());
        for parameter in [server_nd::BodyParameter::GRAVITY_SCALE, server_nd::BodyParameter::FRICTION] {
            server.body_set_param(body, parameter, &0.0.to_variant());
        }
        Box::new(Self { body, shape, build: [0.0; 3], is_placed: false })
    }

    fn fit(&mut self, build: [f32; 3]) {
        let before = std::mem::replace(&mut self.build, build);
        if before == build {
            return;
        }
        let mut server = PhysicsServerND::singleton();
        in_3d! { let data = vdict! { "radius" => build[0], "height" => build[1].max(2.0 * build[0] + 0.001) }; }
        in_2d! { let data = build[0]; }
        server.shape_set_data(self.shape, &data.to_variant());
        server.body_set_param(self.body, server_nd::BodyParameter::MASS, &build[2].to_variant());
        if before == [0.0; 3] {
            server.body_add_shape(self.body, self.shape);
        }
    }
}

#[twins]
impl Body for AgentBodyND {
    fn rid(&self) -> Rid {
        self.body
    }

    fn withdraw(&mut self) {
        if std::mem::take(&mut self.is_placed) {
            PhysicsServerND::singleton().body_set_space(self.body, Rid::Invalid);
        }
    }

    fn follow(&mut self, agent: &Agent, group: &GroupSettings, space: Space, step: Step) {
        let mut server = PhysicsServerND::singleton();
        let body = self.body;
        let space = SpaceND::of(space);
        let (goal, mass) = step.aim(agent, group);
        self.fit([SIZE * space.unit * group.radius, SIZE * space.unit * group.height, mass]);
        let goal = space.vector(goal);
        let placed = self.is_placed.then(|| server.body_get_state(body, server_nd::BodyState::TRANSFORM));
        let way = placed.map(|placed| goal - placed.to::<TransformND>().origin);
        let way = way.filter(|way| way.length() <= (ASTRAY + 2.0 * group.radius) * space.unit).unwrap_or_else(|| {
            server.body_set_state(
                body,
                server_nd::BodyState::TRANSFORM,
                &TransformND::IDENTITY.translated(goal).to_variant(),
            );
            VectorN::ZERO
        });
        if !std::mem::replace(&mut self.is_placed, true) {
            server.body_attach_object_instance_id(body, step.owner.to_i64() as u64);
            server.body_set_collision_layer(body, step.layer);
            server.body_set_collision_mask(body, step.mask);
            server.body_set_space(body, step.space);
        }
        let most = (agent.velocity.length() + HASTE) * space.unit;
        let velocity = (way * (CATCH_UP / step.seconds)).limit_length(Some(most));
        server.body_set_state(body, server_nd::BodyState::LINEAR_VELOCITY, &velocity.to_variant());
    }
}

#[twins]
impl Drop for AgentBodyND {
    fn drop(&mut self) {
        [self.body, self.shape].into_iter().for_each(|rid| PhysicsServerND::singleton().free_rid(rid));
    }
}
