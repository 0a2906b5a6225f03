//! Each body is compiled twice: by gas, and by Rust as a real `async fn` whose waits are over at
//! once. Both must do the same things in the same order.

use std::cell::RefCell;
use std::future::{Ready, ready};
use std::task::{Context, Waker};

use gas_core::Span;

use crate::support::*;

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn log(text: impl ToString) {
    LOG.with_borrow_mut(|log| log.push(text.to_string()));
}

fn logged<T: std::fmt::Debug>(value: T) -> T {
    log(format!("{value:?}"));
    value
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        log(format!("drop {}", self.0));
    }
}

fn consume(noisy: Noisy) {
    log(format!("consume {}", noisy.0));
}

const T: Span = ticks(1.0);

mod plain {
    use super::*;

    pub(super) struct AbilityCx<'a, A>(pub(super) std::marker::PhantomData<&'a A>);

    impl<A> AbilityCx<'_, A> {
        pub(super) fn wait_delay(&mut self, _: Span) -> Ready<()> {
            ready(())
        }

        pub(super) fn wait_repeat(&mut self, _: Span, times: u32) -> Ready<u32> {
            ready(times)
        }
    }
}

macro_rules! twins {
    ($test:ident, $lines:expr, $($method:tt)*) => {
        #[test]
        fn $test() {
            #[derive(Ability, Clone, Default, Serialize, Deserialize)]
            struct Compiled { n: u32 }

            #[ability_steps]
            impl Compiled { $($method)* }

            let expected = {
                use plain::AbilityCx;

                #[allow(dead_code)]
                struct Twin { n: u32 }
                impl Twin { $($method)* }

                let (mut twin, mut cx) = (Twin { n: 0 }, AbilityCx(Default::default()));
                let future = std::pin::pin!(twin.activate(&mut cx));
                assert!(future.poll(&mut Context::from_waker(Waker::noop())).is_ready());
                LOG.take()
            };
            assert_eq!(expected.len(), $lines, "{expected:?}");

            let (mut world, hero, _) = duel!(Compiled);
            world.activate::<Compiled>(hero).unwrap();
            run(&mut world, 100);
            assert_eq!(running(&world, hero), NOTHING);
            assert_eq!(LOG.take(), expected);
        }
    };
}

twins! { shadowing, 7,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let x = 1;
        let x = x + 1;
        {
            let x = format!("inner {x}");
            cx.wait_delay(T).await;
            log(&x);
            for x in 7..9 {
                cx.wait_delay(T).await;
                log(x);
            }
            log(x);
        }
        loop {
            cx.wait_delay(T).await;
            let x = 40;
            if logged(x) > 0 {
                let x = 50;
                log(x);
                break;
            }
        }
        log(x);
        Ok(())
    }
}

twins! { format_strings_capture, 2,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let (x, width, places) = (1.5_f32, 9, 3);
        let name = String::from("orc");
        cx.wait_delay(T).await;
        log(format!("{x:width$.places$}"));
        cx.wait_delay(T).await;
        log(format!("{{x}} {name:?}"));
        Ok(())
    }
}

twins! { moves_and_drops, 11,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let (a, b) = (Noisy(1), Noisy(2));
        let mut c = Noisy(3);
        consume(c);
        cx.wait_delay(T).await;
        c = Noisy(4);
        {
            let inner = Noisy(5);
            let moved = a;
            cx.wait_delay(T).await;
            log(inner.0 + moved.0);
        }
        log("after the block");
        cx.wait_delay(T).await;
        log(c.0);
        c = Noisy(6);
        cx.wait_delay(T).await;
        log(b.0 + c.0);
        Ok(())
    }
}

twins! { an_early_return_drops_in_order, 6,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let first = Noisy(1);
        for item in vec![Noisy(2), Noisy(3), Noisy(4)] {
            cx.wait_delay(T).await;
            let last = Noisy(5);
            if logged(item.0 + last.0) == 7 {
                Err(Error::custom("stop"))?;
            }
        }
        consume(first);
        Ok(())
    }
}

twins! { operands_keep_their_order, 9,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let sum = logged(1) + cx.wait_repeat(T, logged(2)).await * logged(3);
        let all = [logged(4), cx.wait_repeat(T, 5).await, logged(6), cx.wait_repeat(T, 7).await];
        log(format!("{sum} {all:?}"));
        log(self.n + self.bump(cx).await);
        self.n += self.bump(cx).await;
        let lazy = self.n == 0 && cx.wait_repeat(T, logged(8)).await > 0;
        log(lazy || cx.wait_repeat(T, logged(self.n)).await > 0);
        Ok(())
    }

    async fn bump(&mut self, cx: &mut AbilityCx<'_, Self>) -> u32 {
        cx.wait_delay(T).await;
        self.n += 10;
        self.n
    }
}

twins! { branches_and_loops_are_values, 9,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let mut stack = vec![Some(1), None, Some(5), Some(2)];
        'next: while let Some(top) = stack.pop() {
            let value = match top {
                Some(n) if n > 2 => cx.wait_repeat(T, n).await,
                Some(n) => if n == 1 { cx.wait_delay(T).await; 100 } else { 200 },
                None => continue,
            };
            let found = 'search: {
                for i in 0..=2 {
                    cx.wait_delay(T).await;
                    if value == 200 {
                        continue 'next;
                    }
                    if logged(i) == value % 2 {
                        break 'search i;
                    }
                }
                9
            };
            log(found + loop { if let 3 = cx.wait_repeat(T, 3).await { break 3 } });
        }
        let Some(n) = stack.pop().flatten() else {
            cx.wait_delay(T).await;
            for i in (253_u8..=255).rev() {
                cx.wait_delay(T).await;
                log(i);
            }
            for _ in 255_u8..=255 {
                cx.wait_delay(T).await;
                log("once");
            }
            return Ok(());
        };
        log(n);
        Ok(())
    }
}

twins! { a_variable_keeps_its_type_and_may_be_given_its_value_later, 3,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        let mut small = 1_u8;
        log(small);
        let chosen;
        loop {
            let n = cx.wait_repeat(T, 2).await;
            if n == 2 {
                chosen = n;
                break;
            }
        }
        small = 200;
        log(size_of_val(&small));
        cx.wait_delay(T).await;
        log(chosen);
        Ok(())
    }
}

twins! { helpers_take_arguments_and_fail, 7,
    async fn activate(&mut self, cx: &mut AbilityCx<'_, Self>) -> AbilityResult {
        const FIRST: u32 = 1;
        let names = vec![String::from("a")];
        for n in [FIRST, 2, 3] {
            let result = self.outer(cx, &names, n).await;
            log(format!("{result:?} {names:?}"));
        }
        self.inner(cx, 2).await?;
        log("never");
        Ok(())
    }

    async fn outer(&mut self, cx: &mut AbilityCx<'_, Self>, names: &[String], n: u32) -> Result<u32, Error> {
        let count = names.len() as u32;
        Ok(self.inner(cx, n).await? + count)
    }

    async fn inner(&self, cx: &mut AbilityCx<'_, Self>, n: u32) -> Result<u32, Error> {
        cx.wait_delay(T).await;
        if logged(n) == 2 {
            return Err(Error::custom("two"));
        }
        Ok(n * 10)
    }
}
