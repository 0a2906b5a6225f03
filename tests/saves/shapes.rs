//! Types that one form of encoding or the other cannot hold.

use std::collections::HashMap;

use gas_net::sim::{Conditions, Harness, Side};

use crate::game::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Cone { angle: f32, cue: Tag },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    One(f32),
    Two(f32, f32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    shape: Tagged,
    more: HashMap<String, u8>,
}

/// By position, this value reads back as `{ crit: 1, name: "" }` and has the same bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "is_zero")]
    crit: u8,
    name: String,
}

fn is_zero(number: &u8) -> bool {
    *number == 0
}

/// Sends a value from a client to an ability that keeps it, and has the server save and load that.
macro_rules! round_trip {
    ($test:ident, $type:ty, $value:expr) => {
        #[test]
        fn $test() -> Outcome {
            #[derive(Ability, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
            struct Keep {
                value: Option<($type,)>,
            }

            impl Payload for Keep {
                const NAME: &str = "Keep";
            }

            #[ability_steps]
            impl Keep {
                fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    let configured = self.clone();
                    *self = cx
                        .event()
                        .and_then(|event| event.payload())
                        .unwrap_or_default();
                    assert_eq!(*self, configured);
                    cx.wait_delay(secs(9.0)).then(Self::CHECK);
                    Ok(())
                }

                fn check(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                    assert_eq!(self.value, Some(($value,)));
                    assert_eq!(
                        cx.event().and_then(|event| event.payload()).as_ref(),
                        Some(&*self)
                    );
                    note(cx, "kept")
                }
            }

            for schema in [tuned(&[]), tuned(&[]).payload::<Keep>()] {
                let (schema, keep) = (
                    schema.ability::<Keep>().build()?,
                    Keep {
                        value: Some(($value,)),
                    },
                );
                let mut net = Harness::new(World::new(schema.clone()), Conditions::new(), 1);
                let ann = net.join();
                let hero = net
                    .world_mut(Side::Server)
                    .spawn()
                    .component(Journal::default());
                let hero = hero
                    .grant_with(Grant::configured(keep.clone()))
                    .owner(ann)
                    .id()?;
                net.settle()?;
                net.world_mut(ann)
                    .activate_with::<Keep>(hero, GameplayEvent::default().with_payload(&keep))?;
                net.run(30);
                let mut w = World::load(schema, &net.world(Side::Server).save()?)?;
                let hash = w.state_hash();
                w.add_tag(hero, tag::STATE_WET)?;
                assert_ne!(w.state_hash(), hash);
                (0..540).for_each(|_| w.tick());
                assert_eq!(journal(&mut w, hero).len(), 1);
            }
            Ok(())
        }
    };
}

const CONE: Tagged = Tagged::Cone {
    angle: 1.5,
    cue: tag::CUE_FIRE,
};

round_trip!(an_internally_tagged_enum_works, Tagged, CONE);
round_trip!(
    an_untagged_enum_works,
    Vec<Untagged>,
    vec![Untagged::One(1.0), Untagged::Two(2.0, 3.0)]
);
round_trip!(
    a_flattened_field_works,
    Flat,
    Flat {
        shape: CONE,
        more: (0..9).map(|n| (n.to_string(), n)).collect()
    }
);
round_trip!(
    a_skipped_field_works,
    Sparse,
    Sparse {
        crit: 0,
        name: "\0".into()
    }
);
round_trip!(a_nested_option_works, Option<Option<u8>>, Some(None));

#[test]
fn a_type_that_cannot_be_read_back_is_refused_by_name_when_it_is_sent_or_saved() -> Outcome {
    #[derive(Clone, PartialEq, Replicate, Serialize, Deserialize)]
    struct Lossy {
        // It lacks `default`.
        #[serde(skip_serializing_if = "is_zero")]
        crit: u8,
    }

    impl Payload for Lossy {
        const NAME: &str = "Lossy";
    }

    impl Component for Lossy {
        const NAME: &str = "Lossy";
    }

    let mut w = World::new(tuned(&[]).component::<Lossy>().build()?);
    let hero = w.spawn().component(Lossy { crit: 0 }).id()?;
    let event = GameplayEvent::new(tag::EVENT_PING).with_payload(&Lossy { crit: 0 });
    for error in [
        w.send_event(hero, event).err(),
        w.save().err(),
        w.export(hero).err(),
    ] {
        let message = error.unwrap().to_string();
        assert!(
            message.contains("`Lossy`") && message.contains("missing field `crit`"),
            "{message}"
        );
    }
    Ok(())
}
