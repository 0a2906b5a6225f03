//! The rules, on one machine. Every expected number is worked out from the data files.

use gas_core::prelude::*;
use glam::Vec2;

use super::*;

const EAST: Heading = Heading { x: 1, y: 0 };

/// Two heroes who never crit, 12.4 m apart on the x axis.
struct Pair {
    world: World,
    field: Field,
    referee: Referee,
    ada: ActorId,
    bo: ActorId,
}

impl Pair {
    fn new() -> Self {
        let mut world = World::new(schema().unwrap());
        let [ada, bo] = [(); 2].map(|()| {
            let hero = Referee::spawn(&mut world, Kind::Hero, None).unwrap();
            world.set_base(hero, Combat::CRIT_CHANCE, 0.0).unwrap();
            hero
        });
        let mut field = Field::default();
        field.survey(&world);
        Self {
            world,
            field,
            referee: Referee::default(),
            ada,
            bo,
        }
    }

    /// Holds a hero's controls for so many ticks.
    fn hold(&mut self, hero: ActorId, ticks: u32, controls: &Controls) {
        for _ in 0..ticks {
            drive(&mut self.world, &mut self.field, hero, controls).unwrap();
            self.wait(1);
        }
    }

    fn wait(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.world.with(&mut self.field).tick();
            self.referee
                .after_tick(&mut self.world, &mut self.field, true)
                .unwrap();
        }
    }

    /// Aims at Bo, and takes one tick.
    fn tap(&mut self, hero: ActorId, taps: &[Tap]) {
        self.hold(
            hero,
            1,
            &Controls {
                taps: taps.to_vec(),
                ..self.at_bo()
            },
        );
    }

    fn at_bo(&self) -> Controls {
        Controls {
            aim: self.position(self.bo),
            ..Controls::default()
        }
    }

    fn shoot(&mut self, ticks: u32) {
        self.hold(
            self.ada,
            ticks,
            &Controls {
                fire: true,
                ..self.at_bo()
            },
        );
    }

    fn position(&self, actor: ActorId) -> Vec2 {
        self.field.figure(actor).unwrap().at
    }

    fn has(&self, actor: ActorId, tag: Tag) -> bool {
        self.world.has_tag(actor, tag).unwrap()
    }

    fn potions(&self, hero: ActorId) -> usize {
        self.world.component::<Pouch>(hero).unwrap().len()
    }

    #[track_caller]
    fn expect(&self, actor: ActorId, attribute: Attribute, wanted: f32) {
        assert_near(self.world.value(actor, attribute).unwrap(), wanted);
    }
}

#[track_caller]
fn assert_near(value: f32, wanted: f32) {
    assert!((value - wanted).abs() < 1e-3, "{value} is not {wanted}");
}

#[test]
fn five_shots_a_second_take_the_shield_and_then_health() {
    let mut pair = Pair::new();
    pair.shoot(60);
    pair.expect(pair.bo, Vitals::SHIELD, 0.0);
    pair.expect(pair.bo, Vitals::HEALTH, 120.0 + 25.0 - 5.0 * 8.0);
}

#[test]
fn a_crit_doubles_before_armour_and_knocks_off_one_plate() {
    let mut pair = Pair::new();
    pair.wait(5 * 240);
    pair.expect(pair.bo, Vitals::ARMOUR, 40.0);
    pair.world
        .set_base(pair.ada, Combat::CRIT_CHANCE, 1.0)
        .unwrap();
    pair.shoot(1);
    pair.expect(pair.bo, Vitals::SHIELD, 25.0 - 16.0 / 1.4);
    pair.expect(pair.bo, Vitals::ARMOUR, 30.0);
}

#[test]
fn a_hit_claimed_far_from_its_victim_is_a_miss() {
    let mut pair = Pair::new();
    let claim = Hit::new(Some(pair.bo), [0.0; 3], [0.0; 3]);
    pair.world
        .activate_with::<Gun>(pair.ada, TargetData::from(claim))
        .unwrap();
    pair.expect(pair.bo, Vitals::SHIELD, 25.0);
}

