//! The text formats that we read ourselves.

use std::io::Write;
use std::time::Duration;

use fullcircle::Packet;
use fullcircle::sim::def;
use fullcircle::sim::level::Level;
use fullcircle_assets::load_level;
use fullcircle_lab::{BadLink, Link, Trace};
use tempfile::NamedTempFile;

fn file_of(data: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::with_suffix(".csv").expect("there is a temporary folder");
    file.write_all(data).expect("it has room");
    file
}

/// A circuit, which is made into a level.
pub fn circuits(data: &[u8]) -> bool {
    load_level(file_of(data).path())
        .map(|file| Level::new(&file.level).expect("what is read is sound"))
        .is_ok()
}

/// A link trace, which packets are sent over.
pub fn traces(data: &[u8]) -> bool {
    let Ok(trace) = Trace::load(file_of(data).path()) else { return false };
    let (link, mut lanes) = (def!(Link { traces: Some([trace.clone(), trace]) }), BadLink::new(0, 0));
    for step in 0..40 {
        let now = Duration::from_millis(step * step * step);
        lanes.send_up(&link, Packet::Datagram(vec![0; 1000]), now);
        lanes.send_up(&link, Packet::Message(vec![0; 4000]), now);
        while lanes.receive_up(now).is_some() {}
    }
    true
}

/// Sound inputs for [`circuits`].
pub fn circuit_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "0,0,4,4\n60,0,4,4\n60,80,4,4\n",
        "# x_m,y_m,w_tr_right_m,w_tr_left_m\n-1.5,0,4,5\n50,0,4.25,4\n70,40,4,4\n0,6e1,3,4\n",
        "x,y,z_m,bank_deg,right,left\n0,0,0,0,4,4\n60,0,5,18,4,4\n60,80,2,-3,4,4\n",
        "\u{feff}Ring\r\n\r\n\"x_m\";y_m;w_tr_right_m;w_tr_left_m\r\n0,5;0;4;4\r\n60;0;4;4\r\n60;80,5;4;4\r\n",
    ];
    seeds.map(Vec::from).into()
}

/// Sound inputs for [`traces`].
pub fn trace_seeds() -> Vec<Vec<u8>> {
    ["0\n0\n5\n12\n900\n", "\u{feff}# a comment\r\n1\r\n\r\n4294967295"].map(Vec::from).into()
}
