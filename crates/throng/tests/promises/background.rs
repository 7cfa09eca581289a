//! A tick in the background gives what a blocking one does, and its snapshot answers as the world did before it.

use throng::glam::Vec3;
use throng::{AgentId, Command, Outcome, Runner, World};
use throng_bench::scenes::{BATTLE, COLONY, HORDE, MARKET, SIEGE};

fn readings(world: &World) -> String {
    let ids = world.agents(&[]);
    let agents = Vec::from_iter(ids.iter().map(|&id| (world.agent(id), world.life(id))));
    format!("{ids:?} {agents:?} {:?}", world.query_radius(Vec3::ZERO, 20.0, &[]))
}

#[test]
fn the_snapshot_reads_as_the_world_did_and_the_tick_is_the_same() {
    for scene in [&HORDE, &COLONY, &BATTLE, &SIEGE, &MARKET] {
        let mut blocking = scene.world();
        let mut runner = Runner::default();
        *runner.world() = scene.world();
        for tick in 0..300 {
            scene.direct_strictly(&mut blocking);
            scene.direct_strictly(runner.world());
            runner.start();
            if tick % 7 == 0 {
                assert!(readings(&runner) == readings(&blocking), "{} at tick {tick}", scene.name);
            }
            blocking.step();
            runner.finish();
        }
        assert_eq!(runner.checksum(), blocking.checksum(), "{}", scene.name);
    }
}

#[test]
fn an_id_that_the_snapshot_gave_out_is_taken_once_and_no_other_is() {
    let mut runner = Runner::default();
    *runner.world() = HORDE.world();
    HORDE.run_to(runner.world(), 245);
    let living = runner.agents(&[])[0];
    let (group, place) = (runner.agent(living).unwrap().group, Vec3::new(0.0, 0.0, 16.0));
    runner.start();
    let (Outcome::Placed(promised), command) =
        runner.preview(Command::Spawn { group, positions: vec![place; 3] }).unwrap()
    else {
        panic!("a spawn places")
    };
    runner.finish();
    let mut ids = |command| match runner.world().apply(command).unwrap() {
        Outcome::Placed(placed) => placed.ids,
        other => panic!("{other:?}"),
    };
    assert_eq!(ids(command.clone()), promised.ids);
    assert_eq!(ids(command), [AgentId::NONE; 3]);
    let agents = vec![(living, place), (AgentId(u64::MAX), place), (AgentId::NONE, place)];
    assert_eq!(ids(Command::SpawnAs { group, agents }), [AgentId::NONE; 3]);
    runner.validate().unwrap();
}
