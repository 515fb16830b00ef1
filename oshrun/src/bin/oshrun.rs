//! The `oshrun` command.

fn main() -> std::process::ExitCode {
    oshrun::main()
}
