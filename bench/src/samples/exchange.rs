//! A host of the hamlet, an exact client and a corrected one, over a perfect link. Each end can also be played alone,
//! against the recorded packets of the others.

use throng::glam::Vec3;
use throng::net::{Client, ClientNotice, Host, Mode, PeerId, Request};
use throng::{Command, Edit, Handle, Target, TargetId, World};
use twox_hash::XxHash3_64;

use super::{File, NOTES, text_file};
use crate::decoders::deed;
use crate::scenes::HAMLET;

/// The host runs one tick in each frame.
const FIRST_TICK: u64 = 60;
const FRAMES: u32 = 130;
const SECONDS: f64 = 0.05;
/// From this frame on, clients that have joined make a request in every fifth.
const FIRST_REQUEST: u32 = 60;

/// Each client's number and mode. The first owns the hero.
pub const CLIENTS: [(PeerId, Mode); 2] = [(2, Mode::Exact), (3, Mode::Corrected)];

/// A packet to or from the client `peer`. A client takes the host's in the same frame, and the host a client's in the
/// next.
#[derive(Clone, PartialEq)]
pub struct Packet {
    pub frame: u32,
    pub peer: PeerId,
    pub bytes: Vec<u8>,
}

/// Each as its frame, its peer and its length in four bytes each, and then its bytes.
fn to_bytes(packets: &[Packet]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for packet in packets {
        for number in [packet.frame, packet.peer, packet.bytes.len() as u32] {
            bytes.extend(number.to_le_bytes());
        }
        bytes.extend_from_slice(&packet.bytes);
    }
    bytes
}

/// Reads a file of packets.
pub fn packets(mut bytes: &[u8]) -> Vec<Packet> {
    let mut packets = Vec::new();
    while !bytes.is_empty() {
        let number = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        let end = 12 + number(8) as usize;
        packets.push(Packet { frame: number(0), peer: number(4), bytes: bytes[12..end].to_vec() });
        bytes = &bytes[end..];
    }
    packets
}

/// What one end has sent, and a line for each thing that it has learnt.
#[derive(Default)]
pub struct Transcript {
    pub sent: Vec<Packet>,
    pub log: Vec<String>,
}

fn hero(world: &World) -> Option<TargetId> {
    if let Some(Handle::Target(id)) = world.keyed("hero") { Some(id) } else { None }
}

struct HostEnd {
    world: World,
    host: Host,
    transcript: Transcript,
}

impl HostEnd {
    fn new() -> Self {
        let mut world = HAMLET.world();
        HAMLET.run_to(&mut world, FIRST_TICK);
        let mut host = Host::default();
        host.set_owner(hero(&world).expect("the hamlet has a hero"), Some(CLIENTS[0].0));
        Self { world, host, transcript: Transcript::default() }
    }

    fn apply(&mut self, command: Command) {
        let outcome = self.world.apply(command.clone()).expect("the clients ask for nothing unsound");
        self.host.note(command, &outcome);
    }

    /// Grants every request but an impulse.
    fn serve(&mut self, frame: u32) {
        while let Some((peer, request)) = self.host.take_request(&self.world) {
            self.transcript.log.push(format!("frame {frame}: {peer} asks for {request:?}"));
            if matches!(request, Request::Impulse { .. }) {
                self.host.refuse(peer, request.action());
            } else {
                let command = self.host.grant(peer, request);
                self.apply(command);
            }
        }
        let id = hero(&self.world).expect("the hamlet has a hero");
        let target = self.world.target(id).expect("a key names what exists");
        if let Some(position) = self.host.position_of(id).filter(|&position| position != target.position) {
            self.transcript.log.push(format!("frame {frame}: the hero is at {position}"));
            self.apply(Command::SetTarget(id, Target { position, ..target }));
        }
    }

    fn run_frame(&mut self, frame: u32, from_clients: &[Packet]) {
        for packet in from_clients.iter().filter(|packet| packet.frame + 1 == frame) {
            self.host.receive(packet.peer, &packet.bytes);
        }
        self.serve(frame);
        for (command, outcome) in HAMLET.direct_strictly(&mut self.world) {
            self.host.note(command, &outcome);
        }
        self.world.step();
        self.host.tick(&self.world);
        for (peer, bytes) in self.host.send(&self.world, SECONDS, || NOTES.to_vec()) {
            self.transcript.sent.push(Packet { frame, peer, bytes });
        }
        self.host.finish_snapshot();
        while let Some(notice) = self.host.take_notice() {
            self.transcript.log.push(format!("frame {frame}: {notice:?}"));
        }
    }
}

struct ClientEnd {
    peer: PeerId,
    mode: Mode,
    world: World,
    client: Client,
    transcript: Transcript,
}

