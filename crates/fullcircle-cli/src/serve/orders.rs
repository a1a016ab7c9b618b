//! Carrying out what `fullcircle admin` asks.

use fullcircle::{ClientId, Server};
use fullcircle_assets::{Ban, Banned, Network};
use fullcircle_quic::ServerSocket;
use serde_json::{Value, json};
use tracing::info;

use super::door::{Door, with_reason};
use crate::admin::{Answer, Order};
use crate::args::KICKED;

fn everyone(server: &Server) -> Vec<ClientId> {
    server.players().map(|(client, _)| client).chain(server.absent()).collect()
}

pub fn obey(order: Order, server: &mut Server, socket: &ServerSocket, door: &mut Door) -> Answer {
    let describe = |client: ClientId| -> Value {
        json!({
            "client": client.to_string(),
            "name": server.name_of(client),
            "account": server.account_of(client),
            "address": socket.address_of(client),
            "entity": server.seat_of(client).map(|seat| seat.entity),
        })
    };
    let (Order::Kick { client: named, reason } | Order::Ban { client: named, reason }) = &order else {
        return Ok(everyone(server).into_iter().map(describe).collect());
    };
    let client = everyone(server).into_iter().find(|client| client.to_string() == *named);
    let client = client.ok_or_else(|| format!("there is no client {named:?}; `players` lists them"))?;
    let described = describe(client);
    if let Order::Kick { .. } = order {
        server.disconnect(client, &with_reason(KICKED, reason));
    } else {
        let address = socket.address_of(client).map(|address| Banned::Address(Network::around(address.ip())));
        let who = server.account_of(client).map(|account| Banned::Account(account.into())).or(address);
        let who = who.ok_or("this player is away and has no account, so there is nothing to ban")?;
        door.ban(Ban { who, reason: reason.clone() })?;
        info!(%client, reason, "banned");
        enforce_bans(server, socket, door);
    }
    Ok(vec![described])
}

pub fn enforce_bans(server: &mut Server, socket: &ServerSocket, door: &Door) {
    for client in everyone(server) {
        if let Err((_, reason)) = door.check_bans(server.account_of(client), socket.address_of(client)) {
            server.disconnect(client, &reason);
        }
    }
}
