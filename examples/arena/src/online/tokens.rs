//! A folder stands in for a lobby. The server keeps it stocked with connect tokens, and each client
//! takes one out. The server's key never leaves its process.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gas_core::PlayerId;
use gas_net::udp::{ConnectToken, PrivateKey};

use crate::Outcome;

const STOCK: usize = 8;
const RESTOCK_EVERY: Duration = Duration::from_millis(250);
/// A token lasts five minutes, so one that is taken has at least three left.
const SHELF_LIFE: Duration = Duration::from_secs(120);
/// Well above the size of a token.
const MAX_FILE_BYTES: u64 = 1 << 16;

pub(super) struct Dispenser {
    folder: PathBuf,
    key: PrivateKey,
    address: SocketAddr,
    issued: u64,
    stock: Vec<(PathBuf, Instant)>,
    next_restock: Instant,
}

impl Dispenser {
    /// Makes the folder if need be, and replaces the tokens that an earlier server left in it.
    pub(super) fn open(folder: &Path, key: PrivateKey, address: SocketAddr) -> Outcome<Self> {
        fs::create_dir_all(folder)
            .and_then(|()| tokens_in(folder)?.iter().try_for_each(fs::remove_file))
            .map_err(|error| format!("cannot keep tokens in {}: {error}", folder.display()))?;
        let (folder, next_restock) = (folder.to_owned(), Instant::now());
        let mut dispenser = Self {
            folder,
            key,
            address,
            issued: 0,
            stock: Vec::new(),
            next_restock,
        };
        dispenser.restock()?;
        Ok(dispenser)
    }

    /// Replaces tokens that were taken or are getting old. Each is for a new player.
    pub(super) fn restock(&mut self) -> Outcome {
        let now = Instant::now();
        if now < self.next_restock {
            return Ok(());
        }
        self.next_restock = now + RESTOCK_EVERY;
        for (path, _) in self.stock.extract_if(.., |(path, made)| {
            now - *made > SHELF_LIFE || !path.exists()
        }) {
            // A client may have taken it.
            _ = fs::remove_file(path);
        }
        while self.stock.len() < STOCK {
            self.issued += 1;
            let token = ConnectToken::new(&self.key, self.address, PlayerId::new(self.issued))?;
            let path = self.folder.join(format!("player-{:04}.token", self.issued));
            write_secret(&path, &token.to_bytes())
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            self.stock.push((path, now));
        }
        Ok(())
    }
}

impl Drop for Dispenser {
    fn drop(&mut self) {
        self.stock
            .iter()
            .for_each(|(path, _)| _ = fs::remove_file(path));
    }
}

/// Writes a file that only this user can read, and that no one sees half written.
fn write_secret(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_extension("partial");
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .write(true)
        .create(true)
        .truncate(true)
        .open(&partial)?
        .write_all(bytes)?;
    fs::rename(partial, path)
}

/// The files in a folder that are named like ours, oldest first.
fn tokens_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut numbered = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let number = || {
            path.file_name()?
                .to_str()?
                .strip_prefix("player-")?
                .strip_suffix(".token")?
                .parse::<u64>()
                .ok()
        };
        numbered.extend(number().map(|number| (number, path.clone())));
    }
    numbered.sort();
    Ok(numbered.into_iter().map(|(_, path)| path).collect())
}

fn read_token(path: &Path) -> Outcome<ConnectToken> {
    let mut bytes = Vec::new();
    fs::File::open(path)?
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(ConnectToken::from_bytes(&bytes)?)
}

/// Reads a token file, or takes a token out of a server's folder.
pub(crate) fn take_token(path: &Path) -> Outcome<ConnectToken> {
    let taken = if path.is_dir() {
        // Of two clients that read the same file, only one can remove it.
        let claim = |file: &PathBuf| {
            read_token(file)
                .ok()
                .filter(|_| fs::remove_file(file).is_ok())
        };
        let files = tokens_in(path).map_err(Into::into);
        files.and_then(|files| {
            files
                .iter()
                .find_map(claim)
                .ok_or("it has none left".into())
        })
    } else {
        read_token(path)
    };
    taken.map_err(|error| {
        format!(
            "no connect token from {}: {error}. `arena server` makes them",
            path.display()
        )
        .into()
    })
}