#[test]
fn sights_halve_speed_and_raise_power_until_released() {
    let mut pair = Pair::new();
    pair.hold(
        pair.ada,
        1,
        &Controls {
            sights: true,
            sprint: true,
            ..Controls::default()
        },
    );
    pair.expect(pair.ada, Combat::SPEED, 2.5);
    pair.expect(pair.ada, Combat::POWER, 10.0);
    pair.hold(pair.ada, 1, &Controls::default());
    pair.expect(pair.ada, Combat::SPEED, 5.0);
}

#[test]
fn a_fireball_costs_mana_and_burns_six_times() {
    let mut pair = Pair::new();
    pair.tap(pair.ada, &[Tap::Fireball]);
    pair.expect(pair.ada, Energy::MANA, 80.0);
    pair.wait(23);
    assert!(pair.has(pair.bo, tag::STATE_BURNING));
    pair.wait(180);
    assert!(!pair.has(pair.bo, tag::STATE_BURNING));
    pair.expect(pair.bo, Vitals::SHIELD, 25.0 - 12.0 - 6.0 * 2.0);
}

#[test]
fn a_meteor_is_free_until_its_spot_is_confirmed() {
    let mut pair = Pair::new();
    pair.tap(pair.ada, &[Tap::Meteor]);
    assert!(Meteor::targeting(pair.world.actor(pair.ada).unwrap()).is_some());
    pair.tap(pair.ada, &[Tap::Decline]);
    pair.expect(pair.ada, Energy::MANA, 100.0);
    pair.tap(pair.ada, &[Tap::Meteor, Tap::Confirm]);
    pair.expect(pair.ada, Energy::MANA, 60.0);
    assert!(Meteor::targeting(pair.world.actor(pair.ada).unwrap()).is_none());
}

#[test]
fn a_meteor_stops_a_sprint_and_blocks_the_gun() {
    let mut pair = Pair::new();
    pair.tap(pair.ada, &[Tap::Meteor, Tap::Confirm]);
    pair.wait(37);
    // It lands 48 ticks after the call, so Bo gets 10 ticks at 8 m/s.
    pair.hold(
        pair.bo,
        40,
        &Controls {
            heading: EAST,
            sprint: true,
            ..Controls::default()
        },
    );
    assert_near(pair.position(pair.bo).x, 6.2 + 8.0 / 6.0);
    assert!(pair.has(pair.bo, tag::STATE_STUNNED) && !pair.has(pair.bo, tag::STATE_SPRINTING));
    assert!(pair.world.can_activate::<Gun>(pair.bo).is_err());
}

#[test]
fn a_jump_dodges_a_meteor() {
    let mut pair = Pair::new();
    pair.tap(pair.ada, &[Tap::Meteor, Tap::Confirm]);
    pair.wait(30);
    pair.tap(pair.bo, &[Tap::Jump]);
    pair.wait(30);
    assert!(!pair.has(pair.bo, tag::STATE_STUNNED));
    pair.expect(pair.bo, Vitals::SHIELD, 25.0);
}

#[test]
fn a_sprint_ends_when_stamina_runs_out() {
    let mut pair = Pair::new();
    let sprint = Controls {
        heading: EAST,
        sprint: true,
        ..Controls::default()
    };
    pair.hold(pair.ada, 60, &sprint);
    assert_near(pair.position(pair.ada).x, -6.2 + 8.0);
    pair.expect(pair.ada, Energy::STAMINA, 70.0);
    // The 34th period empties it, and it stays empty for a second.
    pair.hold(pair.ada, 34 * 6, &sprint);
    pair.expect(pair.ada, Energy::STAMINA, 0.0);
    pair.expect(pair.ada, Combat::SPEED, 5.0);
    assert_near(pair.position(pair.ada).x, HALF_FIELD.x);
}

