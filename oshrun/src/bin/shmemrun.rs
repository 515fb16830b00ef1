//! The `shmemrun` command.

fn main() -> std::process::ExitCode {
    oshrun::main()
}
