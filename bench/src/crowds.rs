//! The `crowds` benchmark: the trials at default settings, and those on open ground on Godot's avoidance too.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value, json};
use throng::glam::Vec3;
use throng_bench::trials::{self, Film, HOME, Outcome, PATIENCE, SAMPLE, Setup, Trial};

use crate::pictures;

const OPEN: [(&str, Trial); 3] =
    [("blocks", trials::two_blocks), ("four_blocks", trials::four_blocks), ("circle", trials::ring)];
const WALLED: [(&str, Trial); 3] =
    [("corridor", trials::corridor), ("door", trials::door), ("crossroads", trials::crossroads)];

/// Writes the trials on open ground for the peer to run.
pub fn describe(folder: &Path) -> Value {
    let setup = Setup::default();
    let describe = |(name, trial): (&str, Trial)| {
        trial(&setup);
        let film = setup.film.borrow();
        let description = json!({
            "starts": film.frames[0], "goals": film.goals, "radius": film.radius, "speed": setup.group.speed,
            "home": HOME, "sample": SAMPLE, "patience": PATIENCE,
        });
        (name.to_owned(), description)
    };
    let all = Value::Object(OPEN.into_iter().map(describe).collect());
    std::fs::create_dir_all(folder).expect("the folder can be made");
    std::fs::write(folder.join("crossings.json"), all.to_string()).expect("the folder can be written");
    json!({ "trials": OPEN.len() })
}

/// Each trial's figures, and the picture of its tracks.
struct Report<'a> {
    folder: &'a Path,
    figures: Map<String, Value>,
}

impl Report<'_> {
    fn add(&mut self, trial: &str, film: &Film, figures: &[(&str, f32)]) {
        pictures::write_tracks(&self.folder.join(format!("{trial}.png")), film).expect("the folder can be written");
        self.figures.extend(figures.iter().map(|(name, figure)| (format!("{trial}_{name}"), json!(figure))));
    }

    fn add_travel(&mut self, trial: &str, film: &Film, outcome: Outcome) {
        let was_home =
            |agent: &usize| film.frames.iter().any(|frame| frame[*agent].distance(film.goals[*agent]) < HOME);
        let home = (0..film.goals.len()).filter(was_home).count() as f32 / film.goals.len() as f32;
        self.add(trial, film, &[("delay", outcome.delay), ("overlap", outcome.overlap), ("home", home)]);
    }
}

pub fn run(folder: &Path) -> Value {
    let peers = std::fs::read(folder.join("avoidance.json")).expect("the peer has run");
    let mut peers: BTreeMap<String, Vec<Vec<Vec3>>> = serde_json::from_slice(&peers).expect("it wrote positions");
    let mut report = Report { folder, figures: Map::new() };
    let setup = Setup::default();
    let film = || setup.film.borrow().clone();

    let pair = trials::pair(&setup);
    report.add(
        "pair",
        &film(),
        &[("nearest", pair.nearest), ("sidestep_m", pair.sidestep), ("least_speed", pair.least_speed)],
    );
    for (name, trial) in OPEN.into_iter().chain(WALLED) {
        let own = trial(&setup);
        let mut film = film();
        report.add_travel(name, &film, own);
        pictures::write_film(&folder.join(format!("{name}_moving.png")), &film).expect("the folder can be written");
        if let Some(frames) = peers.remove(name) {
            film.frames.splice(1.., frames);
            let peer = film.outcome(|agent, place| place.distance(film.goals[agent]) < HOME);
            let peer = Outcome { delay: own.delay * peer.seconds / own.seconds, ..peer };
            report.add_travel(&format!("{name}_godot"), &film, peer);
        }
    }
    let (outcome, shoved) = trials::held_line(&setup);
    report.add_travel("held_line", &film(), outcome);
    report.figures.insert("held_line_shoved_m".into(), json!(shoved));
    let [straight, bent] = [false, true].map(|bends| trials::street_flow(&setup, bends));
    report.add("bend", &film(), &[("straight_per_s", straight), ("share", bent / straight)]);
    let doors = trials::two_doors(&setup);
    report.add("two_doors", &film(), &[("seconds", doors.seconds), ("gate_share", doors.gate_share)]);
    let seconds = trials::surround(&setup);
    report.add("surround", &film(), &[("seconds", seconds)]);

    let people = setup.clone().for_people();
    let speeds = [1.0, 2.0, 3.0].map(|density| trials::walking_speed(&people, density));
    let flows = [0.8, 1.0, 1.2].map(|width| trials::door_flow(&people, width));
    report.add("people", &film(), &[("per_m_s", flows[2] / 1.2)]);
    report.figures.insert("people_per_s_at_doors".into(), json!(flows));
    report.figures.insert("people_speeds_at_densities".into(), json!(speeds));
    Value::Object(report.figures)
}
