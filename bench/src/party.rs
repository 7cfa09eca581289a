//! A host and its clients in one process, over a simulated link. A frame is one tick of the host's.

use std::time::{Duration, Instant};

use throng::net::{Client, ClientNotice, Host, HostNotice, Mode, PACKET_OVERHEAD, PeerId, Request};
use throng::{Command, Events, FrameClock, Level, Outcome, World};

/// A seeded number from 0 to 1, by SplitMix64.
pub fn draw(state: &mut u64) -> f64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
}

/// How bad a link is, each way.
#[derive(Clone, Copy, Default)]
pub struct Weather {
    /// In seconds. Each packet takes up to `jitter` longer, and so may be overtaken.
    pub delay: f64,
    pub jitter: f64,
    /// The shares of packets that are lost, and that come twice.
    pub loss: f64,
    pub doubling: f64,
    /// The bytes a second that it carries, with a queue of 0.2 s; or 0 for any number.
    pub capacity: f64,
}

/// One way of a link.
#[derive(Default)]
pub struct Line {
    random: u64,
    busy_until: f64,
    /// When each packet arrives.
    pub under_way: Vec<(f64, Vec<u8>)>,
    /// What has been put on it, headers included, and if it is given a list, every packet.
    pub bytes: usize,
    pub tapped: Option<Vec<Vec<u8>>>,
}

impl Line {
    fn put(&mut self, packet: Vec<u8>, now: f64, weather: Weather) {
        self.bytes += packet.len() + PACKET_OVERHEAD;
        self.tapped.iter_mut().for_each(|tapped| tapped.push(packet.clone()));
        if self.busy_until > now + 0.2 {
            return;
        }
        let takes =
            if weather.capacity > 0.0 { (packet.len() + PACKET_OVERHEAD) as f64 / weather.capacity } else { 0.0 };
        self.busy_until = self.busy_until.max(now) + takes;
        for _ in 0..1 + usize::from(draw(&mut self.random) < weather.doubling) {
            if draw(&mut self.random) >= weather.loss {
                self.under_way
                    .push((self.busy_until + weather.delay + weather.jitter * draw(&mut self.random), packet.clone()));
            }
        }
    }

    fn take(&mut self, now: f64) -> Vec<Vec<u8>> {
        self.under_way.sort_by(|a, b| a.0.total_cmp(&b.0));
        let due = self.under_way.partition_point(|packet| packet.0 <= now);
        self.under_way.drain(..due).map(|packet| packet.1).collect()
    }
}

pub struct Guest {
    pub peer: PeerId,
    pub world: World,
    pub client: Client,
    pub down: Line,
    pub up: Line,
    /// All that it has heard, and the frames in which it had joined and had no tick to run.
    pub notices: Vec<ClientNotice>,
    pub stalls: u32,
    /// While this is set it does nothing at all.
    pub is_frozen: bool,
    /// What its ticks have taken.
    pub busy: Duration,
    /// The time that it has spent loading before it joined.
    pub loading: Duration,
    clock: FrameClock,
}

pub struct Party {
    pub world: World,
    pub host: Host,
    pub guests: Vec<Guest>,
    pub weather: Weather,
    pub now: f64,
    pub notices: Vec<HostNotice>,
    /// Whether the host ticks, and whether it grants a request.
    pub is_paused: bool,
    pub grants: fn(PeerId, &Request) -> bool,
    /// What the host's last frame spent on its clients, and what the snapshots' thread has taken in all.
    pub sharing: Duration,
    pub snapshots: Duration,
    sessions: u32,
}

impl Party {
    pub fn new(world: World, weather: Weather) -> Self {
        let (host, guests, now, notices, is_paused, sharing, snapshots, sessions) = Default::default();
        Self {
            world,
            host,
            guests,
            weather,
            now,
            notices,
            is_paused,
            grants: |_, _| true,
            sharing,
            snapshots,
            sessions,
        }
    }

