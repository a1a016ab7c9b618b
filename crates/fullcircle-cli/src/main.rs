//! The `fullcircle` command: every tool, for the stock game.

/// A large server mostly waits for memory, and this keeps it in huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    fullcircle_cli::main(fullcircle_sandbox::game())
}
