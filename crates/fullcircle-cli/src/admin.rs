//! `fullcircle admin`, and what it says to a server.

use std::net::SocketAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::output::{plain, print, table};
use crate::{Failure, files};

#[derive(clap::Args)]
pub struct Admin {
    /// The file that `serve --admin` has written
    file: PathBuf,
    #[command(subcommand)]
    order: Order,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// List everyone who is in the game or away
    Players,
    /// Disconnect a player, and give up their seat
    Kick {
        /// A client, as `players` shows it
        client: String,
        /// What they are told
        #[arg(long, value_name = "TEXT", default_value = "")]
        reason: String,
    },
    /// Add a player's account, or else their address, to the server's --bans
    Ban {
        /// A client, as `players` shows it
        client: String,
        /// What they are told
        #[arg(long, value_name = "TEXT", default_value = "")]
        reason: String,
    },
}

/// The players that an order concerned, or why it was not carried out.
pub type Answer = Result<Vec<Value>, String>;

/// What `serve --admin` writes. Whoever can read it can give orders.
#[derive(Serialize, Deserialize)]
pub struct Access {
    pub address: SocketAddr,
    pub secret: String,
}

impl Admin {
    pub fn run(self) -> Result<(), Failure> {
        let access = files::read_short(&self.file).ok().and_then(|text| serde_json::from_str(&text).ok());
        let Some(Access { address, secret }) =
            access.filter(|access: &Access| access.address.ip().is_loopback())
        else {
            let file = self.file.display();
            return Err(Failure::Usage(format!(
                "{file} cannot be read as what a running `serve --admin` writes"
            )));
        };
        let request = minreq::post(format!("http://{address}/"))
            .with_header("Authorization", format!("Bearer {secret}"));
        let response =
            request.with_body(crate::output::json(&self.order)?.to_string()).with_timeout(10).send();
        let answer =
            response.ok().and_then(|response| serde_json::from_slice::<Answer>(response.as_bytes()).ok());
        let players = answer
            .unwrap_or_else(|| Err("the server did not answer; is it running?".into()))
            .map_err(Failure::Other)?;
        if self.json {
            return print(format_args!("{:#}", serde_json::json!({ "players": players })));
        }
        let keys = ["client", "name", "account", "address", "entity"];
        let rows = players.iter().map(|player| keys.map(|key| plain(&player[key])));
        print(table([keys.map(String::from)].into_iter().chain(rows)))
    }
}
