//! Real sockets on loopback.

use std::time::Duration;

use fullcircle::{ClientId, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet};
use fullcircle_quic::{ClientSocket, Identity, Network, QuicError, ServerSocket, Trust};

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
