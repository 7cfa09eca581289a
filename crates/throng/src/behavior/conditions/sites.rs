//! Terms about an agent's sites, and about stocks.

use serde::{Deserialize, Serialize};

use super::{Condition, Inputs, Parser, Span, Subject, Test, Watch};
use crate::behavior::discovery::{Quest, Use};
use crate::behavior::waiting::Wish;
use crate::behavior::{Place, position};
use crate::event::Failure;
use crate::id::SiteId;
use crate::names::Name;
use crate::sites::{Offer, Site, SiteSettings, UNIT, Wanted, units};

/// The seconds after which a condition on the stock of a whole kind of site is looked at again.
const RECOUNT: f32 = 10.0;
const NO_PLACE: &str = "it must be followed by home, workplace or site";

fn parse_kind(parser: &mut Parser) -> Result<Name, String> {
    let kind = parser.word("a kind of site")?;
    if kind != SiteSettings::GROUND {
        position("site kind", kind, &parser.behavior.site_kinds).map_err(|error| error.to_string())?;
    }
    parser.names.add(kind).map_err(|error| error.to_string())
}

/// `stock food in home < 5`: a good at one of the agent's own sites.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Stock {
    good: Name,
    place: Place,
    span: Span,
}

impl Stock {
    /// With a kind of site it is a [`Supply`].
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let good = parser.name("a good")?;
        parser.expect("in")?;
        match if parser.is_at_kind() { None } else { parser.place() } {
            Some(place) => Ok(Test::Stock(Self { good, place, span: parser.span()? })),
            None => Supply::parse(good, parser),
        }
    }
}

impl Condition for Stock {
    const READS: Inputs = Inputs::STOCK.union(Inputs::CLAIMS);

    fn holds(&self, Subject { context, agent, .. }: &Subject, watch: &mut Watch) -> bool {
        let now = context.clock.now;
        let id = agent.site_at(self.place);
        let site = context.sites.get(id);
        watch.sites[self.place as usize] = id;
        if let Some(stock) = site.and_then(|site| site.stock(self.good)) {
            for edge in [self.span.0, self.span.0 + 2e-6, self.span.1 + 2e-6] {
                if let Some(time) = stock.reaches((edge.min(1e12) * UNIT as f64).floor().max(0.0) as i64, now) {
                    watch.at_time(time);
                }
            }
        }
        self.span.holds(units(site.map_or(0, |site| site.amount(self.good, now))))
    }
}

/// `stock food in store > 5`: a good at any site of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Supply {
    good: Name,
    kind: Name,
    least: f64,
}

impl Supply {
    fn parse(good: Name, parser: &mut Parser) -> Result<Test, String> {
        let kind = parse_kind(parser)?;
        match parser.span()? {
            Span(least, f64::MAX) => Ok(Test::Supply(Self { good, kind, least })),
            _ => Err("the stock in a kind of site takes > or >=; put \"not\" before it for the opposite".into()),
        }
    }
}

impl Condition for Supply {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, &Subject { context, slot, .. }: &Subject, watch: &mut Watch) -> bool {
        watch.at_tick(context.tick + context.settings.ticks(RECOUNT));
        let has_enough = |site: &Site| units(site.spare(self.good, context.clock.now)) >= self.least;
        let wants = if self.least > 0.0 { Offer::good(self.good) } else { 0 };
        context.sites.find(self.kind, context.store.body(slot).position, wants, has_enough).0.is_some()
    }
}

/// `available canteen with bread within 50`: a site that has room for the agent, and that it can reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Available {
    kind: Name,
    good: Name,
    range: f32,
    topic: u64,
}

impl Available {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let kind = parse_kind(parser)?;
        let good = if parser.takes("with") { parser.name("a good")? } else { Name::NONE };
        let range = if parser.takes("within") { parser.number(1e6)? as f32 } else { f32::INFINITY };
        let topic = parser.program.add_topic(range, [(vec![kind], Wish::Room(Offer::OPEN | Offer::good(good)))]);
        Ok(Test::Available(Self { kind, good, range, topic }))
    }
}

impl Condition for Available {
    const READS: Inputs = Inputs::CLAIMS;

    fn holds(&self, &Subject { context, slot, agent, .. }: &Subject, watch: &mut Watch) -> bool {
        let has_good = |site: &Site| self.good == Name::NONE || site.spare(self.good, context.clock.now) > 0;
        let kinds = [self.kind];
        let wanted = Wanted::new(&kinds, context.store.body(slot).position, Offer::OPEN | Offer::good(self.good));
        let quest = Quest {
            wanted: Wanted { range: self.range, ..wanted },
            purpose: Use::Visit,
            turn: 0.0,
            avoids: SiteId::NONE,
        };
        let is_its_own =
            |site: &Site| site.terms.kind == self.kind && agent.claims.contains(&site.id) && has_good(site);
        let holds = context.sites.get(agent.site).is_some_and(is_its_own)
            || context.find(slot, &quest, |site| has_good(site).then_some(0.0).ok_or(Failure::Empty)).is_some();
        if holds {
            watch.at_tick(context.tick + context.settings.ticks(RECOUNT));
        } else {
            watch.topics |= self.topic;
        }
        holds
    }
}

/// `at home`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct At(Place);

impl At {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        Ok(Test::At(Self(parser.place().ok_or(NO_PLACE)?)))
    }
}

impl Condition for At {
    const READS: Inputs = Inputs::CLAIMS;

    fn holds(&self, Subject { agent, .. }: &Subject, _: &mut Watch) -> bool {
        agent.present && agent.site == agent.site_at(self.0)
    }
}

/// `has workplace`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Has(Place);

impl Has {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        Ok(Test::Has(Self(parser.place().ok_or(NO_PLACE)?)))
    }
}

impl Condition for Has {
    const READS: Inputs = Inputs::CLAIMS;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.agent.site_at(self.0) != SiteId::NONE
    }
}
