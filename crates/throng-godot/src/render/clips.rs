//! Which clip goes with what an agent does.

use throng::view::Style;

use crate::model::find_clip;
use crate::prelude::*;

/// For each act in order: its key in `clips`, and the words that its clip's name may hold, the best first.
const ACTS: [(&str, &[&str]); 11] = [
    ("idle", &["idle", "stand", "survey", "default"]),
    ("move", &["move", "run", "walk", "fly", "crawl"]),
    ("climb", &["climb"]),
    ("attack", &["attack", "slash", "punch", "bite", "shoot"]),
    ("death", &["death", "die", "dying"]),
    ("fall", &["fall", "airborne"]),
    ("land", &["land"]),
    ("hit", &["hit", "hurt", "flinch"]),
    ("stun", &["stun", "dizzy", "dazed"]),
    ("strafe", &["strafe", "sidestep"]),
    ("press", &["press", "push", "shove"]),
];

/// The library or the armature that a clip's name begins with, and the rest.
fn split_prefix(name: &str) -> (&str, &str) {
    let own = name.rfind('/').map_or(0, |slash| slash + 1);
    name.split_at(name[own..].find('|').map_or(own, |bar| own + bar + 1))
}

/// The shortest name that has a word which begins with the best of `words`. A block of an attack is none.
fn best_of(names: &[&str], words: &[&str]) -> Option<u16> {
    let holds = |name: &str, word: &str| {
        let spaced = GString::from(name).to_snake_case().to_string();
        spaced.split(|letter: char| !letter.is_alphabetic()).any(|own| own.starts_with(word))
    };
    let holding = |word| {
        (0..).zip(names).filter(|own| holds(own.1, word) && !holds(own.1, "block")).min_by_key(|own| own.1.len())
    };
    words.iter().find_map(|word| holding(word)).map(|own| own.0)
}

/// A prefix tells of a clip only if no other has it, as in Mixamo's `Walking/mixamo_com`.
fn guess(names: &[String], words: &[&str]) -> Option<u16> {
    let (prefixes, own): (Vec<_>, Vec<_>) = names.iter().map(|name| split_prefix(name)).unzip();
    best_of(&own, words).or_else(|| {
        let is_alone = |prefix: &str| prefixes.iter().filter(|other| **other == prefix).count() == 1;
        best_of(&Vec::from_iter(prefixes.iter().map(|&it| if is_alone(it) { it } else { "" })), words)
    })
}

/// Each key of `chosen`, with the one of `names` that it is given. While there are no names, all are given none.
pub fn read_clips(names: &[String], chosen: &VarDictionary) -> Result<Vec<(String, Option<u16>)>, String> {
    let read = |(key, value): (Variant, Variant)| {
        let (key, name) = (to_text("a key of clips", &key)?, to_text(&format!("\"{key}\" in clips"), &value)?);
        Ok((key, (!name.is_empty() && !names.is_empty()).then(|| find_clip(names, &name)).transpose()?))
    };
    chosen.iter_shared().map(read).collect()
}

/// Refuses a key of `chosen` that is neither an act nor one of `states`.
pub fn check_clip_keys(chosen: &VarDictionary, states: &[String]) -> Result<(), String> {
    let known = Vec::from_iter(ACTS.iter().map(|act| act.0).chain(states.iter().map(String::as_str)));
    for key in chosen.keys_shared().map(|key| key.to_string()) {
        let moves_in_state = key.strip_suffix("/move").is_some_and(|state| states.iter().any(|own| own == state));
        if !moves_in_state && !known.contains(&key.as_str()) {
            return Err(format!("clips has the key \"{key}\"; use one of: {}", known.join(", ")));
        }
    }
    Ok(())
}

/// Gives `style` the clips that `chosen` names, and for the other acts those whose `names` suit. One of `states` may
/// have the name of an act that comes after death, and then takes that key.
pub fn cast_clips(
    style: &mut Style,
    names: &[String],
    chosen: &VarDictionary,
    states: &[String],
) -> Result<(), String> {
    let first = style.acts.len();
    style.acts = std::array::from_fn(|act| guess(names, ACTS[act].1));
    style.more_acts = std::array::from_fn(|act| guess(names, ACTS[first + act].1));
    for (key, clip) in read_clips(names, chosen)? {
        match ACTS.iter().position(|act| act.0 == key) {
            Some(act) if act < first => style.acts[act] = clip,
            Some(act) if !states.contains(&key) => style.more_acts[act - first] = clip,
            _ => cast_state_clip(style, &key, clip),
        }
    }
    Ok(())
}

fn cast_state_clip(style: &mut Style, key: &str, clip: Option<u16>) {
    let (state, moves) = key.strip_suffix("/move").map_or((key, false), |state| (state, true));
    let place = style.states.iter().position(|own| own.0 == state).unwrap_or(style.states.len());
    if place == style.states.len() {
        style.states.push((state.to_owned(), [None; 2]));
    }
    style.states[place].1[usize::from(moves)] = clip;
}
