//! What a client gains by steering its montages.

use gas_core::{AbilityDef, MontageControl, PlayHandle, prelude::*};
use gas_net::sim::{Conditions, Harness, Side};
use serde::{Deserialize, Serialize};

use crate::fight::{ANN, Dice, SERVER};

tags! { mod tag { Anim.Strike, Anim.Parry } }

#[derive(AttributeSet)]
struct Tally {
    #[gas(replicate)]
    strikes: f32,
    #[gas(replicate)]
    parries: f32,
}

const MOVE: MontageId = MontageId::new("Move");
const SECTIONS: [&str; 3] = ["wind", "swing", "recover"];

/// Counts what it hears, and on a confirmation goes back to the swing.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Slash;

#[ability_steps]
impl Slash {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_montage(MOVE).then(Self::HEAR);
        cx.wait_confirm().then(Self::AGAIN);
        Ok(())
    }

    fn hear(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
        match signal {
            MontageSignal::Notify(_) => cx.add_base(Tally::STRIKES, 1.0),
            MontageSignal::WindowOpened(_) => cx.add_base(Tally::PARRIES, 1.0),
            signal if signal.is_end() => cx.end(),
            _ => Ok(()),
        }
    }

    fn again(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.jump_to_section("swing")
    }
}

/// Three sections of 20 ticks. The strike is in the second, and the window spans the last two.
fn slash() -> Montage {
    let sections = (0..).zip(SECTIONS);
    sections
        .fold(Montage::new(ticks(60.0)), |montage, (i, name)| {
            montage.section(name, ticks(f64::from(i * 20)))
        })
        .notify(tag::ANIM_STRIKE, ticks(25.0))
        .window(tag::ANIM_PARRY, ticks(30.0), ticks(50.0))
}

struct Duel {
    net: Harness,
    hero: ActorId,
    play: PlayHandle,
}

impl Duel {
    fn new(montage: Montage, tune: fn(AbilityDef) -> AbilityDef, starter: Side) -> Self {
        let schema = Schema::builder()
            .tags(tag::ALL)
            .set::<Tally>()
            .montage(MOVE, montage);
        let schema = schema
            .ability::<Slash>()
            .tune(Slash::ID, tune)
            .build()
            .unwrap();
        let mut world = World::new(schema);
        let hero = world
            .spawn()
            .with(Tally::default())
            .grant::<Slash>()
            .owner(ANN)
            .id()
            .unwrap();
        let mut net = Harness::new(world, Conditions::new(), 1);
        net.join();
        net.run(30);
        net.world_mut(starter).activate::<Slash>(hero).unwrap();
        net.run(4);
        let play = net.world(ANN).actor(hero).unwrap().montage(0).unwrap().play;
        Self { net, hero, play }
    }

    fn of(montage: Montage) -> Self {
        Self::new(montage, |def| def, ANN.into())
    }

    fn ann(&mut self) -> &mut World {
        self.net.world_mut(ANN)
    }

    /// The strikes and the parries that the server has heard.
    fn heard(&self) -> (f32, f32) {
        let tally = self.net.world(SERVER).get::<Tally>(self.hero).unwrap();
        (tally.strikes(), tally.parries())
    }

    fn is_running(&self) -> bool {
        self.net
            .world(SERVER)
            .actor(self.hero)
            .unwrap()
            .running()
            .count()
            > 0
    }

    fn steer_at_random(&mut self, dice: &mut Dice, ticks: u64) {
        for _ in 0..ticks {
            let (play, [a, b]) = (self.play, [0; 2].map(|_| SECTIONS[dice.below(3)]));
            _ = match dice.below(6) {
                0 => self.ann().jump_to_section(play, a),
                1 => self.ann().link_sections(play, a, Some(b)),
                2 => self
                    .ann()
                    .set_montage_rate(play, [0.5, 3.0, 30.0][dice.below(3)]),
                _ => Ok(()),
            };
            self.net.step();
        }
    }
}

#[test]
fn no_steering_repeats_a_notify_or_a_window() {
    let mut struck = 0;
    for seed in 0..40 {
        let mut duel = Duel::of(slash());
        let play = duel.play;
        duel.ann()
            .link_sections(play, "recover", Some("wind"))
            .unwrap();
        duel.steer_at_random(&mut Dice(seed), 200);
        let (strikes, parries) = duel.heard();
        assert!(
            strikes <= 1.0 && parries <= 1.0,
            "seed {seed}: {:?}",
            duel.heard()
        );
        struck += strikes as u32;
    }
    assert!(
        struck > 20,
        "only {struck} plays got as far as their strike"
    );
}

