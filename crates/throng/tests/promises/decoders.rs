//! No bytes can harm the one that reads them. The targets in fuzz/ run the same trials for longer.

use throng_bench::mutants;
use throng_bench::party::draw;

/// The sample itself must be read, and of its mutants some must be and some not.
fn trials(decoder: fn(&[u8]) -> bool, count: usize) {
    assert!(decoder(&[]) && decoder(&[0]));
    let mut random = 7;
    let noise = |trial: usize| Vec::from_iter((0..5 + trial % 16).map(|_| (draw(&mut random) * 256.0) as u8));
    let read = (0..count).map(noise).filter(|noise| decoder(noise)).count();
    assert!(read > count / 40 && read < count, "{read} of {count} were read");
}

#[test]
fn of_a_level() {
    trials(mutants::level, 200);
}

#[test]
fn of_a_save() {
    trials(mutants::save, 500);
    trials(mutants::durable, 500);
}

#[test]
fn of_a_replay() {
    trials(mutants::replay, 300);
}

#[test]
fn of_a_hosts_packets() {
    trials(mutants::client, 400);
}

#[test]
fn of_a_clients_packets() {
    trials(mutants::host, 200);
}
