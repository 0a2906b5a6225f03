//! The two copies of an ability never disagree in silence.

use crate::{link::*, support::*};

/// Three slashes, each within a second of the last. Its level says how it minds a stun.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(input = 0, blocked_by(tag::STATE_STUNNED), cooldown = "10s")]
struct Slashes {
    slashes: u32,
}

#[ability_steps]
impl Slashes {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        for n in 1..=3 {
            if !cx.owner().has_tag(tag::STATE_STUNNED) {
                self.slashes += 1;
                cx.fire_cue(Cue::new(tag::CUE_FIRE).with_magnitude(n as f32))?;
            }
            let pressed = match cx.level() {
                _ if n == 3 => None,
                1.0 => cx.wait_recast().timeout(secs(1.0)).await,
                _ => cx.wait_press().timeout(secs(1.0)).await,
            };
            if pressed.is_none() {
                break;
            }
        }
        Ok(())
    }
}

fn slashes(link: &Link) -> [u32; 2] {
    link.fields::<Slashes>().map(|it| it.slashes)
}

#[test]
fn a_rejected_recast_takes_fields_and_locals_back_and_can_be_made_again() {
    let mut link = Link::new::<Slashes>(schema());
    link.tap();
    link.net.run(15);
    link.stun(true);
    link.tap();
    assert_eq!(slashes(&link), [2, 1]);
    link.net.run(10);
    link.stun(false);
    link.net.run(20);
    assert_eq!((slashes(&link), link.told().0), ([1, 1], 1));

    link.tap();
    link.net.run(5);
    link.tap();
    link.settle();
    assert_eq!((slashes(&link), link.told().0), ([3, 3], 1));
    assert_eq!(cues(link.client()), [1.0, 2.0, 2.0, 3.0]);
    assert_eq!(cues(link.server()), [1.0, 2.0, 3.0]);
}

#[test]
fn a_branch_that_only_the_client_took_is_a_correction() {
    let mut link = Link::new::<Slashes>(schema());
    let (hero, server) = (link.hero, link.server());
    let grant = server
        .actor(hero)
        .unwrap()
        .ability::<Slashes>()
        .unwrap()
        .handle();
    server.set_level(grant, 2.0).unwrap();
    link.settle();
    for n in 1..=3 {
        if n == 3 {
            link.stun(true);
        }
        link.tap();
        link.net.run(15);
    }
    link.settle();
    assert_eq!(
        (cues(link.client()).len(), cues(link.server()).len()),
        (3, 2)
    );
    assert_eq!((slashes(&link), link.told()), ([2, 2], (0, 1)));
}

#[test]
fn an_instant_ability_that_takes_another_branch_is_a_correction() {
    ability!(#[gas(input = 0)] Taunt {
        fn activate(cx) {
            if !cx.owner().has_tag(tag::STATE_STUNNED) {
                cx.fire_cue(tag::CUE_GLOW)?;
            }
        }
    });
    let mut link = Link::new::<Taunt>(schema());
    link.tap();
    link.settle();
    assert_eq!(link.told(), (0, 0));
    link.stun(true);
    link.tap();
    link.settle();
    assert_eq!(link.told(), (0, 1));
}

#[test]
fn a_late_press_beats_its_timeout_or_is_rejected() {
    let mut outcomes = Vec::new();
    for pressed_at in 50..60 {
        let mut link = Link::new::<Slashes>(schema());
        link.tap();
        link.net.run(pressed_at);
        link.net.outage(link.ann, ms(80));
        link.tap();
        link.net.run(120);
        link.settle();
        let outcome = (slashes(&link), link.told().0);
        assert!(
            matches!(outcome, ([2, 2], 0) | ([1, 1], 1)),
            "at {pressed_at}: {outcome:?}"
        );
        outcomes.push(outcome.1);
    }
    assert!(
        outcomes.contains(&0) && outcomes.contains(&1),
        "{outcomes:?}"
    );
}

#[test]
fn what_the_client_cannot_see_does_not_cancel_the_servers_copy() {
    #[derive(Ability, Clone, Default, Serialize, Deserialize)]
    struct Drain;

    #[ability_steps]
    impl Drain {
        async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
            let victim = cx.target().actor().unwrap();
            for _ in cx.wait_repeat(secs(0.5), 4).each() {
                if cx.actor(victim)?.has_set(Vitals::ID) {
                    cx.apply(WOUND, victim)?;
                }
            }
            let next = cx.wait_target().await;
            cx.apply(WOUND, next).map(drop)
        }
    }

    let mut link = Link::new::<Drain>(schema());
    let (hero, ann) = (link.hero, link.ann);
    let victim = link.server().spawn().with(Vitals::default()).id().unwrap();
    link.settle();
    link.client().activate_with::<Drain>(hero, victim).unwrap();
    link.net.run(40);
    link.net
        .server_mut()
        .set_relevant(ann, victim, false)
        .unwrap();
    link.net.run(120);
    assert_eq!(link.server().value(victim, Vitals::HEALTH), Ok(60.0));
    assert!(story(link.client()).contains(&"Drain wants a target".into()));
    link.client().supply_target(hero, hero).unwrap();
    link.settle();
    assert_eq!(link.server().value(hero, Vitals::HEALTH), Ok(90.0));
}

#[test]
fn both_copies_see_the_caster_as_instigator() {
    ability!(Cast {
        fn activate(cx) {
            let own = cx.event().and_then(GameplayEvent::instigator) == Some(cx.owner_id());
            cx.fire_cue(Cue::new(tag::CUE_GLOW).with_magnitude(own.into()))?;
        }
    });
    let mut link = Link::new::<Cast>(schema());
    let (hero, pet) = (link.hero, link.server().spawn().id().unwrap());
    link.settle();
    let event = GameplayEvent::default().with_instigator(pet);
    link.client().activate_with::<Cast>(hero, event).unwrap();
    link.settle();
    assert_eq!([cues(link.client()), cues(link.server())], [[1.0], [1.0]]);
}