impl ClientEnd {
    fn new(peer: PeerId, mode: Mode) -> Self {
        let mut world = World::new();
        let mut client = Client::new(mode, 1000 * peer);
        client.set_level(&mut world, Some(Box::new((HAMLET.level)())));
        Self { peer, mode, world, client, transcript: Transcript::default() }
    }

    /// A hash of what a game reads of the agents and sites.
    fn reading(&self) -> u64 {
        let mut lines = Vec::new();
        for id in self.world.agents(&[]) {
            let agent = self.world.agent(id).expect("it is alive");
            let life = self.world.life(id).expect("it is alive");
            let seen = (id.0, agent.position.to_array(), agent.health, agent.status, life.state, life.job, life.cargo);
            lines.push(format!("{seen:?}"));
        }
        for id in self.world.sites("") {
            let site = self.world.site(id).expect("it exists");
            lines.push(format!("{} {:?}", id.0, Vec::from_iter(site.stocks())));
        }
        if self.mode == Mode::Exact {
            lines.push(self.world.checksum().to_string());
        }
        XxHash3_64::oneshot(lines.concat().as_bytes())
    }

    /// Every kind of request in turn.
    fn ask(&mut self, turn: u32) {
        let command = match turn {
            8 => Command::Edit(Edit::Door { door: 0, open: false }),
            _ => deed(&self.world, turn),
        };
        self.client.request(&mut self.world, command).expect("a client may ask for it");
        if let Some(id) = hero(&self.world).filter(|_| self.peer == CLIENTS[0].0) {
            self.client.set_position(id, Vec3::new(20.5 + turn as f32 * 0.25, 0.0, 3.0));
        }
    }

    fn run_frame(&mut self, frame: u32, from_host: &[Packet]) {
        for packet in from_host.iter().filter(|packet| packet.frame == frame && packet.peer == self.peer) {
            self.client.receive(&packet.bytes);
        }
        self.client.follow(&mut self.world);
        let mut deaths = Vec::new();
        while self.client.step(&mut self.world) {
            deaths.extend(self.world.events().deaths.iter().map(|death| death.id.0));
        }
        if self.client.has_joined() && frame >= FIRST_REQUEST && frame.is_multiple_of(5) {
            self.ask((frame - FIRST_REQUEST) / 5);
        }
        for bytes in self.client.send(&self.world, SECONDS) {
            self.transcript.sent.push(Packet { frame, peer: self.peer, bytes });
        }

        let prefix = format!("client {}, frame {frame}", self.peer);
        while let Some(notice) = self.client.take_notice() {
            let text = match notice {
                ClientNotice::Loaded(loaded) => format!("loaded, exact {}", loaded.exact),
                other => format!("{other:?}"),
            };
            self.transcript.log.push(format!("{prefix}: {text}"));
        }
        if !deaths.is_empty() {
            self.transcript.log.push(format!("{prefix}: deaths {deaths:?}"));
        }
        if frame % 10 == 9 {
            let counts = format!("tick {}, {} agents", self.world.tick(), self.world.agent_count());
            let line = format!("{prefix}: {counts}, {:016x}", self.reading());
            self.transcript.log.push(line);
        }
    }
}

/// What a new host makes of the clients' packets.
pub fn play_host(from_clients: &[Packet]) -> Transcript {
    let mut end = HostEnd::new();
    for frame in 0..FRAMES {
        end.run_frame(frame, from_clients);
    }
    end.transcript
}

/// What a new client makes of the host's packets.
pub fn play_client(peer: PeerId, mode: Mode, from_host: &[Packet]) -> Transcript {
    let mut end = ClientEnd::new(peer, mode);
    for frame in 0..FRAMES {
        end.run_frame(frame, from_host);
    }
    end.transcript
}

/// Runs all three together.
pub(super) fn record() -> Vec<File> {
    let mut host = HostEnd::new();
    let mut clients = CLIENTS.map(|(peer, mode)| ClientEnd::new(peer, mode));
    let mut from_clients = Vec::new();
    for frame in 0..FRAMES {
        host.run_frame(frame, &from_clients);
        for client in &mut clients {
            client.run_frame(frame, &host.transcript.sent);
            from_clients.append(&mut client.transcript.sent);
        }
    }
    let requests = host.transcript.log.iter().filter(|line| line.contains("asks for")).count();
    assert!(requests >= 18, "each client should make all nine requests: {:#?}", host.transcript.log);
    let client_log = clients.map(|client| client.transcript.log).concat();
    vec![
        ("from_host.bin", to_bytes(&host.transcript.sent)),
        ("from_clients.bin", to_bytes(&from_clients)),
        text_file("host.txt", &host.transcript.log),
        text_file("clients.txt", &client_log),
    ]
}
