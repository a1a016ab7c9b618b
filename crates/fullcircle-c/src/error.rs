//! Result codes and their messages, and the guard that no panic passes.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fullcircle::recording::{GhostError, PlaybackError, RecordingError};
use fullcircle::save::SaveError;
use fullcircle::sim::{DefError, WorldError};
use fullcircle::{PropertyError, Refusal, SendError, ServerError};
use fullcircle_assets::FileError;
use fullcircle_host::HostError;
use fullcircle_quic::QuicError;

use crate::float_mode;
use crate::memory::c_text;

/// What came of a call. Later releases may add errors.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FcResult {
    /// It worked.
    FcOk = 0,
    /// There was nothing to give, or to do. This is no error.
    FcNone = 1,
    /// A pointer is null, or is not aligned.
    FcErrorPointer = -1,
    /// A handle is zero, has been destroyed, or is of another sort.
    FcErrorHandle = -2,
    /// Another call is using that handle.
    FcErrorBusy = -3,
    /// A struct's `size` is not set, or the program was built with another release's header.
    FcErrorSize = -4,
    /// A number, a choice or a text is not allowed.
    FcErrorArgument = -5,
    /// No entity, client, trigger, kind or field has that id or name, or has it any more.
    FcErrorNotFound = -6,
    /// It cannot be done as things are.
    FcErrorRefused = -7,
    /// The client is not in a game.
    FcErrorNotJoined = -8,
    /// A vehicle, a level or a model cannot work.
    FcErrorDefinition = -9,
    /// A file, a save, a recording or a ghost cannot be used.
    FcErrorFile = -10,
    /// A socket or an identity cannot be made.
    FcErrorNetwork = -11,
    /// This machine computes differently, or a model does not repeat itself.
    FcErrorInexact = -12,
    /// A bug in Fullcircle. The handles of that call can only be destroyed.
    FcErrorPanic = -13,
    /// A host could not listen, start a thread or write its last save.
    FcErrorHost = -14,
}

#[derive(Debug)]
pub struct Failure {
    code: FcResult,
    message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub const NONE: Self = Self { code: FcResult::FcNone, message: String::new() };

    pub fn new(code: FcResult, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn argument(message: impl Display) -> Self {
        Self::new(FcResult::FcErrorArgument, message)
    }

    pub fn not_found(what: impl Display) -> Self {
        Self::new(FcResult::FcErrorNotFound, format_args!("there is no {what}"))
    }

    /// For a number that should have been one of a family of constants.
    pub fn choice(value: u32, family: &str) -> Self {
        Self::argument(format_args!("{value} is none of the {family} constants"))
    }

    pub fn not_joined() -> Self {
        Refusal::NotJoined.into()
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub fn guard(body: impl FnOnce() -> Outcome) -> FcResult {
    // What a panic leaves half changed is behind a lock, which it poisons.
    let outcome = catch_unwind(AssertUnwindSafe(|| float_mode::in_standard(body))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let message = format_args!("Fullcircle has a bug; please report it: {}", text.unwrap_or("a panic"));
        Err(Failure::new(FcResult::FcErrorPanic, message))
    });
    let Err(Failure { code, message }) = outcome else { return FcResult::FcOk };
    if code != FcResult::FcNone {
        // A thread that is ending may have lost its slot already.
        let _ = LAST_ERROR.try_with(|last| last.replace(c_text(&message)));
    }
    code
}

/// The message of this thread's last error, or empty text. It lasts until this thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn fc_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

impl From<WorldError> for Failure {
    fn from(error: WorldError) -> Self {
        let code = match error {
            WorldError::NoSuchEntity(_) | WorldError::NoSuchKind(_) | WorldError::NoSuchField(_) => {
                FcResult::FcErrorNotFound
            }
            WorldError::NotAProxy(_) | WorldError::NoRoom | WorldError::Joint(_) => FcResult::FcErrorRefused,
            _ => FcResult::FcErrorArgument,
        };
        Self::new(code, error)
    }
}

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        match error {
            ServerError::World(error) => error.into(),
            ServerError::Send(error) => error.into(),
            ServerError::Property(PropertyError::TooMany) => Self::new(FcResult::FcErrorRefused, error),
            ServerError::Property(_) | ServerError::TooEarly(_) => Self::argument(error),
            ServerError::NoSuchClient(_) | ServerError::NoSuchTrigger(_) => {
                Self::new(FcResult::FcErrorNotFound, error)
            }
            _ => Self::new(FcResult::FcErrorRefused, error),
        }
    }
}

impl From<SendError> for Failure {
    fn from(error: SendError) -> Self {
        match error {
            SendError::NotJoined => Self::not_joined(),
            SendError::TooLong => Self::argument(error),
            _ => Self::new(FcResult::FcErrorRefused, error),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NotJoined => Self::new(FcResult::FcErrorNotJoined, refusal),
            _ => Self::new(FcResult::FcErrorRefused, refusal),
        }
    }
}

impl From<DefError> for Failure {
    fn from(error: DefError) -> Self {
        Self::new(FcResult::FcErrorDefinition, error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let mend = error.mend().map(|mend| format!("; {mend}")).unwrap_or_default();
        Self::new(FcResult::FcErrorFile, format_args!("{error}{mend}"))
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        Self::new(FcResult::FcErrorFile, error)
    }
}

impl From<RecordingError> for Failure {
    fn from(error: RecordingError) -> Self {
        Self::new(FcResult::FcErrorFile, error)
    }
}

impl From<PlaybackError> for Failure {
    fn from(error: PlaybackError) -> Self {
        match error {
            PlaybackError::Ghost(error) => error.into(),
            PlaybackError::Recording(error) => error.into(),
            _ => Self::argument(error),
        }
    }
}

impl From<GhostError> for Failure {
    fn from(error: GhostError) -> Self {
        let code = match error {
            GhostError::NoSuchEntity(_) | GhostError::UnknownKind(_) => FcResult::FcErrorNotFound,
            GhostError::NotAGhost | GhostError::TooNew(_) | GhostError::Corrupt(_) => FcResult::FcErrorFile,
            _ => FcResult::FcErrorRefused,
        };
        Self::new(code, error)
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        match error {
            HostError::File(error) => error.into(),
            HostError::Invalid(_) => Self::new(FcResult::FcErrorFile, error),
            _ => Self::new(FcResult::FcErrorHost, error),
        }
    }
}

impl From<QuicError> for Failure {
    fn from(error: QuicError) -> Self {
        Self::new(FcResult::FcErrorNetwork, error)
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::sync::Mutex;

    use super::*;
    use crate::handles::Registry;

    #[test]
    fn a_panic_becomes_an_error_and_spoils_only_its_own_handle() {
        let registry = Registry::<Mutex<u8>>::new("counter");
        let [spoilt, other] = [0, 0].map(|count| registry.add(Mutex::new(count)));
        assert_eq!(guard(|| registry.with(spoilt, |_| panic!("out of {}", 7))), FcResult::FcErrorPanic);
        assert!(unsafe { CStr::from_ptr(fc_last_error()) }.to_str().unwrap().ends_with("out of 7"));
        assert_eq!(guard(|| registry.with(spoilt, |_| Ok(()))), FcResult::FcErrorPanic);
        assert_eq!(guard(|| registry.with(other, |_| Ok(()))), FcResult::FcOk);
        assert_eq!(guard(|| registry.remove(spoilt)), FcResult::FcOk);
    }
}
