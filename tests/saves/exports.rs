//! An actor goes from one world to another, and plays on there.

use std::collections::BTreeMap;

use gas_net::sim::{Conditions, Harness, Side};

use crate::fixtures;
use crate::game::*;

/// A world at a tick, in which some places are taken and some are vacant again.
fn elsewhere(schema: Schema, tick: u64) -> Outcome<World> {
    let mut w = World::new(schema);
    let strangers = [(); 5].map(|()| fighter(&mut w).unwrap());
    w.despawn(strangers[1])?;
    run_to(&mut w, tick);
    story(&mut w);
    Ok(w)
}

/// What a game sees in a tick, with each actor called by its place in the cast and no other ids.
fn watch(w: &mut World, player: &mut Player, cast: &[ActorId]) -> Vec<String> {
    let start = w.now();
    let seen = player.step(w);
    let mut lines = story(w);
    // The results of the calls, and the moves. The rest is about strangers too.
    lines.extend(
        seen.split_once(" [(")
            .or(seen.rsplit_once(' '))
            .map(|(calls, _)| calls.to_owned()),
    );
    for &actor in cast
        .iter()
        .filter(|&&actor| w.contains(actor))
        .collect::<Vec<_>>()
    {
        for line in journal(w, actor) {
            let (tick, what) = line.split_once(' ').unwrap();
            lines.push(format!("{} {what}", tick.parse::<u64>().unwrap() - start));
        }
        let actor = w.actor(actor).unwrap();
        let times: Vec<_> = actor
            .effects()
            .map(|it| (it.stacks(), it.remaining(), it.duration()))
            .collect();
        let ready: Vec<_> = actor.grants().map(|it| it.cooldown()).collect();
        let casts: Vec<_> = actor.running().map(|it| it.progress()).collect();
        let pose = actor
            .montage(0)
            .map(|pose| (pose.position.exact_ticks() * 100.0).round());
        lines.extend([
            format!("{times:?}"),
            format!("{ready:?}"),
            format!("{casts:?} {pose:?}"),
        ]);
    }
    let plain = |line: String| {
        let named = (0..).zip(cast).fold(line, |line, (i, actor)| {
            line.replace(&actor.to_string(), &format!("member {i}"))
        });
        let is_id = |word: &&str| word.len() == 8 && word.chars().all(|c| c.is_ascii_hexdigit());
        let is_handle = |word: &&str| {
            word.split_once('v')
                .is_some_and(|(index, _)| index.parse::<u32>().is_ok())
        };
        Vec::from_iter(
            named
                .split(' ')
                .filter(|word| !is_id(word) && !is_handle(word)),
        )
        .join(" ")
    };
    lines.into_iter().map(plain).collect()
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(name = "Flurry", instancing = per_activation, trigger(input_held), cooldown = "9 ticks")]
struct SteadyFlurry;

#[ability_steps]
impl SteadyFlurry {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_repeat(ticks(4.25), 3).then(Self::BLOW);
        Ok(())
    }

    fn blow(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.add_base(Vitals::MANA, 1.0)
    }
}

/// The game, with nothing in it that rolls.
fn without_rolls() -> Outcome<Schema> {
    let power = Magnitude::from(Capture::source(Stats::POWER).live());
    let tether = Effect::timed(power.times(4.0).ticks()).period(ticks(7.0));
    let steady = effects()
        .into_iter()
        .filter(|(id, _)| ![GAMBLE, TETHER].contains(id));
    let kit = Bundle::new().with(Staff::default()).effect(HASTE);
    let schema = with_effects(Schema::builder().tags(tag::ALL), steady)
        .effect(GAMBLE, Effect::instant().add(Vitals::DAMAGE, 3.0))
        .effect(TETHER, tether.add(Vitals::DAMAGE, 1.0).ends_with_source())
        .bundle(KIT, kit.grant_with(Grant::new::<SteadyFlurry>().input(4)))
        .montage(
            SWING,
            swing().window(tag::ANIM_COMBO, ticks(5.0), ticks(18.0)),
        );
    let schema = schema.set::<Vitals>().set::<Stats>().set::<Staff>();
    let schema = schema.component::<Journal>().component::<FastArray<Gem>>();
    let schema = schema
        .ability::<Bolt>()
        .ability::<Slash>()
        .ability::<Vigil>();
    let schema = schema.ability::<Dash>().ability::<SteadyFlurry>();
    Ok(schema.task::<Undisturbed>().build()?)
}

