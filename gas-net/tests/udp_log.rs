//! What the UDP transport writes through `log`. A logger is global, so this has a process to itself.
#![cfg(feature = "udp")]

use gas_core::{PlayerId, Schema, World};
use gas_net::{
    Client, ClientConfig, Server, ServerConfig,
    udp::{ConnectToken, PrivateKey, UdpClient, UdpServer},
};
use std::{sync::Mutex, time::Duration};

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_session_that_either_end_has_closed_logs_nothing() {
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let (key, ann) = (PrivateKey::generate(), PlayerId::new(1));
    for by_server in [true, false] {
        let schema = Schema::builder().build().unwrap();
        let mut server = Server::new(World::new(schema.clone()), ServerConfig::new());
        let mut client = Client::new(schema, ClientConfig::new());
        let mut listener = UdpServer::loopback(0, &key).unwrap();
        let token = ConnectToken::new(&key, listener.address(), ann).unwrap();
        let mut socket = UdpClient::connect(token).unwrap();
        for frame in 0..400 {
            let now = Duration::from_secs(frame) / 60;
            listener.receive(now, &mut server).unwrap();
            listener.send(now, &mut server).unwrap();
            socket.receive(now, &mut client).unwrap();
            socket.send(now, &mut client).unwrap();
            assert!(frame != 200 || server.is_connected(ann));
            match frame {
                200 if by_server => listener.close(ann, &mut server),
                200 => socket.close(&mut client),
                _ => std::thread::sleep(Duration::from_micros(200)),
            }
        }
        assert!(!server.is_connected(ann) && !client.is_connected());
    }
    assert_eq!(*LINES.0.lock().unwrap(), [""; 0]);
}
