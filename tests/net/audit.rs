//! The harness notices a client that has any part of an actor wrong.

use gas_core::__private::core_net::{PARTS, lose_part};
use gas_core::{Bundle, BundleId, World};
use gas_net::sim::{Divergence, Harness};

use crate::{fight::*, game::*};

#[test]
fn a_client_that_loses_any_part_fails_the_check_by_that_name() {
    const KIT: BundleId = BundleId::new("Kit");
    let schema = builder()
        .bundle(KIT, Bundle::new().effect(WARD))
        .build()
        .unwrap();
    for part in PARTS {
        let mut world = World::new(schema.clone());
        let hero = spawn_hero(&mut world, Some(ANN));
        let mut net = Harness::with_host(
            gas_net::Server::new(world, Default::default()),
            Engine::default(),
            lag(0),
            1,
        );
        net.join();
        net.settle().unwrap();
        // With these the hero has something in every part.
        net.world_mut(SERVER).set_avatar(hero, Some(7)).unwrap();
        net.world_mut(SERVER).grant_bundle(hero, KIT).unwrap();
        net.world_mut(SERVER).activate::<Sway>(hero).unwrap();
        net.settle().unwrap();

        lose_part(net.world_mut(ANN), hero, part);
        let Err(Divergence::Differs { difference, .. }) = net.check() else {
            panic!("losing `{part}` went unnoticed");
        };
        assert!(
            difference.starts_with(&format!("{part}: ")),
            "{part}: {difference}"
        );
    }
}
