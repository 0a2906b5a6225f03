//! The command line.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, value_parser};
use gas_net::sim::Conditions;

use crate::game::Script;

/// Where `server` leaves connect tokens and `client` looks for one, unless told otherwise.
const TOKEN_FOLDER: &str = "arena-tokens";

/// The longest round trip that can be asked for, in milliseconds.
pub(crate) const MAX_RTT_MS: u32 = 2000;

/// The reference game for gas.
///
/// With no command, two bots have a short fight over UDP on this machine, with added lag and loss,
/// and each is checked against the server.
#[derive(Debug, Parser)]
#[command(name = "arena", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Play a match of bots in virtual time, and report on it
    Sim(Sim),
    /// Host a match over encrypted UDP
    Server(Server),
    /// Join a server as a bot
    Client(Client),
    /// Play in a window, against bots or on a server
    Play(Play),
}

/// What is added to the link between a client and the server.
#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Link {
    /// Round trip, in milliseconds
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true, value_parser = value_parser!(u32).range(..=i64::from(MAX_RTT_MS)))]
    pub(crate) rtt_ms: u32,
    /// The most that a packet is early or late, in milliseconds
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true, value_parser = value_parser!(u32).range(..=1000))]
    pub(crate) jitter_ms: u32,
    /// Share of packets lost each way, from 0 to 1
    #[arg(long, value_name = "F", default_value_t = 0.0, allow_negative_numbers = true, value_parser = share)]
    pub(crate) loss: f64,
}

impl Link {
    pub(crate) fn conditions(self) -> Conditions {
        Conditions::new()
            .round_trip(Duration::from_millis(self.rtt_ms.into()))
            .jitter(Duration::from_millis(self.jitter_ms.into()))
            .loss(self.loss)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("expected a share from 0 to 1, such as 0.05 for 5%")
}

#[derive(Debug, Args)]
pub(crate) struct Files {
    /// Read the data files from this folder, and again whenever one is saved
    #[arg(long, value_name = "FOLDER")]
    pub(crate) data: Option<PathBuf>,
}

/// Whom the server adds to the players.
#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Cast {
    /// Heroes that the server plays
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(..=32))]
    pub(crate) bots: u8,
    /// Minions
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(..=64))]
    pub(crate) minions: u8,
    /// Decides crits and the bots' choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
}

#[derive(Debug, Args)]
pub(crate) struct Sim {
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Decides crits, the bots' choices and the link's luck
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        allow_negative_numbers = true
    )]
    pub(crate) seed: u64,
    /// Bots, each on its own client
    #[arg(long, value_name = "N", default_value_t = 4, allow_negative_numbers = true, value_parser = value_parser!(u16).range(1..=256))]
    pub(crate) clients: u16,
    /// How long the bots play, in virtual time
    #[arg(long, value_name = "N", default_value_t = 30, allow_negative_numbers = true, value_parser = value_parser!(u32).range(1..=86_400))]
    pub(crate) seconds: u32,
    #[command(flatten)]
    pub(crate) link: Link,
    /// How the bots play
    #[arg(long, value_enum, default_value_t = Script::Brawl)]
    pub(crate) script: Script,
}

#[derive(Debug, Args)]
pub(crate) struct Server {
    #[command(flatten)]
    pub(crate) files: Files,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    pub(crate) bind: IpAddr,
    /// The address that clients reach it at, if that is another
    #[arg(long, value_name = "IP")]
    pub(crate) public: Option<IpAddr>,
    /// The UDP port. With 0 the system chooses; tokens name it either way
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) port: u16,
    /// The folder to keep fresh connect tokens in
    #[arg(long, value_name = "FOLDER", default_value = TOKEN_FOLDER)]
    pub(crate) tokens: PathBuf,
    /// Stop after this long
    #[arg(long, value_name = "N")]
    pub(crate) seconds: Option<u32>,
    #[command(flatten)]
    pub(crate) cast: Cast,
}

#[derive(Debug, Args)]
pub(crate) struct Client {
    #[command(flatten)]
    pub(crate) files: Files,
    /// A connect token, or the server's folder to take one from
    #[arg(long, value_name = "PATH", default_value = TOKEN_FOLDER)]
    pub(crate) token: PathBuf,
    /// How long to play
    #[arg(long, value_name = "N", default_value_t = 30)]
    pub(crate) seconds: u32,
    /// Decides the bot's choices and the added link's luck
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) link: Link,
}

#[derive(Debug, Args)]
pub(crate) struct Play {
    #[command(flatten)]
    pub(crate) files: Files,
    /// Join a server, with a connect token or the server's folder of them
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = TOKEN_FOLDER, conflicts_with_all = ["bots", "minions"])]
    pub(crate) join: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) link: Link,
    #[command(flatten)]
    pub(crate) cast: Cast,
}
