//! Terms about health, targets and enemies.

use serde::{Deserialize, Serialize};

use super::{Condition, Inputs, Parser, Span, Subject, Test, Watch};

/// The seconds for which an agent counts as attacked after a hit.
const ATTACKED_FOR: f32 = 3.0;

/// `health < 30`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Health(Span);

impl Health {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        Ok(Test::Health(Self(parser.span()?)))
    }
}

impl Condition for Health {
    const READS: Inputs = Inputs::HARM.union(Inputs::HEALING);

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        self.0.holds(subject.context.store.slots.healths[subject.slot as usize].into())
    }
}

/// `target within 10`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct TargetWithin(f32);

impl TargetWithin {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        parser.expect("within")?;
        Ok(Test::TargetWithin(Self(parser.number(1e6)? as f32)))
    }
}

impl Condition for TargetWithin {
    const READS: Inputs = Inputs::TARGETS;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.context.has_target_within(subject.slot, self.0)
    }

    fn range(&self) -> f32 {
        self.0
    }
}

/// `enemy within 10`, which is a hostile target or agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct EnemyWithin(f32);

impl EnemyWithin {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        parser.expect("within")?;
        Ok(Test::EnemyWithin(Self(parser.number(1000.0)? as f32)))
    }
}

impl Condition for EnemyWithin {
    const READS: Inputs = Inputs::TARGETS.union(Inputs::ENEMIES);

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.context.nearest_enemy(subject.slot, self.0).is_some()
    }

    fn range(&self) -> f32 {
        self.0
    }
}

/// `fighting`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Fighting;

impl Fighting {
    pub(super) fn parse(_: &mut Parser) -> Result<Test, String> {
        Ok(Test::Fighting(Self))
    }
}

impl Condition for Fighting {
    const READS: Inputs = Inputs::FIGHTING;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.context.store.body(subject.slot).is_engaged()
    }
}

/// `attacked`: it has been hit in the last few seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Attacked;

impl Attacked {
    pub(super) fn parse(_: &mut Parser) -> Result<Test, String> {
        Ok(Test::Attacked(Self))
    }
}

impl Condition for Attacked {
    const READS: Inputs = Inputs::HARM;

    fn holds(&self, &Subject { context, slot, .. }: &Subject, watch: &mut Watch) -> bool {
        let Some(hit) = context.combat.after_last_hit(slot) else { return false };
        let end = hit + context.settings.ticks(ATTACKED_FOR);
        if end > context.tick {
            watch.at_tick(end);
        }
        end > context.tick
    }
}

/// `sees enemy`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct SeesEnemy;

impl SeesEnemy {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        parser.expect("enemy")?;
        Ok(Test::SeesEnemy(Self))
    }
}

impl Condition for SeesEnemy {
    const READS: Inputs = Inputs::ENEMIES.union(Inputs::SIGHT);

    fn holds(&self, &Subject { context, slot, .. }: &Subject, watch: &mut Watch) -> bool {
        let sees = context.combat.sees_enemy(context.level, context.groups, context.goals, context.store, slot);
        // An enemy that is near notifies it, and one that has gone does not.
        if sees {
            watch.at_tick(context.tick + context.combat.scan_period(context.settings));
        }
        sees
    }
}

/// `heard`: it has heard a noise or an alarm in the last few seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Heard;

impl Heard {
    pub(super) fn parse(_: &mut Parser) -> Result<Test, String> {
        Ok(Test::Heard(Self))
    }
}

impl Condition for Heard {
    const READS: Inputs = Inputs::NOISE;

    fn holds(&self, &Subject { context, slot, .. }: &Subject, watch: &mut Watch) -> bool {
        let end = context.combat.hears_until(slot);
        if end > context.tick {
            watch.at_tick(end);
        }
        end > context.tick
    }
}