    /// A new client starts to join, in place of any other with its number.
    pub fn invite(&mut self, peer: PeerId, mode: Mode, level: Option<Level>) -> &mut Guest {
        self.sessions += 1000;
        let (mut world, mut client) = (World::new(), Client::new(mode, self.sessions));
        client.set_level(&mut world, level.map(Box::new));
        let [down, up] = [0, 1].map(|way| Line { random: u64::from(self.sessions + way), ..Line::default() });
        let (notices, stalls, is_frozen, busy, loading, clock) = Default::default();
        self.guests.retain(|guest| guest.peer != peer);
        self.guests.push(Guest { peer, world, client, down, up, notices, stalls, is_frozen, busy, loading, clock });
        self.guests.last_mut().expect("it was just added")
    }

    /// Applies a valid command on the host.
    pub fn apply(&mut self, command: Command) -> Outcome {
        let outcome = self.world.apply(command.clone()).expect("a valid command");
        self.host.note(command, &outcome);
        outcome
    }

    /// Runs one frame. `watch` sees the world after each tick, with its peer's number; the host's is 1.
    pub fn frame(&mut self, mut watch: impl FnMut(PeerId, &World, &Events)) {
        let seconds = 1.0 / f64::from(self.world.settings().tick_rate);
        self.now += seconds;
        self.serve();
        if !self.is_paused {
            self.world.step();
            watch(1, &self.world, self.world.events());
        }
        let start = Instant::now();
        (!self.is_paused).then(|| self.host.tick(&self.world));
        if let Some(command) = self.host.preparation(&self.world) {
            self.apply(command);
        }
        let packets = self.host.send(&self.world, seconds, Vec::new);
        self.sharing = start.elapsed();
        self.host.finish_snapshot();
        self.snapshots += start.elapsed() - self.sharing;
        self.notices.extend(std::iter::from_fn(|| self.host.take_notice()));
        for (peer, packet) in packets {
            let guest = self.guests.iter_mut().find(|guest| guest.peer == peer);
            guest.into_iter().for_each(|guest| guest.down.put(packet.clone(), self.now, self.weather));
        }
        for guest in self.guests.iter_mut().filter(|guest| !guest.is_frozen) {
            let Guest { world, client, .. } = guest;
            guest.down.take(self.now).iter().for_each(|packet| client.receive(packet));
            let start = Instant::now();
            let had_joined = client.has_joined();
            client.follow(world);
            if !had_joined {
                guest.loading += start.elapsed();
            }
            let start = Instant::now();
            for _ in 0..guest.clock.advance(seconds * client.pace(world), world.settings().tick_rate, 4) {
                match client.step(world) {
                    true => watch(guest.peer, world, world.events()),
                    false => guest.stalls += u32::from(client.has_joined()),
                }
            }
            guest.busy += start.elapsed();
            client.send(world, seconds).into_iter().for_each(|packet| guest.up.put(packet, self.now, self.weather));
            guest.notices.extend(std::iter::from_fn(|| client.take_notice()));
        }
    }

    /// The host takes its packets, and does what they ask.
    fn serve(&mut self) {
        for guest in &mut self.guests {
            guest.up.take(self.now).iter().for_each(|packet| self.host.receive(guest.peer, packet));
        }
        while let Some((peer, request)) = self.host.take_request(&self.world) {
            let action = request.action();
            let command = (self.grants)(peer, &request).then(|| self.host.grant(peer, request));
            match command.and_then(|command| Some((self.world.apply(command.clone()).ok()?, command))) {
                Some((outcome, command)) => self.host.note(command, &outcome),
                None => self.host.refuse(peer, action),
            }
        }
        for (id, target) in Vec::from_iter(self.world.targets()) {
            if let Some(position) = self.host.position_of(id).filter(|&position| position != target.position) {
                self.apply(Command::SetTarget(id, throng::Target { position, ..target }));
            }
        }
    }

    /// Runs `frames` frames with nobody watching.
    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(|_, _, _| {}));
    }
}
