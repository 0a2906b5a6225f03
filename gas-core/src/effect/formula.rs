//! Formulas in effects: what they read, their rolls, and working them out again.

use super::{ActiveEffect, CalcCx, Fact, Prepared, Spec};
use crate::error::Error;
use crate::formula::{Formula, Read, Surroundings};
use crate::handle::ActorIndex;
use crate::id::CurveId;
use crate::runtime::Run;

struct InEffect<'c, 'a> {
    calc: &'c CalcCx<'a>,
    first_roll: u32,
}

impl Surroundings for InEffect<'_, '_> {
    #[inline]
    fn read(&mut self, what: Read) -> Result<f32, Error> {
        let calc = self.calc;
        match what {
            Read::Level => Ok(calc.spec.level()),
            Read::Stacks => Ok(calc.stacks as f32),
            Read::Caller(tag) => calc.caller_value(tag),
            Read::Has {
                tag,
                of_target: true,
            } => Ok(calc.target().has_tag(tag).into()),
            Read::Has {
                tag,
                of_target: false,
            } => calc.source_had(tag, false).map(f32::from),
            Read::Roll(number) => match calc
                .spec
                .get(u64::from(self.first_roll) + u64::from(number), Fact::Roll)
            {
                Some(roll) if roll.is_nan() => {
                    calc.view.store.unpredictable.raise();
                    Ok(0.5)
                }
                // A preview has made no rolls, and takes the middle.
                roll => Ok(roll.unwrap_or(0.5)),
            },
            _ => match what.capture() {
                Some(capture) => calc.captured(capture),
                None => Err(Error::invalid(format!(
                    "`{}` has a formula that only an ability can work out",
                    calc.def.id
                ))),
            },
        }
    }

    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error> {
        self.calc.curve_at(curve, at)
    }
}

impl CalcCx<'_> {
    pub(super) fn formula(&self, formula: &Formula, first_roll: u32) -> Result<f32, Error> {
        formula.evaluate(&mut InEffect {
            calc: self,
            first_roll,
        })
    }

    #[inline]
    pub(super) fn with_stacks(self, stacks: u32) -> Self {
        Self { stacks, ..self }
    }
}

impl Run<'_> {
    /// Makes an effect's rolls. They stay in its spec, so that working a magnitude out again gives the same.
    #[cold]
    pub(super) fn roll_for(&mut self, def: &Prepared, spec: &mut Spec) {
        for number in 0..def.plan.rolls {
            // A client gives up predicting only if a formula gets as far as the roll.
            let roll = if self.store.is_authority() {
                self.store.random()
            } else {
                f32::NAN
            };
            spec.put(number.into(), Fact::Roll, roll);
        }
    }

    /// Works out again the lasting modifiers that read `stacks` or the target's tags, and says whether any changed.
    #[inline(always)]
    pub(super) fn rework(&mut self, who: ActorIndex, slot: u32, def: &Prepared) -> bool {
        def.plan.reworked && self.rework_modifiers(who, slot, def)
    }

    fn rework_modifiers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) -> bool {
        let mut changed = false;
        for (index, modifier) in def
            .modifiers
            .iter()
            .enumerate()
            .filter(|(index, _)| def.plan.modifiers[*index].reworked)
        {
            let was_unpredictable = self.store.unpredictable.take();
            let Some(&ActiveEffect {
                ref spec,
                ref magnitudes,
                stacks,
                ..
            }) = self.effect_at(who, slot)
            else {
                break;
            };
            let (old, new) = (
                magnitudes[index],
                self.view()
                    .calc(who, def, spec)
                    .with_stacks(stacks)
                    .magnitude(&modifier.magnitude),
            );
            // A client that lacks a value keeps what the server last sent.
            match (self.store.unpredictable.take(), new) {
                (false, Ok(new)) if new != old => {
                    self.effect_mut(who, slot)
                        .into_iter()
                        .for_each(|effect| effect.magnitudes[index] = new);
                    changed = true;
                }
                (false, Err(error)) => self.store.fail(error),
                _ => {}
            }
            if was_unpredictable {
                self.store.unpredictable.raise();
            }
        }
        changed
    }
}
