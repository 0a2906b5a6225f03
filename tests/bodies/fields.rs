//! An ability's fields are rolled back, corrected and replicated, and keep their secrets.

use crate::{link::*, support::*};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 0, blocked_by(tag::STATE_STUNNED))]
struct Shot {
    shots: u32,
}

#[ability_steps]
impl Shot {
    fn activate(&mut self, _: &mut AbilityCx<Self>) -> AbilityResult {
        self.shots += 1;
        Ok(())
    }
}

fn shots(link: &Link) -> [u32; 2] {
    link.fields::<Shot>().map(|it| it.shots)
}

#[test]
fn rejections_roll_fields_back() {
    let mut link = Link::new::<Shot>(schema());
    link.tap();
    link.settle();
    link.stun(true);
    link.tap();
    link.tap();
    assert_eq!(shots(&link), [3, 1]);
    link.settle();
    assert_eq!((shots(&link), link.told()), ([1, 1], (2, 0)));
}

#[test]
fn runs_that_were_in_flight_after_a_rejection_are_corrected() {
    let mut link = Link::new::<Shot>(schema());
    link.tap();
    link.net.run(3);
    link.tap();
    link.net.run(1);
    link.tap();
    // Only the first meets the stun, which comes and goes before the client can hear of it.
    link.stun(true);
    while !story(link.server())
        .iter()
        .any(|line| line.contains("refused"))
    {
        link.net.step();
    }
    link.stun(false);
    link.settle();
    assert_eq!(shots(&link), [2, 2]);
    assert!(matches!(link.told(), (1, 1..)), "{:?}", link.told());
}

#[test]
fn fields_agree_in_the_end_however_bad_the_link() {
    let awful = Conditions::new()
        .round_trip(ms(250))
        .jitter(ms(60))
        .loss(0.2)
        .reordering(0.1);
    let mut rejected = 0;
    for seed in 0..12 {
        let mut link = Link::over::<Shot>(schema(), awful, seed);
        for tick in 0..300_u64 {
            if tick % 47 == seed {
                let hero = link.hero;
                link.server().apply(STUN, hero).unwrap();
            }
            if tick % (3 + seed % 5) == 0 {
                link.tap();
            }
            link.net.step();
        }
        link.settle();
        let [client, server] = shots(&link);
        assert_eq!(client, server, "seed {seed}");
        rejected += link.told().0;
    }
    assert!(rejected > 50, "{rejected}");
}

#[derive(Serialize, Deserialize)]
struct Changed(u32, u32, bool);

impl Payload for Changed {
    const NAME: &str = "Changed";
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 0)]
struct Gamble {
    #[gas(replicate, rep_notify = Self::changed)]
    rolled: u32,
    #[gas(replicate)]
    casts: u32,
    hidden: f32,
}

impl Gamble {
    fn changed(&self, cx: &mut NotifyCx, old: u32) {
        cx.emit(&Changed(old, self.rolled, cx.is_correction()));
    }
}

#[ability_steps]
impl Gamble {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.casts += 1;
        cx.wait_delay(ticks(2.0)).await;
        self.hidden = cx.random();
        self.rolled = (self.hidden * 1e6) as u32;
        Ok(())
    }
}

#[test]
fn a_replicated_field_is_right_after_a_roll_a_reconnect_and_a_late_join() {
    let mut link = Link::new::<Gamble>(schema());
    link.tap();
    for _ in 0..40 {
        assert_eq!(
            link.fields::<Gamble>()[0].casts,
            1,
            "the server's older value replaced a prediction"
        );
        link.net.step();
    }
    let [client, server] = link.fields::<Gamble>();
    assert_ne!(server.hidden, 0.5);
    assert_eq!((client.rolled, client.hidden), (server.rolled, 0.5));
    let notified = link
        .client()
        .drain_events()
        .filter_map(|event| match event {
            Event::Notified { payload, .. } => payload.get::<Changed>(),
            _ => None,
        });
    assert_eq!(notified.last().map(|it| it.1), Some(server.rolled));

    link.net.client_mut(link.ann).reconnect();
    link.settle();
    assert_eq!(link.fields::<Gamble>()[0].rolled, server.rolled);

    let (bob, hero) = (link.net.join(), link.hero);
    link.server().set_owner(hero, Some(bob)).unwrap();
    link.ann = bob;
    link.settle();
    let [client, _] = link.fields::<Gamble>();
    assert_eq!(
        (client.rolled, client.casts, client.hidden),
        (server.rolled, 1, 0.0)
    );
}

#[test]
fn the_check_compares_replicated_fields() {
    let mut link = Link::new::<Gamble>(schema());
    link.tap();
    link.settle();
    let hero = link.hero;
    let mut other = link.net.world(SERVER).clone();
    other.activate::<Gamble>(hero).unwrap();
    run(&mut other, 2);
    use gas_core::__private::core_net::{Viewer, difference};
    let difference = difference(&other, link.net.world(link.ann), hero, Viewer::Owner).unwrap();
    assert!(difference.contains("Gamble.rolled"), "{difference}");
}

const SECRET: f32 = 1234.567;

#[derive(AttributeSet)]
struct Lore {
    #[gas(default = SECRET)]
    hidden: f32,
    #[gas(default = SECRET + 1.0, replicate = owner)]
    shown: f32,
}

/// Copies a number from the place that its level chooses.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 0)]
struct Spy {
    noted: f32,
}

#[ability_steps]
impl Spy {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(ticks(1.0)).await;
        let other = cx.target().actor().unwrap();
        self.noted = match cx.level() as u32 {
            0 => cx.value(Lore::SHOWN)? * 2.0 + f32::from(cx.owner().has_tag(tag::STATE_STUNNED)),
            1 => cx.value(Lore::HIDDEN)?,
            2 => cx.get::<Lore>()?.hidden(),
            3 => cx.actor(other)?.value(Lore::SHOWN)?,
            4 => cx.random(),
            5 => f32::from(cx.is_authority()),
            6 => cx.apply(WOUND, other)?.change(Vitals::HEALTH),
            _ => cx.wait_attribute(Lore::HIDDEN).await.new,
        };
        Ok(())
    }
}

#[test]
fn a_client_is_told_only_the_fields_that_it_could_have_worked_out() {
    for level in 0..8 {
        let mut link = Link::new::<Spy>(schema().set::<Lore>());
        let (hero, server) = (link.hero, link.server());
        let other = server
            .spawn()
            .with(Lore {
                shown: 5.0,
                ..Lore::default()
            })
            .with(Vitals::default())
            .id()
            .unwrap();
        server
            .add_set(
                hero,
                Lore {
                    hidden: SECRET * 2.0,
                    ..Lore::default()
                },
            )
            .unwrap();
        let grant = server
            .actor(hero)
            .unwrap()
            .ability::<Spy>()
            .unwrap()
            .handle();
        server.set_level(grant, level as f32).unwrap();
        link.settle();

        link.stun(true);
        link.net
            .server_mut()
            .set_relevant(link.ann, other, false)
            .unwrap();
        link.client().activate_with::<Spy>(hero, other).unwrap();
        link.net.run(20);
        link.server()
            .set_base(hero, Lore::HIDDEN, SECRET * 3.0)
            .unwrap();
        link.settle();

        let [client, server] = link.fields::<Spy>().map(|it| it.noted);
        assert_eq!(
            client == server,
            level == 0,
            "level {level}: {client} and {server}"
        );
    }
}
