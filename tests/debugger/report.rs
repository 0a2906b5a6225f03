//! An actor as text.

use gas_core::prelude::*;

use crate::game::{Channel, HASTE, Outcome, Stats, alone, online, tag};

/// The lines under one heading of an actor's report.
fn section(world: &World, actor: ActorId, heading: &str) -> Vec<String> {
    let report = world.actor(actor).unwrap().to_string();
    let from_heading = report.lines().skip_while(|line| *line != heading);
    from_heading
        .skip(1)
        .map_while(|line| Some(line.strip_prefix("  ")?.to_owned()))
        .collect()
}

#[test]
fn tags_show_with_their_counts() -> Outcome {
    let (mut world, mage) = alone()?;
    world.apply(HASTE, mage)?;
    world.apply(HASTE, mage)?;
    world.add_tag(mage, tag::STATE_STUNNED)?;
    assert_eq!(
        section(&world, mage, "tags:"),
        ["State.Hasted x2", "State.Stunned, loose"]
    );
    Ok(())
}

#[test]
fn attributes_show_their_base_and_modifiers() -> Outcome {
    let (mut world, mage) = alone()?;
    world.apply(HASTE, mage)?;
    assert_eq!(
        section(&world, mage, "attributes:"),
        [
            "Stats.mana = 50",
            "Stats.speed = 650",
            "  base 600",
            "  +50 from Haste"
        ]
    );
    Ok(())
}

#[test]
fn effects_show_the_time_left_until_they_end() -> Outcome {
    let (mut world, mage) = alone()?;
    world.apply(HASTE, mage)?;
    (0..90).for_each(|_| world.tick());
    assert_eq!(section(&world, mage, "effects:"), ["Haste, 3.50s left"]);
    (90..300).for_each(|_| world.tick());
    assert_eq!(section(&world, mage, "effects:"), [""; 0]);
    Ok(())
}

#[test]
fn an_ability_shows_its_step_and_then_its_cooldown() -> Outcome {
    let (mut world, mage) = alone()?;
    let shown = |world: &World| section(world, mage, "abilities:");
    assert_eq!(shown(&world), ["Channel: ready"]);
    world.activate::<Channel>(mage)?;
    assert_eq!(
        shown(&world),
        ["Channel: running, after `activate`, delay -> `peak`"]
    );
    (0..60).for_each(|_| world.tick());
    assert_eq!(
        shown(&world),
        ["Channel: running, after `peak`, confirm -> `finish`"]
    );
    world.confirm(mage)?;
    assert_eq!(shown(&world), ["Channel: on cooldown for 3.00s"]);
    Ok(())
}

#[test]
fn a_blocked_ability_shows_the_first_reason() -> Outcome {
    let (mut world, mage) = alone()?;
    world.add_tag(mage, tag::STATE_STUNNED)?;
    let stunned = section(&world, mage, "abilities:").concat();
    assert!(stunned.contains("State.Stunned"), "{stunned}");

    world.set_base(mage, Stats::MANA, 5.0)?;
    let reason = world.can_activate::<Channel>(mage).unwrap_err().to_string();
    assert!(reason.contains("Stats.mana"), "{reason}");
    assert_eq!(
        section(&world, mage, "abilities:"),
        [format!("Channel: {reason}")]
    );
    Ok(())
}

#[test]
fn a_prediction_is_pending_until_the_server_answers() -> Outcome {
    let (mut net, ann, mage) = online()?;
    net.world_mut(ann).activate::<Channel>(mage)?;
    let pending: Vec<_> = net.world(ann).actor(mage)?.predictions().collect();
    let [(key, ability)] = pending[..] else {
        panic!("one activation is pending, not {pending:?}");
    };
    assert_eq!(ability, Some(Channel::ID));

    // The round trip is 12 ticks.
    net.run(10);
    let heading = "predictions pending:";
    assert_eq!(
        section(net.world(ann), mage, heading),
        [format!("{key} Channel")]
    );
    net.run(20);
    assert!(!net.world(ann).actor(mage)?.to_string().contains(heading));
    Ok(())
}
