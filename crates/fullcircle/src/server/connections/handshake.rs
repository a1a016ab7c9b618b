//! Reading a client's first message.

use fullcircle_sim::model::Models;

use crate::Rejection;
use crate::text::printable;
use crate::wire::message::{self, Hello, Versions};

pub const NOT_UNDERSTOOD: &str = "the server could not understand this client";

/// An error says why the client is refused.
pub fn read_hello(bytes: &[u8], models: &Models) -> Result<Hello, (Rejection, String)> {
    let malformed = |reason: &str| (Rejection::Malformed, reason.to_owned());
    let (theirs, rest) = Versions::split(bytes).map_err(|_| malformed("this is a Fullcircle server"))?;
    check_versions(theirs).map_err(|reason| (Rejection::Incompatible, reason))?;
    let mut hello: Hello = message::decode(rest).map_err(|_| malformed(NOT_UNDERSTOOD))?;
    check_models(models, &std::mem::take(&mut hello.models))
        .map_err(|reason| (Rejection::Incompatible, reason))?;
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

/// An error is the reason for refusing. A client may have more models than the server.
fn check_models(ours: &Models, theirs: &[(String, u32)]) -> Result<(), String> {
    ours.versions().try_for_each(|(name, server)| match theirs.iter().find(|model| model.0 == name) {
        None => Err(format!("the client lacks the model {name:?}, of which the server has version {server}")),
        Some(&(_, client)) if client != server => Err(format!(
            "the server has version {server} of the model {name:?}, and the client has version {client}"
        )),
        Some(_) => Ok(()),
    })
}
