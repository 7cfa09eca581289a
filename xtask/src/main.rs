//! `cargo xtask`: builds, runs, tests and measures Throng.

mod addon;
mod bench;
mod demo;
mod export;
mod godot;
#[cfg(test)]
mod layers;
mod lint;
mod listing;
mod notices;
mod package;
mod platform;
mod platforms;
mod project;
mod shell;
mod test;
mod toolchain;
mod tour;

use std::process::ExitCode;

use clap::Parser;

/// Builds, runs, tests and measures Throng.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Builds the addon as users get it, into godot/addons/throng/.
    Build(addon::Options),
    /// Builds the addon and makes its zip, in target/.
    Package(package::Options),
    /// Builds the addon and runs a demo.
    Demo(demo::Options),
    /// Exports a demo as a game, into target/games/.
    Export(demo::Export),
    /// Runs the linters and every test, and installs what they need.
    Test(test::Options),
    /// Runs a benchmark beside its peers.
    Bench(bench::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Build(options) => options.build().map(drop),
        Task::Package(options) => package::run(&options),
        Task::Demo(options) => demo::run(&options),
        Task::Export(options) => demo::export(&options),
        Task::Test(options) => test::run(&options),
        Task::Bench(options) => bench::run(&options),
    };
    // With no backtrace, which would push the cause off the screen.
    result.inspect_err(|error| eprintln!("Error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
