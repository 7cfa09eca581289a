//! A group's properties as the simulation takes them.

use throng::{GroupSettings, Movement};

use crate::nodes::prelude::*;

#[twins]
impl ThrongGroupND {
    pub(super) fn settings(&self) -> Result<GroupSettings, String> {
        let (space, kinds) = (self.space(), [Movement::Walk, Movement::Climb, Movement::Fly]);
        let settings = GroupSettings {
            movement: to_choice("movement", self.movement, "MOVEMENT", &kinds)?,
            radius: space.metres(self.radius),
            height: space.tall(self.height),
            mass: self.mass as f32,
            max_health: self.max_health as f32,
            speed: space.metres(self.speed),
            strafe_speed: space.metres(self.strafe_speed),
            pushed_speed: space.metres(self.pushed_speed),
            climb_speed: space.metres(self.climb_speed),
            fall_speed: space.metres(self.fall_speed),
            acceleration: space.metres(self.acceleration),
            turn_rate: self.turn_rate as f32,
            neighbor_radius: space.metres(self.neighbor_radius),
            separation: self.separation as f32,
            alignment: self.alignment as f32,
            cohesion: self.cohesion as f32,
            chases: self.chases,
            target_range: space.metres(self.target_range),
            target_interval: self.target_interval as f32,
            direct_range: space.metres(self.direct_range),
            face_range: space.metres(self.face_range),
            attack_range: space.metres(self.attack_range),
            aim_spread: space.metres(self.aim_spread),
            imperfection: self.imperfection as f32,
            team: to_team(self.team)?,
            attack: self.attack()?,
            growth: self.growth()?,
            pickup: self.pickup,
            drops: None,
        };

        space.told(settings.validate().map(|()| settings))
    }
}
