//! Why a command stopped, and the exit status that says so.

use std::fmt;
use std::process::ExitCode;

use fullcircle::ServerError;
use fullcircle::sim::DefError;
use fullcircle_assets::FileError;
use fullcircle_host::HostError;
use fullcircle_quic::QuicError;
use miette::{LabeledSpan, MietteDiagnostic, MietteHandlerOpts, NamedSource, Report};

use crate::log;

/// Why a command stopped.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// Bad arguments: status 2.
    Usage(String),
    /// A bad file: status 2.
    File(FileError),
    /// Anything else: status 1.
    Other(String),
}

impl Failure {
    /// Writes it to standard error, with the line that is wrong if it is in a file, and gives the exit status.
    pub fn report(self) -> ExitCode {
        let status = if matches!(self, Self::Other(_)) { 1 } else { 2 };
        match self {
            Self::Usage(message) | Self::Other(message) => log(format_args!("error: {message}")),
            Self::File(error) => {
                // Unwrapped, so that the file and line can be clicked and searched for.
                let _ = miette::set_hook(Box::new(|_| {
                    Box::new(MietteHandlerOpts::new().wrap_lines(false).context_lines(0).build())
                }));
                error.all().for_each(|error| log(format!("{:?}", quoting(error)).trim_end()));
            }
        }
        ExitCode::from(status)
    }
}

fn quoting(error: &FileError) -> Report {
    let mut diagnostic = MietteDiagnostic::new(error.to_string());
    diagnostic.help = error.mend().map(String::from);
    let Some((line, quote)) = error.line().zip(error.quote()) else { return diagnostic.into() };
    // Blank lines stand in for the rest, so that only the one line is shown, under its true number.
    let before = "\n".repeat(line - 1);
    let label = LabeledSpan::underline((before.len(), quote.len()));
    Report::new(diagnostic.with_label(label)).with_source_code(NamedSource::new(error.file(), before + quote))
}

/// On one line, for a log.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Other(message) => f.write_str(message),
            Self::File(error) => error.fmt(f).and(error.mend().map_or(Ok(()), |mend| write!(f, "; {mend}"))),
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl From<DefError> for Failure {
    fn from(error: DefError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        Self::Other(error.to_string())
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Invalid(message) => Self::Usage(message),
            HostError::File(error) => Self::File(error),
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<QuicError> for Failure {
    fn from(error: QuicError) -> Self {
        HostError::from(error).into()
    }
}

#[cfg(feature = "lab")]
impl From<fullcircle_lab::LabError> for Failure {
    fn from(error: fullcircle_lab::LabError) -> Self {
        use fullcircle_lab::LabError::{Definition, Unsuitable};
        match error {
            Unsuitable(_) | Definition(_) => Self::Usage(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}
