//! The `palimpsest` command.

fn main() -> std::process::ExitCode {
    palimpsest::cli::main()
}
