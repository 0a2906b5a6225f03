//! Mutates valid inputs at random. A macro must answer each with well-formed items, not a panic.

use std::panic::catch_unwind;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

/// Tokens to splice in, besides the input's own.
const EXTRA: &str = r#"
    r#type r#fn self Self crate super _ __ ß ŉ 'a 0 1 33 4294967296 1e999 1e39 1.5s 0x10 1.2.3 - .. ..= = , , . :: ; # & < >
    "" " " "." "a..b" "é.ß" "-1s" "NaN" "infs" "1e400s" "9é" "²" "a\"b" 'c' b"x" true () [] {} (,) mut async unsafe
    enum union impl for dyn const pub ALL ID id
"#;

/// A 64-bit linear congruential generator.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % end
    }
}

fn flatten(tokens: TokenStream, all: &mut Vec<TokenTree>) {
    for tree in tokens {
        if let TokenTree::Group(group) = &tree {
            flatten(group.stream(), all);
        }
        all.push(tree);
    }
}

/// Edits the token that is `countdown` places in, at whatever depth.
fn mutate(
    tokens: TokenStream,
    countdown: &mut usize,
    edit: usize,
    other: &TokenTree,
) -> TokenStream {
    let trees = tokens.into_iter().flat_map(|tree| {
        *countdown = countdown.wrapping_sub(1);
        match (*countdown, edit, tree) {
            (0, 0, _) => vec![],
            (0, 1, tree) => vec![other.clone(), tree],
            (0, _, _) => vec![other.clone()],
            (_, _, TokenTree::Group(group)) => {
                vec![
                    Group::new(
                        group.delimiter(),
                        mutate(group.stream(), countdown, edit, other),
                    )
                    .into(),
                ]
            }
            (_, _, tree) => vec![tree],
        }
    });
    trees.collect()
}

/// `is_input` tells what the compiler could pass to the macro at all.
fn survives(
    expand: fn(TokenStream) -> TokenStream,
    is_input: fn(TokenStream) -> bool,
    valid: &TokenStream,
) {
    let reports = |output: &TokenStream| output.to_string().contains("compile_error");
    assert!(
        !reports(&expand(valid.clone())),
        "{}",
        expand(valid.clone())
    );

    let (mut own, mut extra) = (Vec::new(), Vec::new());
    flatten(valid.clone(), &mut own);
    flatten(EXTRA.parse().unwrap(), &mut extra);
    let rounds = std::env::var("GAS_FUZZ_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let mut reported = 0;
    for seed in 0..rounds {
        let mut random = Random(seed);
        let mut input = valid.clone();
        for _ in 0..=random.below(3) {
            let pool = [&own, &extra][random.below(2)];
            let other = &pool[random.below(pool.len())];
            let mutant = mutate(
                input.clone(),
                &mut (1 + random.below(own.len())),
                random.below(4),
                other,
            );
            // Through text, so that punctuation joins as it would in a file.
            input = mutant.to_string().parse().unwrap_or(input);
        }
        let output = catch_unwind(|| expand(input.clone()))
            .unwrap_or_else(|_| panic!("seed {seed}: {input}"));
        reported += u64::from(reports(&output));
        if is_input(input.clone()) && !reports(&output) {
            assert!(
                syn::parse2::<syn::File>(output.clone()).is_ok(),
                "seed {seed}: {input}\ngave {output}"
            );
        }
    }
    assert!(
        0 < reported && reported < rounds,
        "the mutations must give both good and bad input"
    );
}

fn is_item(input: TokenStream) -> bool {
    syn::parse2::<syn::Item>(input).is_ok()
}

#[test]
fn tags_survives_any_input() {
    let valid = quote! {
        #[gas(crate = self::gas)]
        pub mod tag { State.OnFire, State.Stunned, #[cfg(test)] Cue.Fire.Big, GUN = "Weapon.9 mm", "A.B" }
    };
    survives(crate::tags::generate, |_| true, &valid);
}

#[test]
fn attribute_set_survives_any_input() {
    let valid = quote! {
        #[gas(name = "Life", crate = gas)]
        pub struct Vitals {
            #[gas(default = 5, min = -1.0, max = most, keep_ratio, replicate = owner, rep_notify = f, notify = always)]
            health: f32,
            #[gas(derived(from(hurt, Other::LEVEL), with = |a, b| a + b), history, before_change = f)]
            most: f32,
            #[gas(meta, after_execute = f, max = LIMIT)]
            hurt: f32,
        }
    };
    survives(crate::set::derive, is_item, &valid);
}

#[test]
fn ability_survives_any_input() {
    let valid = quote! {
        #[gas(name = "Fire", tags(A, B), requires(A), blocked_by(B), trigger(event = A, granted))]
        #[gas(cost(V::MANA = 20), custom_cost(Ammo), cooldown = "1.5s", charges = 2, input_buffer = "8 ticks")]
        #[gas(instancing = per_actor, retriggerable, net = local_predicted, security = server_ends)]
        struct Fireball { #[gas(replicate, rep_notify = f)] shots: u8 }
    };
    survives(crate::ability::derive, is_item, &valid);
}

#[test]
fn ability_steps_survives_any_input() {
    let valid = quote! {
        impl Fireball {
            fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {}
            #[cfg(test)]
            #[gas(name = "struck")]
            pub fn hit(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {}
            fn can_activate(&self, cx: &mut CheckCx) -> Checked {}
            #[gas(skip)]
            fn helper(&self) {}
        }
    };
    survives(
        |item| crate::steps::attribute(quote!(crate = gas), item),
        is_item,
        &valid,
    );
}

#[test]
fn an_async_body_survives_any_input() {
    let valid = quote! {
        impl Volley {
            async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                let Some(mut x) = cx.wait_press().timeout(T).named("a").await else { return Ok(()) };
                let y;
                'outer: for (i, j) in list() {
                    while let Some(n) = x.pop() {
                        y = f(n, self.swing(cx, i).await?) || race! { a = cx.wait() => a, _ = cx.wait() => { break 'outer } };
                    }
                    for n in cx.wait().each() { if n > j { continue 'outer } }
                }
                match x { A(a) if a => loop { break cx.wait().await }, _ => g("{y}", |z| z) }
            }
            async fn swing(&self, cx: &mut AbilityCx<Self>, _: u8) -> Result<u8, Error> { Ok(cx.wait().await) }
        }
    };
    survives(
        |item| crate::steps::attribute(quote!(), item),
        is_item,
        &valid,
    );
}

#[test]
fn replicate_survives_any_input() {
    let valid = quote! {
        enum Shape<T: Kind> {
            Dot,
            Line(#[gas(quantize(-1.0..=1, bits = 8))] f32, #[gas(skip)] T, PhantomData<T>),
            Other { part: Vec<T::Part>, #[gas(quantize(0.0..=TAU, bits = 32))] turn: [f64; 2] },
        }
    };
    survives(crate::replicate::derive, is_item, &valid);
}