#[test]
fn a_loop_of_the_montages_own_goes_on_but_cannot_be_hurried() {
    let looping = || slash().link("recover", Some("swing"));
    // The strike is at 25, and then every 40 ticks.
    let mut honest = Duel::of(looping());
    let play = honest.play;
    honest.ann().jump_to_section(play, "wind").unwrap();
    honest.net.run(200);
    assert_eq!(honest.heard().0, 5.0);
    for seed in 0..20 {
        let mut duel = Duel::of(looping());
        duel.steer_at_random(&mut Dice(seed), 200);
        assert!(
            duel.heard().0 <= 200.0 / 40.0 + 1.0,
            "seed {seed}: {:?}",
            duel.heard()
        );
    }
}

#[test]
fn the_abilitys_own_jump_repeats_a_notify_though_the_client_has_steered() {
    let mut duel = Duel::of(slash());
    let (hero, play) = (duel.hero, duel.play);
    duel.ann().jump_to_section(play, "swing").unwrap();
    duel.net.run(10);
    duel.ann().confirm(hero).unwrap();
    duel.net.run(60);
    assert_eq!(duel.heard().0, 2.0);
    assert_eq!(duel.net.client(ANN).stats().corrections, 0);
}

#[test]
fn an_ability_can_trust_its_client() {
    let mut duel = Duel::new(
        slash(),
        |def| def.montage_control(MontageControl::Free),
        ANN.into(),
    );
    for _ in 0..3 {
        let play = duel.play;
        duel.ann().jump_to_section(play, "swing").unwrap();
        duel.net.run(9);
    }
    assert_eq!(duel.heard().0, 3.0);
}

#[test]
fn an_ability_can_forbid_steering_and_still_be_ended() {
    let mut duel = Duel::new(
        slash(),
        |def| def.montage_control(MontageControl::Forbidden),
        ANN.into(),
    );
    let (hero, play) = (duel.hero, duel.play);
    let refused = Err(Refusal::Policy.into());
    assert_eq!(duel.ann().jump_to_section(play, "swing"), refused);
    assert_eq!(duel.ann().set_montage_rate(play, 2.0), refused);
    assert_eq!(duel.ann().stop_montage(play), refused);
    assert_eq!(duel.ann().cancel_all(hero), Ok(1));
    duel.net.settle().unwrap();
    assert!(!duel.is_running());
}

#[test]
fn stopping_the_montage_is_no_way_out_of_what_cannot_be_cancelled() {
    for tune in [AbilityDef::uncancellable, AbilityDef::ignore_client_cancel] {
        let mut duel = Duel::new(slash(), tune, ANN.into());
        let play = duel.play;
        duel.ann().stop_montage(play).unwrap();
        duel.net.run(40);
        assert_eq!((duel.is_running(), duel.heard().0), (true, 1.0));
    }
}

#[test]
fn a_montage_that_a_client_paused_or_looped_plays_out_when_the_client_goes() {
    let mut duel = Duel::new(slash(), |def| def, SERVER);
    let play = duel.play;
    duel.ann().set_montage_rate(play, 0.0).unwrap();
    duel.ann()
        .link_sections(play, "wind", Some("wind"))
        .unwrap();
    duel.net.run(100);
    assert_eq!((duel.is_running(), duel.heard().0), (true, 0.0));
    duel.net.leave(ANN);
    duel.net.run(70);
    assert_eq!((duel.is_running(), duel.heard().0), (false, 1.0));
}

#[test]
fn a_reload_does_not_let_a_client_repeat_what_was_heard_before_it() {
    let mut duel = Duel::of(slash());
    duel.net.run(30);
    assert_eq!(duel.heard(), (1.0, 1.0));
    let server = duel.net.world_mut(SERVER);
    server.reload(server.schema().clone()).unwrap();
    let play = duel.play;
    duel.ann().jump_to_section(play, "swing").unwrap();
    duel.net.run(90);
    assert_eq!(duel.heard(), (1.0, 1.0));
}