#[test]
fn exported_actors_play_on_as_those_that_stayed() -> Outcome {
    let without_rolls = without_rolls()?;
    let mut carried = [0; 3];
    for seed in 0..60 {
        let mut home = World::new(without_rolls.clone());
        let mut player = Player::new(seed, [(); 3].map(|()| fighter(&mut home).unwrap()));
        (0..20 + player.roll(150)).for_each(|_| _ = player.step(&mut home));
        let mut cast: Vec<_> = home.actors().map(|actor| actor.id()).collect();
        let left = cast.split_off(if seed % 2 == 0 {
            cast.len()
        } else {
            cast.len().min(1)
        });
        let Some(&first) = cast.first() else { continue };
        // A watch on an actor that despawns is dropped, and one on an actor that stays behind is cancelled.
        let vigils = home
            .actor(first)?
            .running()
            .filter(|it| **it.id() == Vigil::ID && !left.is_empty());
        for vigil in Vec::from_iter(vigils.map(|it| it.handle())) {
            home.cancel(vigil)?;
        }
        let bytes = home.export(&cast)?;
        left.into_iter().try_for_each(|actor| home.despawn(actor))?;

        let mut away = elsewhere(without_rolls.clone(), [0, 3, 500][player.roll(3)])?;
        let copies = away.import(&bytes).ids()?;
        let actor = away.actor(copies[0])?;
        let counts = [
            actor.effects().count(),
            actor.running().count(),
            actor.montage(0).iter().count(),
        ];
        carried = std::array::from_fn(|i| carried[i] + counts[i]);
        let [stayed, went] = [(&mut home, &cast), (&mut away, &copies)].map(|(w, cast)| {
            cast.iter().for_each(|&actor| _ = journal(w, actor));
            story(w);
            let mut player = Player::new(!seed, std::array::from_fn(|i| cast[i % cast.len()]));
            // The player replaces one who has died, in a place that differs.
            let mut tick = |_| {
                cast.iter()
                    .all(|&it| w.contains(it))
                    .then(|| watch(w, &mut player, cast))
            };
            Vec::from_iter((0..80).map_while(&mut tick))
        });
        for (tick, (stayed, went)) in stayed.iter().zip(&went).enumerate() {
            for (stayed, went) in stayed.iter().zip(went) {
                assert_eq!(stayed, went, "seed {seed}, {tick} ticks on");
            }
        }
        assert_eq!(stayed.len(), went.len());
        World::load(without_rolls.clone(), &away.save()?)?;
    }
    assert!(carried.iter().all(|&count| count > 15), "{carried:?}");
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Mark(ActorId);

impl Payload for Mark {
    const NAME: &str = "Mark";
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Leash {
    To {
        pet: ActorId,
        buff: EffectHandle,
        gift: GrantHandle,
    },
}

/// Holds handles wherever serde can reach.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Tame {
    leash: Option<Leash>,
    threat: BTreeMap<ActorId, u32>,
}

#[ability_steps]
impl Tame {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let Some(Leash::To { pet, buff, gift }) = self.leash else {
            return cx.cancel();
        };
        let pet = cx.actor(pet)?;
        let (buff, gift) = (pet.effect(buff).is_ok(), pet.grant(gift).is_ok());
        let known = self
            .threat
            .iter()
            .map(|(&actor, &threat)| (threat, cx.actor(actor).is_ok()));
        let known = BTreeMap::from_iter(known);
        note(cx, format_args!("{buff} {gift} {known:?}"))
    }
}

