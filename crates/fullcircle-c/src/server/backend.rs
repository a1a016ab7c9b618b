//! What a server's handle stands for.

use std::ops::{Deref, DerefMut};

use fullcircle::Server;

use super::host::Hosted;
use crate::error::{Failure, FcResult, Outcome};

pub enum Backend {
    /// A server that the caller drives.
    Bare(Box<Server>),
    Hosted(Box<Hosted>),
}

impl Backend {
    /// For the work that a host does itself. Packets that went round it would miss its tokens and bans.
    pub fn bare(&mut self) -> Outcome<&mut Server> {
        match self {
            Self::Bare(server) => Ok(server),
            Self::Hosted(_) => Err(Self::belongs_to_host()),
        }
    }

    pub fn belongs_to_host() -> Failure {
        let message = "this server belongs to a host, which does that itself; see the `fc_host` functions";
        Failure::new(FcResult::FcErrorRefused, message)
    }
}

impl Deref for Backend {
    type Target = Server;

    fn deref(&self) -> &Server {
        match self {
            Self::Bare(server) => server,
            Self::Hosted(hosted) => hosted.host.server(),
        }
    }
}

impl DerefMut for Backend {
    fn deref_mut(&mut self) -> &mut Server {
        match self {
            Self::Bare(server) => server,
            Self::Hosted(hosted) => hosted.host.server_mut(),
        }
    }
}
