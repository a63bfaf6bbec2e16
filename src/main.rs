//! The `palimpsest` command.

/// A seventh of the time of indexing went to the system's allocator.
#[cfg(unix)]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    palimpsest::cli::main()
}
