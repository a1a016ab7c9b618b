//! Real sockets on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fullcircle::transport::{Listener, Transport};
use fullcircle::{ClientId, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet};
use fullcircle_quic::{
    AddressLimits, ClientSocket, Identity, Network, QuicError, SERVER_RESTARTED, ServerSocket, Trust,
};

fn wait<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let tries = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(5)));
    tries.into_iter().find_map(|_| poll()).expect("nothing came")
}

fn at_server(socket: &mut ServerSocket) -> (ClientId, Packet) {
    wait(|| {
        let mut last = None;
        socket.receive(|client, packet, _| last = Some((client, packet)));
        last
    })
}

fn at_client(socket: &mut ClientSocket) -> Packet {
    wait(|| socket.receive()).0
}

fn listen(identity: &Identity) -> (Network, ServerSocket) {
    let network = Network::new().unwrap();
    let socket = network.listen("127.0.0.1:0".parse().unwrap(), identity).unwrap();
    (network, socket)
}

#[test]
fn the_largest_packets_and_a_reason_cross_both_ways() {
    let identity = Identity::generate().unwrap();
    let (network, mut server) = listen(&identity);
    let mut client = network.connect(server.address(), Trust::Fingerprint(identity.fingerprint())).unwrap();
    let mut id = ClientId(0);
    for packet in [Packet::Message(vec![1; MAX_MESSAGE_BYTES]), Packet::Datagram(vec![2; MAX_DATAGRAM_BYTES])]
    {
        client.send(packet.clone());
        let (from, arrived) = at_server(&mut server);
        server.send(from, arrived);
        assert_eq!(at_client(&mut client), packet);
        id = from;
    }
    server.send(id, Packet::Close("time for bed".into()));
    assert_eq!(at_client(&mut client), Packet::Close("time for bed".into()));
}

#[test]
fn clients_that_leave_together_are_all_heard_and_do_not_wait_in_turn() {
    for count in [1, 60] {
        let (_, mut server) = listen(&Identity::generate().unwrap());
        let network = Network::new().unwrap();
        let mut clients: Vec<_> =
            (0..count).map(|_| network.connect(server.address(), Trust::Loopback).unwrap()).collect();
        let mut hear_from_each = |wanted: Packet| {
            let mut heard = Vec::new();
            wait(|| {
                server.receive(|_, packet, _| heard.push(packet));
                (heard.len() >= count).then_some(())
            });
            assert_eq!(heard, vec![wanted; count]);
        };
        clients.iter_mut().for_each(|client| client.send(Packet::Message(vec![1])));
        hear_from_each(Packet::Message(vec![1]));

        // Their thread ends with the last of them, as it would with the process. Each graceful close takes over 75 ms.
        let started = Instant::now();
        drop((network, clients));
        assert!(started.elapsed() < Duration::from_secs(3));
        hear_from_each(Packet::Close("the client left".into()));
    }
}

#[test]
fn a_server_with_another_fingerprint_is_refused() {
    let (identity, wanted) = (Identity::generate().unwrap(), Identity::generate().unwrap().fingerprint());
    let (network, server) = listen(&identity);
    let mut client = network.connect(server.address(), Trust::Fingerprint(wanted)).unwrap();
    let Packet::Close(reason) = at_client(&mut client) else { panic!("it connected") };
    assert!(reason.contains(&format!("{}, not {wanted}", identity.fingerprint())), "{reason}");
}

#[test]
fn an_identity_is_made_once_kept_private_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/identity.pem");
    let fingerprint = Identity::load_or_create(&path).unwrap().fingerprint();
    assert_eq!(
        Identity::load_or_create(&path).unwrap().fingerprint(),
        fingerprint.to_string().parse().unwrap()
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777,
        0o600
    );

    std::fs::write(&path, "damaged").unwrap();
    assert!(matches!(Identity::load_or_create(&path), Err(QuicError::BadIdentity(_))));
    assert_eq!(std::fs::read(&path).unwrap(), b"damaged");
}

#[test]
fn an_authority_vouches_for_its_own_hosts_and_no_others() {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
    let [ours, theirs] = [(); 2].map(|()| {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
    });
    let (key, folder) = (KeyPair::generate().unwrap(), tempfile::tempdir().unwrap());
    let certificate = CertificateParams::new(["game.test".into()]).unwrap().signed_by(&key, &ours).unwrap();
    let path = folder.path().join("identity.pem");
    std::fs::write(&path, certificate.pem() + &key.serialize_pem()).unwrap();
    let (network, mut server) = listen(&Identity::load_or_create(&path).unwrap());
    for (host, authority, is_trusted) in
        [("other.test", &ours, false), ("game.test", &theirs, false), ("game.test", &ours, true)]
    {
        let trust = Trust::Authority { host: host.into(), roots_pem: Some(authority.pem()) };
        let mut client = network.connect(server.address(), trust).unwrap();
        client.send(Packet::Message(vec![1]));
        if is_trusted {
            assert_eq!(at_server(&mut server).1, Packet::Message(vec![1]));
        } else {
            assert!(
                matches!(at_client(&mut client), Packet::Close(reason) if reason.contains("certificate"))
            );
        }
    }
}

#[test]
fn an_address_past_its_connections_is_refused_in_words() {
    let (network, mut limits) = (Network::new().unwrap(), AddressLimits::default());
    (limits.connections, limits.exempt) = (2, Vec::new());
    let mut server = network
        .listen_within("127.0.0.1:0".parse().unwrap(), &Identity::generate().unwrap(), limits)
        .unwrap();
    let address = server.address();
    let connect = || {
        let mut client = network.connect(address, Trust::Loopback).unwrap();
        client.send(Packet::Message(vec![1]));
        client
    };
    let _held = [(); 2].map(|()| (connect(), at_server(&mut server)));
    assert!(
        matches!(at_client(&mut connect()), Packet::Close(reason) if reason.contains("too many connections"))
    );
    assert_eq!(server.shed().connections, 1);
}

