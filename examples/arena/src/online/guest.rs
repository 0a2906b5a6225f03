//! A client with its socket.

use std::time::Duration;

use gas_core::prelude::*;
use gas_net::udp::{ConnectToken, UdpClient};
use gas_net::{Client, Status};

use crate::game::{self, Field};
use crate::{Outcome, cli};

pub(crate) struct Guest {
    pub(crate) client: Client,
    pub(crate) field: Field,
    udp: UdpClient,
    seed: u64,
}

impl Guest {
    pub(crate) fn connect(
        schema: Schema,
        token: ConnectToken,
        link: cli::Link,
        seed: u64,
    ) -> Outcome<Self> {
        let client = game::client(schema);
        let mut guest = Self {
            client,
            field: Field::default(),
            udp: UdpClient::connect(token)?,
            seed,
        };
        guest.set_link(link);
        Ok(guest)
    }

    /// Sets the lag and loss that are added to the real network's.
    pub(crate) fn reload(&mut self, schema: Schema) -> Result<(), gas_core::LoadError> {
        self.client.world_mut().with(&mut self.field).reload(schema)
    }

    pub(crate) fn set_link(&mut self, link: cli::Link) {
        self.udp.simulate(link.conditions(), self.seed);
    }

    /// Receives, runs the ticks that are due with `input` after each, and sends.
    /// Losing the connection is an error.
    pub(crate) fn turn(
        &mut self,
        now: Duration,
        mut input: impl FnMut(&mut World, &mut Field) -> Result<(), Error>,
    ) -> Outcome {
        self.udp.receive(now, &mut self.client)?;
        let mut ticked = false;
        while self.client.tick_with_host(now, &mut self.field) {
            self.field.survey(self.client.world());
            input(self.client.world_mut(), &mut self.field)?;
            ticked = true;
        }
        if let Status::Disconnected(reason) = self.client.status() {
            return Err(format!("disconnected: {reason}").into());
        }
        if ticked || !self.client.is_connected() {
            self.udp.send(now, &mut self.client)?;
        }
        Ok(())
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.udp.close(&mut self.client);
    }
}
