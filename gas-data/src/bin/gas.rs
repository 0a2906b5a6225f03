//! The `gas` command, which knows no game.

fn main() -> std::process::ExitCode {
    gas_data::command(gas_data::Loader::new(), None)
}
