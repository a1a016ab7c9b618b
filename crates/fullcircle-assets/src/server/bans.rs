//! Who may not join.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::FileError;
use crate::reading::text::Text;
use crate::reading::toml_file;

const FORMAT: i64 = 1;
const MAX_BYTES: usize = 4 << 20;
const HELP: &str = "each [[bans]] has an `account` or an `address`, and may have a `reason`";

/// One address, or a network such as `192.0.2.0/24`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Network(IpNet);

impl Network {
    /// What one household has: this IPv4 address, or the /64 that this IPv6 address is in.
    pub fn around(address: IpAddr) -> Self {
        let address = address.to_canonical();
        Self(IpNet::new(address, 64).map_or(address.into(), |network| network.trunc()))
    }

    /// Whether an address is in it.
    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }

    /// Its address, and the length of its prefix.
    pub fn parts(&self) -> (IpAddr, u8) {
        (self.0.addr(), self.0.prefix_len())
    }
}

impl FromStr for Network {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let one = || text.trim().parse().map(|address: IpAddr| address.to_canonical().into());
        let network = text.trim().parse().or_else(|_| one());
        network
            .map(Self)
            .map_err(|_| "this is no address such as 192.0.2.7, and no network such as 192.0.2.0/24")
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Network> for String {
    fn from(network: Network) -> Self {
        network.to_string()
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whom a ban is on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Banned {
    /// A token's `sub`.
    Account(String),
    /// Whoever connects from there.
    Address(Network),
}

/// One entry of the list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ban {
    /// Who.
    #[serde(flatten)]
    pub who: Banned,
    /// What they are told. It may be empty.
    pub reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    account: Option<String>,
    address: Option<Network>,
    reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct List {
    #[allow(dead_code, reason = "it is checked before the rest is read")]
    format: Option<u32>,
    bans: Vec<Entry>,
}

/// Reads a list of up to 4 MiB. A file that is not there is an empty list.
pub fn load_bans(path: &Path) -> Result<Vec<Ban>, FileError> {
    parse(&read(path)?)
}

/// What a list's file should hold with one more ban. Its comments stay.
pub fn with_ban(path: &Path, ban: &Ban) -> Result<String, FileError> {
    let text = read(path)?;
    let entry = toml::to_string(ban).map_err(|error| text.error(error))?;
    let longer = format!("{}\n\n[[bans]]\n{entry}", text.content.trim_end());
    parse(&Text::decode(path, longer.as_bytes(), MAX_BYTES)?).map(|_| longer.trim_start().into())
}

fn read(path: &Path) -> Result<Text, FileError> {
    match path.try_exists() {
        Ok(false) => Text::decode(path, &[], MAX_BYTES),
        _ => Text::read(path, MAX_BYTES),
    }
}

fn parse(text: &Text) -> Result<Vec<Ban>, FileError> {
    crate::reading::recovery::read_all(text.clone(), |text| read_entries(&text))
}

fn read_entries(text: &Text) -> Result<Vec<Ban>, FileError> {
    let table = toml_file::parse(text, HELP)?;
    toml_file::check_format(text, table.get_ref(), FORMAT)?;
    let list: List = toml_file::deserialize(text, table, HELP)?;
    let mut bans = Vec::new();
    for (index, Entry { account, address, reason }) in list.bans.into_iter().enumerate() {
        if account.is_none() && address.is_none() {
            return Err(toml_file::error_in(text, &format!("bans.{index}"), "it names nobody").help(HELP));
        }
        let named = account.map(Banned::Account).into_iter().chain(address.map(Banned::Address));
        bans.extend(named.map(|who| Ban { who, reason: reason.clone() }));
    }
    Ok(bans)
}
