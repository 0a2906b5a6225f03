use std::time::{Duration, Instant};

use gas_net::sim::{Conditions, Harness, Side};
use gas_net::{Server, ServerConfig};

use super::*;
use crate::game::{Field, JUMP, Kind, Referee, tag};

#[test]
fn editing_a_data_ability_changes_a_running_match() -> Outcome {
    let folder = tempfile::tempdir()?;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/data"))? {
        let file = file?;
        std::fs::copy(file.path(), folder.path().join(file.file_name()))?;
    }
    let (mut tuning, schema) = Tuning::open(Some(folder.path()))?;
    let server = Server::new(
        World::new(schema.clone()),
        ServerConfig::new().live_tuning(),
    );
    let link = Conditions::new()
        .round_trip(Duration::from_millis(150))
        .loss(0.05);
    let mut net = Harness::with_host(server, Field::default(), link, 1);
    let player = net.join_with_host(game::client(schema), Field::default());
    let hero = Referee::spawn(net.world_mut(Side::Server), Kind::Hero, Some(player))?;
    // Whether the hero is in the air and winded, on its client at once and then on the server.
    let jump = |net: &mut Harness<Field>| -> Outcome<[[bool; 2]; 2]> {
        let state = |world: &World| {
            world
                .actor(hero)
                .map(|hero| [tag::STATE_AIRBORNE, tag::STATE_WINDED].map(|tag| hero.has_tag(tag)))
        };
        net.run(180);
        net.world_mut(player).activate_id(hero, JUMP)?;
        let predicted = state(net.world(player))?;
        net.run(25);
        Ok([predicted, state(net.world(Side::Server))?])
    };
    assert_eq!(jump(&mut net)?, [[true, false]; 2]);

    let moves = folder.path().join("moves.toml");
    let tiring = r#"{ do = "commit" }, { do = "apply", effect = "Winded", to = "self" },"#;
    std::fs::write(
        &moves,
        std::fs::read_to_string(&moves)?.replace(r#"{ do = "commit" },"#, tiring),
    )?;
    let (start, mut reloaded) = (Instant::now(), false);
    while !reloaded {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "the edit was not noticed"
        );
        crate::online::rest();
        tuning.follow(|schema| {
            reloaded = true;
            [Side::Server, player.into()]
                .into_iter()
                .try_for_each(|side| net.world_mut(side).reload(schema.clone()))
        });
    }
    assert_eq!(jump(&mut net)?, [[true, true]; 2]);
    assert!(net.client(player).is_connected());
    net.hold_server(true);
    Ok(net.settle()?)
}