#[test]
fn handles_in_the_games_own_types_follow_the_group_and_never_name_a_stranger() -> Outcome {
    let schema = tuned(&[]).ability::<Tame>().payload::<Mark>().build()?;
    let mut home = World::new(schema.clone());
    let [rival, hero, pet, foe] = [(); 4].map(|()| fighter(&mut home).unwrap());
    let buff = home
        .apply(Spec::new(GIFT).with_payload(&Mark(hero)), pet)?
        .handle()
        .unwrap();
    home.apply(Spec::new(WARD).with_payload(&Mark(foe)), pet)?;
    let gift = home.actor(pet)?.grant_of(Flurry::ID)?.handle();
    let threat = BTreeMap::from([(rival, 1), (pet, 2), (foe, 3)]);
    home.grant_with(
        hero,
        Grant::configured(Tame {
            leash: Some(Leash::To { pet, buff, gift }),
            threat,
        }),
    )?;
    let bytes = home.export([hero, pet])?;

    let mut away = elsewhere(schema, 0)?;
    let [first, second] = [(); 2].map(|()| away.import(&bytes).ids().unwrap());
    for group in [&first, &second] {
        away.activate::<Tame>(group[0])?;
        assert_eq!(
            journal(&mut away, group[0]),
            ["0 true true {1: false, 2: true, 3: false}"]
        );
        let mark = |effect| {
            away.actor(group[1])
                .ok()?
                .find_effect(effect)?
                .spec()
                .payload::<Mark>()
        };
        assert_eq!(mark(GIFT), Some(Mark(group[0])));
        assert!(!away.contains(mark(WARD).unwrap().0));
    }
    // What an effect gave still goes with it, and from one copy alone.
    away.remove_effects(first[1], GIFT)?;
    let has_gift = |pet| away.actor(pet).unwrap().grant_of(Flurry::ID).is_ok();
    assert_eq!([has_gift(first[1]), has_gift(second[1])], [false, true]);
    Ok(())
}

#[test]
fn what_depended_on_an_actor_that_stayed_behind_ends_or_keeps_its_last_value() -> Outcome {
    let (mut home, hero, foe) = duel()?;
    home.apply(Spec::new(AURA).with_source(foe), hero)?;
    home.apply(Spec::new(TETHER).with_source(foe), hero)?;
    home.set_base(foe, Stats::POWER, 25.0)?;
    home.activate_with::<Vigil>(hero, foe)?;
    home.activate_with::<Bolt>(hero, foe)?;

    let mut away = elsewhere(schema(), 9)?;
    let hero = away.import(&home.export(hero)?).id()?;
    let actor = away.actor(hero)?;
    assert_eq!(
        Vec::from_iter(actor.running().map(|it| it.id().to_string())),
        ["Bolt"]
    );
    // The aura's 25, and 3 from the bolt's stance.
    assert_eq!(
        (actor.stacks(TETHER), actor.value(Stats::ARMOUR)?),
        (0, 28.0)
    );
    let events: Vec<_> = away.drain_events().collect();
    assert!(matches!(events[0], Event::Spawned { actor, .. } if actor == hero));
    assert!(events.iter().any(|it| matches!(
        it,
        Event::EffectRemoved {
            reason: RemovalReason::SourceGone,
            ..
        }
    )));
    assert!(events.iter().any(|it| matches!(
        it,
        Event::AbilityEnded {
            cancelled: true,
            ..
        }
    )));
    away.apply(Spec::new(VENOM), hero)?;
    away.set_base(hero, Stats::ARMOUR, 1.0)?;
    assert_eq!(away.value(hero, Stats::ARMOUR)?, 29.0);
    Ok(())
}