#[test]
fn two_dashes_come_at_once_and_the_third_after_three_seconds() {
    let mut pair = Pair::new();
    pair.tap(pair.ada, &[Tap::Dash; 3]);
    pair.wait(11);
    assert_near(pair.position(pair.ada).x, -6.2 + 8.0);
    pair.wait(168);
    pair.tap(pair.ada, &[Tap::Dash]);
    pair.wait(11);
    assert_near(pair.position(pair.ada).x, -6.2 + 12.0);
}

#[test]
fn no_heading_is_faster_than_another() {
    let mut pair = Pair::new();
    let start = pair.position(pair.ada);
    pair.hold(
        pair.ada,
        60,
        &Controls {
            heading: Heading { x: 127, y: 100 },
            ..Controls::default()
        },
    );
    assert_near(pair.position(pair.ada).distance(start), 5.0);
}

#[test]
fn a_potion_heals_once() {
    let mut pair = Pair::new();
    pair.world.set_base(pair.ada, Vitals::HEALTH, 10.0).unwrap();
    for _ in 0..2 {
        pair.tap(pair.ada, &[Tap::Drink]);
        pair.wait(120);
        pair.expect(pair.ada, Vitals::HEALTH, 50.0);
        assert_eq!(pair.potions(pair.ada), 0);
    }
}

#[test]
fn a_kill_gives_a_potion_and_the_dead_come_back_whole_at_home() {
    let mut pair = Pair::new();
    pair.hold(
        pair.bo,
        12,
        &Controls {
            heading: EAST,
            ..Controls::default()
        },
    );
    pair.hold(pair.bo, 1, &Controls::default());
    pair.world.set_base(pair.bo, Vitals::SHIELD, 0.0).unwrap();
    pair.world.set_base(pair.bo, Vitals::HEALTH, 8.0).unwrap();
    pair.shoot(179);
    assert!(pair.has(pair.bo, tag::STATE_DEAD));
    assert_eq!(pair.world.component::<Profile>(pair.ada).unwrap().kills, 1);
    assert_eq!(pair.potions(pair.ada), 2);
    pair.wait(1);
    assert!(!pair.has(pair.bo, tag::STATE_DEAD));
    pair.expect(pair.bo, Vitals::HEALTH, 120.0);
    pair.expect(pair.bo, Vitals::SHIELD, 25.0);
    assert_near(pair.position(pair.bo).x, 6.2);
}

#[test]
fn a_minion_walks_up_to_the_nearest_hero_and_bites() {
    let mut pair = Pair::new();
    let minion = Referee::spawn(&mut pair.world, Kind::Minion, None).unwrap();
    assert_eq!(
        pair.world.actor(minion).unwrap().replication(),
        ReplicationMode::Minimal
    );
    // It starts 11 m from Ada, at 2.5 m/s.
    pair.wait(200);
    pair.expect(pair.ada, Vitals::SHIELD, 25.0);
    pair.wait(200);
    assert!(pair.world.value(pair.ada, Vitals::SHIELD).unwrap() < 25.0);
    pair.expect(pair.bo, Vitals::SHIELD, 25.0);
}

#[test]
fn a_brawl_uses_every_ability() {
    let mut world = World::new(schema().unwrap());
    let mut field = Field::default();
    let mut bots: Vec<_> = (0..4)
        .map(|number| {
            (
                Referee::spawn(&mut world, Kind::Hero, None).unwrap(),
                Bot::new(Script::Brawl, 1, number),
            )
        })
        .collect();
    let mut unused: Vec<_> = world
        .actor(bots[0].0)
        .unwrap()
        .grants()
        .map(|grant| **grant.id())
        .collect();
    for _ in 0..20 * TICK_RATE {
        world.with(&mut field).tick();
        field.survey(&world);
        bots.iter_mut()
            .for_each(|(hero, bot)| bot.play(&mut world, &mut field, *hero, true).unwrap());
        for event in world.drain_events() {
            failure(&event).unwrap();
            unused.retain(
                |id| !matches!(event, Event::AbilityActivated { ability, .. } if ability == *id),
            );
        }
    }
    assert_eq!(unused, []);
}

