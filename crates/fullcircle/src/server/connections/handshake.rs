//! Reading a client's first message.

use crate::Rejection;
use crate::text::printable;
use crate::wire::message::{self, Hello, Versions};

pub const NOT_UNDERSTOOD: &str = "the server could not understand this client";

/// An error says why the client is refused.
pub fn read_hello(bytes: &[u8]) -> Result<Hello, (Rejection, String)> {
    let malformed = |reason: &str| (Rejection::Malformed, reason.to_owned());
    let (theirs, rest) = Versions::split(bytes).map_err(|_| malformed("this is a Fullcircle server"))?;
    check_versions(theirs).map_err(|reason| (Rejection::Incompatible, reason))?;
    let mut hello: Hello = message::decode(rest).map_err(|_| malformed(NOT_UNDERSTOOD))?;
    (hello.name, hello.vehicle) = (printable(&hello.name), hello.vehicle.as_deref().map(printable));
    Ok(hello)
}

/// An error is the reason for refusing.
fn check_versions(theirs: Versions) -> Result<(), String> {
    let ours = Versions::OURS;
    for (what, server, client) in
        [("protocol", ours.protocol, theirs.protocol), ("physics", ours.physics, theirs.physics)]
    {
        if server != client {
            let older = if server < client { "server" } else { "client" };
            return Err(format!(
                "the server has {what} version {server} and the client has {what} version {client}; \
                 update the {older}"
            ));
        }
    }
    Ok(())
}
