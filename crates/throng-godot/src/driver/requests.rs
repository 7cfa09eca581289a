//! On a host, the requests of its clients: describing them to scripts, and granting or refusing them.

use throng::net::{PeerId, Request};

use super::Driver;
use super::registry::node_of;
use crate::prelude::*;

impl Driver {
    /// The next request, and how a script is told of it.
    pub fn next_request(&mut self) -> Option<(PeerId, Request, VarDictionary)> {
        let (peer, request) = self.authority.host_mut()?.take_request(&self.sim)?;
        let described = self.describe_request(&request);
        Some((peer, request, described))
    }

    /// Returns whether it was carried out.
    pub fn answer_request(&mut self, peer: PeerId, request: Request, is_granted: bool) -> bool {
        let action = request.action();
        let command = self.authority.host_mut().filter(|_| is_granted).map(|host| host.grant(peer, request));
        let is_done = command.is_some_and(|command| self.apply(command).is_ok());
        if !is_done && let Some(host) = self.authority.host_mut() {
            host.refuse(peer, action);
        }
        is_done
    }

    /// `request` as a script would have made it.
    fn describe_request(&self, request: &Request) -> VarDictionary {
        let space = self.space;
        let mut described = vdict! { "action" => request.action() };
        if let Some(ids) = request.ids() {
            described.set("ids", &from_ids(ids));
        }
        if let Some(source) = request.source() {
            described.set("source", source);
        }
        if let Some(blast) = request.blast() {
            described.set("center", &space.vector(blast.center));
            described.set("radius", blast.radius * space.unit);
        }
        let own = match request {
            Request::Damage { amount, .. } | Request::DamageBlast { amount, .. } => vdict! { "amount" => *amount },
            Request::Hit { amount, weapon, delay, .. } => {
                vdict! { "amount" => *amount, "weapon" => weapon.as_str(), "delay" => *delay }
            }
            Request::Explode { amount, speed, .. } => vdict! { "amount" => *amount, "speed" => speed * space.unit },
            Request::DamageEach { amounts, damage_type, .. } => vdict! {
                "amount" => amounts.iter().copied().fold(0.0, f32::max),
                "amounts" => &PackedFloat32Array::from(&amounts[..]),
                "type" => damage_type.as_str(),
            },
            Request::TypedBlast { amount, damage_type, .. } => {
                vdict! { "amount" => *amount, "type" => damage_type.as_str() }
            }
            Request::TypedHit { amount, weapon, delay, damage_type, .. } => vdict! {
                "amount" => *amount,
                "weapon" => weapon.as_str(),
                "delay" => *delay,
                "type" => damage_type.as_str(),
            },
            Request::FilteredExplosion { explosion, targets, .. } => vdict! {
                "amount" => explosion.amount,
                "speed" => explosion.speed * space.unit,
                "type" => explosion.damage_type.as_str(),
                "targets" => *targets,
            },
            Request::ImpulseBlast { speed, lift, .. } => {
                vdict! { "speed" => speed * space.unit, "lift" => lift * space.unit }
            }
            Request::Impulse { velocity, .. } => vdict! { "velocity" => &space.vector(*velocity) },
            Request::Afflict { effects, .. } => vdict! {
                "slow" => effects.slow,
                "slow_time" => effects.slow_time,
                "stun_time" => effects.stun_time,
                "burn" => effects.burn,
                "burn_time" => effects.burn_time,
                "type" => effects.burn_type.as_str(),
            },
            Request::Fire(kind, launch) => vdict! {
                "projectiles" => &live::<Node>(node_of(&self.registry.projectiles, *kind)).to_variant(),
                "origins" => &space.vectors(launch.rays.iter().map(|ray| ray.0)),
                "directions" => &space.unscaled().vectors(launch.rays.iter().map(|ray| ray.1)),
                "team" => launch.team,
            },
            Request::Door { door, open } => {
                let node = self.registry.level.and_then(|level| self.classes.door_node(level, *door));
                vdict! { "door" => &node.to_variant(), "open" => *open }
            }
            _ => VarDictionary::new(),
        };
        described.extend_dictionary(&own, true);
        described
    }
}
