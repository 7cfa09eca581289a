//! Reading the durable part of a save of any format version.
//!
//! A version that only adds needs no code here: a field of the setup or of any settings that a save lacks takes its
//! default, and so does a list. A version that changes anything else gets an arm in [`read`], which reads the older
//! types and converts them.

use serde::de::value::SeqAccessDeserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, SeqAccess};

use super::durable::{Durable, SavedAgent};
use crate::id::GoalId;
use crate::packing::{Section, from_planes, take_cbor};
use crate::versions;

/// The durable `sections` of a save with the format `version`, in the present types.
pub(super) fn read(version: u32, sections: &[Section]) -> Option<Durable> {
    match version {
        1 => read_with_defaults(sections).map(number_targets_as_goals),
        2..=versions::SAVE => read_with_defaults(sections),
        _ => None,
    }
}

/// Some saves of format 1 list their targets by numbers from 0, and name them everywhere else by their goals' ids.
fn number_targets_as_goals(mut durable: Durable) -> Durable {
    let targets = &mut durable.setup.targets;
    if targets.iter().any(|(id, ..)| id.0.index() < GoalId::FIRST) {
        for (id, ..) in targets {
            id.0 = GoalId(id.0.0.saturating_add(GoalId::FIRST as u16));
        }
    }
    durable
}

fn read_with_defaults(sections: &[Section]) -> Option<Durable> {
    let [setup, lists, agents] = sections else { return None };
    let agents = from_planes(&agents.unpack()?, SavedAgent::BYTES)?;
    Some(Durable {
        setup: take_cbor(&mut &setup.unpack()?[..])?,
        lists: read_growing(&lists.unpack()?)?,
        agents: agents.as_chunks().0.as_chunks().0.iter().map(SavedAgent::from_bytes).collect(),
    })
}

/// Reads a struct from postcard. The bytes may end before its last fields, if those have defaults.
fn read_growing<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    T::deserialize(SeqAccessDeserializer::new(Fields(bytes))).ok()
}

/// The fields that are yet to be read.
struct Fields<'a>(&'a [u8]);

impl<'a> SeqAccess<'a> for Fields<'a> {
    type Error = postcard::Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> postcard::Result<Option<T::Value>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let mut reader = postcard::Deserializer::from_bytes(self.0);
        let field = seed.deserialize(&mut reader)?;
        self.0 = reader.finalize()?;
        Ok(Some(field))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::packing::{add_cbor, to_postcard};
    use crate::*;

    #[test]
    fn a_list_that_an_older_save_lacks_is_empty() {
        #[derive(Debug, PartialEq, Deserialize)]
        struct Grown {
            first: Vec<u32>,
            second: Vec<u8>,
            #[serde(default)]
            added: Vec<(u32, f32)>,
        }
        let grown = |added| Some(Grown { first: vec![300], second: vec![1, 2], added });
        let older = (vec![300_u32], vec![1_u8, 2]);
        assert_eq!(read_growing(&to_postcard(&older)), grown(Vec::new()));
        assert_eq!(read_growing(&to_postcard(&(&older, vec![(4_u32, 0.5_f32)]))), grown(vec![(4, 0.5)]));
        assert_eq!(read_growing::<Grown>(&to_postcard(&older.0)), None);
    }

    #[test]
    fn a_setting_that_an_older_save_lacks_takes_its_default() {
        fn of_no_fields<T: DeserializeOwned>() -> Option<T> {
            let mut bytes = Vec::new();
            add_cbor(&mut bytes, &std::collections::BTreeMap::<u8, u8>::new());
            take_cbor(&mut &bytes[..])
        }
        macro_rules! assert_defaults {
            ($($default:expr),*) => { $(assert_eq!(of_no_fields(), Some($default));)* };
        }
        assert_defaults!(WorldSettings::default(), Weights::default(), Order::default(), Target::at(glam::Vec3::ZERO));
        assert_defaults!(GroupSettings::default(), Attack::default(), Blow::default(), Effects::default());
        assert_defaults!(Growth::default(), ProjectileSettings::default(), TowerSettings::at(glam::Vec3::ZERO));
        assert_defaults!(Character::default(), Behavior::default(), Transition::default(), Need::new("", 0.0));
        assert_defaults!(State::new("", Action::Wait), SiteSettings::of_kind(""), Good::new("", 0.0));
    }
}