#[test]
fn three_shots_in_twenty_are_crits() {
    let mut world = World::with_seed(schema().unwrap(), 1);
    let [hero, dummy] =
        [Kind::Hero, Kind::Dummy].map(|kind| Referee::spawn(&mut world, kind, None).unwrap());
    let bullet = Spec::new(EffectId::new("Bullet")).with_source(hero);
    (0..2000).for_each(|_| drop(world.apply(&bullet, dummy).unwrap()));
    let is_crit = |event: &Event| matches!(event, Event::Cue { cue, .. } if cue.tag() == tag::CUE_DAMAGE_CRIT);
    let crits = world.drain_events().filter(is_crit).count();
    // Three standard deviations are 48.
    assert!(crits.abs_diff(300) <= 48, "{crits}");
}

#[test]
fn a_tooltip_has_the_numbers_of_the_data() {
    let Pair { mut world, ada, .. } = Pair::new();
    world.set_base(ada, Vitals::HEALTH, 50.0).unwrap();
    let before = world.state_hash();
    let mut lines = |ability| tooltip(&mut world, ada, ability).unwrap();
    assert_eq!(
        lines(Fireball::ID),
        [
            "Fireball",
            "Costs 20 mana",
            "Cools for 1.5 s",
            "Range 13 m, radius 1.8 m"
        ]
    );
    assert_eq!(lines(Dash::ID), ["Dash", "2 charges, one each 3 s"]);
    assert_eq!(
        lines(Drink::ID),
        ["Drink", "Cools for 2 s", "health 50 -> 90"]
    );
    assert_eq!(
        lines(Sights::ID),
        [
            "Sights",
            "power 8 -> 10",
            "crit chance 0 -> 0.2",
            "speed 5 -> 2.5"
        ]
    );
    assert_eq!(world.state_hash(), before);
}

#[test]
fn the_meter_counts_a_burn_for_its_fireball() {
    let mut pair = Pair::new();
    pair.shoot(1);
    pair.tap(pair.ada, &[Tap::Fireball]);
    // The first plate grows after the last of the burn's six hits.
    pair.wait(220);
    let rows = |hero| -> Vec<_> {
        let meter = pair.world.component::<Meter>(hero).unwrap();
        meter
            .values()
            .map(|row| (row.ability, row.damage))
            .collect()
    };
    assert_eq!(
        rows(pair.ada),
        [(Gun::ID, 8.0), (Fireball::ID, 12.0 + 6.0 * 2.0)]
    );
    assert_eq!(rows(pair.bo), []);
}

#[test]
fn a_wall_stops_a_body_and_a_shot() {
    let mut pair = Pair::new();
    for (hero, x) in [(pair.ada, -6.0), (pair.bo, 0.0)] {
        pair.world
            .insert_component(hero, Body::standing(Vec2::new(x, -3.8)))
            .unwrap();
    }
    pair.hold(
        pair.ada,
        60,
        &Controls {
            heading: EAST,
            ..Controls::default()
        },
    );
    assert_near(pair.position(pair.ada).x, -3.0 - 0.4 - 0.55);
    pair.shoot(12);
    let claim = Hit::new(Some(pair.bo), [0.0, -3.8, 0.0], [0.0; 3]);
    pair.world
        .activate_with::<Gun>(pair.ada, TargetData::from(claim))
        .unwrap();
    pair.expect(pair.bo, Vitals::SHIELD, 25.0);
}

#[test]
fn an_ally_is_not_hurt() {
    let mut pair = Pair::new();
    pair.world
        .set_actor_team(pair.bo, gas_core::Team::new(0))
        .unwrap();
    pair.wait(1);
    pair.tap(pair.ada, &[Tap::Fireball]);
    pair.shoot(60);
    let claim = Hit::new(Some(pair.bo), [6.2, 0.0, 0.0], [0.0; 3]);
    pair.world
        .activate_with::<Gun>(pair.ada, TargetData::from(claim))
        .unwrap();
    pair.expect(pair.bo, Vitals::SHIELD, 25.0);
}