#[test]
fn a_client_that_reads_nothing_is_dropped_before_its_messages_pile_up() {
    let (network, mut server) = listen(&Identity::generate().unwrap());
    let mut client = network.connect(server.address(), Trust::Loopback).unwrap();
    client.send(Packet::Message(vec![1]));
    let (id, _) = at_server(&mut server);
    (0..400).for_each(|_| server.send(id, Packet::Message(vec![0; MAX_MESSAGE_BYTES])));
    assert_eq!(at_server(&mut server), (id, Packet::Close("messages were not being read".into())));
}

#[test]
fn the_first_address_that_answers_and_is_trusted_is_taken() {
    let identity = Identity::generate().unwrap();
    let ((network, mut server), (_, impostor)) = (listen(&identity), listen(&Identity::generate().unwrap()));
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (unusable, trust) = ("127.0.0.1:0".parse().unwrap(), Trust::Fingerprint(identity.fingerprint()));
    let addresses = [unusable, silent.local_addr().unwrap(), impostor.address(), server.address()];
    let mut client = network.connect_any(&addresses, trust.clone()).unwrap();
    client.send(Packet::Message(vec![1]));
    assert_eq!(at_server(&mut server).1, Packet::Message(vec![1]));
    assert_eq!(client.server_address(), Some(server.address()));
    assert!(matches!(network.connect_any(&[], trust), Err(QuicError::BadAddress(_))));
}

#[test]
fn listening_on_every_ipv6_address_takes_ipv4_too() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    let network = Network::new().unwrap();
    let mut server = network.listen("[::]:0".parse().unwrap(), &Identity::generate().unwrap()).unwrap();
    for host in ["127.0.0.1", "[::1]"] {
        let place = format!("{host}:{}", server.address().port());
        let mut client = network.join(&place.parse().unwrap()).unwrap();
        client.send(Packet::Message(vec![1]));
        let (id, _) = at_server(&mut server);
        assert_eq!(server.address_of(id).unwrap().ip(), place.parse::<SocketAddr>().unwrap().ip());
        server.send(id, Packet::Close("next".into()));
    }
}

#[test]
fn the_traits_give_arrivals_on_the_games_clock() {
    let ((network, mut server), now) = (listen(&Identity::generate().unwrap()), Duration::from_secs(5000));
    let mut client = network.connect(server.address(), Trust::Loopback).unwrap();
    Transport::send(&mut client, Packet::Message(vec![1]), now);
    let (id, packet, up) = wait(|| {
        let mut last = None;
        Listener::receive(&mut server, now, &mut |client, packet, arrived| {
            last = Some((client, packet, arrived))
        });
        last
    });
    Listener::send(&mut server, id, packet, now);
    let (packet, down) = wait(|| Transport::receive(&mut client, now));
    assert_eq!(packet, Packet::Message(vec![1]));
    assert!([up, down].iter().all(|&arrived| arrived <= now && now - arrived <= network.now()));
}

/// A server in a process of its own, which answers each message with itself. Dropping it kills it.
struct Echo(Child);

impl Echo {
    const FOLDER: &str = "FULLCIRCLE_ECHO_FOLDER";

    /// Takes the address in the folder, if one is there. Returns once it listens.
    fn start(folder: &std::path::Path) -> (Self, SocketAddr) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", "a_restart_is_noticed_at_once"])
            .env(Self::FOLDER, folder)
            .stdout(Stdio::null());
        let echo = Self(command.spawn().unwrap());
        wait(|| std::fs::rename(folder.join("listening"), folder.join("address")).ok());
        (echo, wait(|| std::fs::read_to_string(folder.join("address")).ok()?.parse().ok()))
    }

    fn run(folder: &std::path::Path) {
        let address = std::fs::read_to_string(folder.join("address")).unwrap_or("127.0.0.1:0".into());
        let (network, identity) =
            (Network::new().unwrap(), Identity::load_or_create(&folder.join("key")).unwrap());
        let mut server = network.listen(address.parse().unwrap(), &identity).unwrap();
        std::fs::write(folder.join("listening"), server.address().to_string()).unwrap();
        while network.now() < Duration::from_secs(60) {
            let mut heard = Vec::new();
            server.receive(|client, packet, _| heard.push((client, packet)));
            heard.into_iter().for_each(|(client, packet)| server.send(client, packet));
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Echo {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_restart_is_noticed_at_once() {
    if let Some(folder) = std::env::var_os(Echo::FOLDER) {
        return Echo::run(folder.as_ref());
    }
    let (folder, network) = (tempfile::tempdir().unwrap(), Network::new().unwrap());
    let (first, address) = Echo::start(folder.path());
    let mut clients = Vec::from_iter((0..150).map(|_| network.connect(address, Trust::Loopback).unwrap()));
    clients.iter_mut().for_each(|client| client.send(Packet::Message(vec![1])));
    clients.iter_mut().for_each(|client| assert_eq!(at_client(client), Packet::Message(vec![1])));
    drop(first);
    // Long enough for QUIC's own probes to have become rare. These clients send nothing themselves.
    std::thread::sleep(Duration::from_secs(3));
    let (_second, _) = Echo::start(folder.path());
    let restarted = network.now();
    let noticed = clients.iter_mut().map(|client| {
        let (packet, arrived) = wait(|| client.receive());
        assert_eq!(packet, Packet::Close(SERVER_RESTARTED.into()));
        arrived.saturating_sub(restarted)
    });
    let latest = noticed.max().unwrap();
    println!("The last noticed after {latest:?}");
    assert!(latest < Duration::from_secs(2));
}