#[test]
fn time_that_has_passed_runs_effects_and_charges_down_without_their_periods() -> Outcome {
    let (mut home, hero, foe) = duel()?;
    for _ in 0..2 {
        let bolt = home.activate_with::<Bolt>(hero, foe)?;
        home.cancel(bolt)?;
    }
    home.apply(BURN, hero)?;
    home.apply(VENOM, hero)?;
    run_to(&mut home, 10);
    home.apply(VENOM, hero)?;
    let bytes = home.export(hero)?;
    // Charges return at 35 and 70, the venoms end at 40 and 50, and the burn at 50.
    for (passed, expected) in [
        (24.0, (0, 2, 1)),
        (25.0, (1, 2, 1)),
        (30.0, (1, 1, 1)),
        (40.0, (1, 0, 0)),
        (1e15, (2, 0, 0)),
    ] {
        let mut away = elsewhere(schema(), 2)?;
        let hero = away.import(&bytes).after(ticks(passed)).id()?;
        let actor = away.actor(hero)?;
        let charges = actor.grant_of(Bolt::ID)?.cooldown().charges;
        assert_eq!(
            (charges, actor.stacks(VENOM), actor.stacks(BURN)),
            expected,
            "{passed}"
        );
        assert_eq!(actor.value(Stats::POWER)?, 10.0 - expected.1 as f32);
        assert_eq!(actor.value(Vitals::HEALTH)?, 100.0);
    }
    // The burn keeps its phase: 34 ticks in, its next period is at 37.5.
    let mut away = elsewhere(schema(), 0)?;
    let hero = away.import(&bytes).after(ticks(24.0)).id()?;
    for (tick, health) in [(3, 100.0), (4, 98.0)] {
        run_to(&mut away, tick);
        assert_eq!(away.value(hero, Vitals::HEALTH)?, health);
    }
    for bad in [-1.0, f64::NAN] {
        let error = away.import(&bytes).after(secs(bad)).id().unwrap_err();
        assert!(
            error.to_string().contains("time that has passed"),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn at_another_tick_rate_everything_has_as_many_seconds_left() -> Outcome {
    let at = |rate| {
        let swing = Montage::new(secs(1.0))
            .notify(tag::ANIM_STRIKE, secs(0.1))
            .notify(tag::ANIM_COMBO, secs(0.5));
        with_effects(foundation(Schema::builder()), effects())
            .ability::<Bolt>()
            .montage(SWING, swing)
            .tick_rate(rate)
            .build()
    };
    let mut home = World::new(at(60)?);
    let hero = fighter(&mut home)?;
    home.activate_with::<Bolt>(hero, hero)?;
    home.apply(WARD, hero)?;
    home.play_montage(hero, SWING)?;
    run_to(&mut home, 6);

    let mut away = World::new(at(30)?);
    let hero = away.import(&home.export(hero)?).id()?;
    // 100 ticks less 6, the bolt's 20 less 6, and the second notify's 30 less 6, each halved.
    assert_eq!(
        away.actor(hero)?
            .find_effect(WARD)
            .unwrap()
            .remaining()
            .unwrap()
            .ticks(),
        47
    );
    let mut notifies = Vec::new();
    while away.now() < 40 {
        away.tick();
        let now = away.now();
        let heard = away.drain_events().filter(|it| {
            matches!(
                it,
                Event::Montage {
                    signal: MontageSignal::Notify(_),
                    ..
                }
            )
        });
        notifies.extend(heard.map(|_| now));
    }
    assert_eq!(
        (notifies, journal(&mut away, hero)),
        (vec![12], vec!["7 bolt 1".to_owned()])
    );
    Ok(())
}

#[test]
fn a_live_server_gives_the_hero_to_its_player() -> Outcome {
    let (mut home, hero, _) = duel()?;
    home.apply(BURN, hero)?;
    home.grant_bundle(hero, KIT)?;
    home.activate_with::<Bolt>(hero, hero)?;
    home.press(hero, 7)?;
    let mut net = Harness::new(elsewhere(schema(), 100)?, Conditions::new(), 1);
    let ann = net.join();
    net.settle()?;
    let hero = net
        .world_mut(Side::Server)
        .import(&home.export(hero)?)
        .owner(ann)
        .avatars([8])
        .id()?;
    net.run(80);
    net.settle()?;
    let actor = net.world(ann).actor(hero)?;
    assert_eq!(
        (actor.is_local(), actor.avatar(), actor.has_bundle(KIT)),
        (true, Some(8), true)
    );
    // Four periods of the burn, and the bolt.
    assert_eq!(net.world(Side::Server).value(hero, Vitals::HEALTH)?, 82.0);
    net.world_mut(ann).activate_with::<Bolt>(hero, hero)?;
    net.settle()?;
    assert_eq!(net.client(ann).stats().rejected, 0);
    assert_eq!(net.world(ann).export(hero), Err(Error::NotAuthority));
    assert!(
        net.world_mut(ann)
            .import(&fixtures::PARTY.bytes())
            .id()
            .is_err()
    );
    Ok(())
}

#[test]
fn an_import_that_fails_late_leaves_the_world_as_it_was() -> Outcome {
    let (mut home, hero, foe) = duel()?;
    home.apply(BURN, hero)?;
    home.activate_with::<Vigil>(hero, foe)?;
    home.apply(WARD, foe)?;
    let bytes = home.export([hero, foe])?;
    let later = tuned(&[(WARD, Effect::instant())]).build()?;
    let mut away = elsewhere(later, 5)?;
    let before = away.save()?;
    let error = away.import(&bytes).ids().unwrap_err();
    assert!(error.to_string().contains("`Ward`"), "{error}");
    assert!(away.save()? == before && story(&mut away).is_empty());
    run_to(&mut away, 100);
    assert_eq!(story(&mut away), [""; 0]);

    let migration = Migration::new().drop(NameKind::Effect, "Ward");
    assert_eq!(away.import(&bytes).migration(&migration).ids()?.len(), 2);
    assert_eq!(away.import(&before).id(), Err(LoadError::NotAnExport));
    assert!(home.export([hero, hero]).is_err() && home.export(None).is_err());
    Ok(())
}
