//! Carrying out the orders that concern players.

use fullcircle::{ClientId, Server};
use fullcircle_quic::ServerSocket;
use serde_json::{Value, json};
use tracing::info;

use super::Answer;
use crate::admission::{Admission, everyone, with_reason};
use crate::{AddressRange, Ban, Banned, KICKED};

fn describe(server: &Server, socket: &ServerSocket, client: ClientId) -> Value {
    json!({
        "client": client.to_string(),
        "name": server.name_of(client),
        "account": server.account_of(client),
        "address": socket.address_of(client),
        "entity": server.seat_of(client).map(|seat| seat.entity),
    })
}

pub fn list_players(server: &Server, socket: &ServerSocket) -> Answer {
    Ok(everyone(server).map(|client| describe(server, socket, client)).collect())
}

/// A ban if there is an `admission` to tell, and otherwise a kick.
pub fn remove_player(
    server: &mut Server,
    socket: &ServerSocket,
    (named, reason): (&str, String),
    admission: Option<&mut Admission>,
) -> Answer {
    let client = everyone(server).find(|client| client.to_string() == named);
    let client = client.ok_or_else(|| format!("there is no client {named:?}; `players` lists them"))?;
    let described = describe(server, socket, client);
    if let Some(admission) = admission {
        let address =
            socket.address_of(client).map(|address| Banned::Address(AddressRange::around(address.ip())));
        let who = server.account_of(client).map(|account| Banned::Account(account.into())).or(address);
        let who = who.ok_or("this player has no account and no address, so there is nothing to ban")?;
        admission.ban(Ban { who, reason: reason.clone() }, server, socket)?;
        info!(%client, reason, "banned");
    } else {
        server.disconnect(client, &with_reason(KICKED, &reason));
    }
    Ok(vec![described])
}
