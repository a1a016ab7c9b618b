//! Real sockets on loopback.

use std::time::{Duration, Instant};

use fullcircle::{ClientId, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet};
use fullcircle_quic::{AddressLimits, ClientSocket, Identity, Network, QuicError, ServerSocket, Trust};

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

        // Their thread ends with the last of them, as it would with the process. Each farewell takes over 75 ms.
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
