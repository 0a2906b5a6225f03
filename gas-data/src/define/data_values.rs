//! The `values` of a data ability, which are formulas and may read one another.

use std::cell::RefCell;
use std::collections::HashMap;

use gas_core::__private::script::{Context, Formula, Meaning, Place, Read};
use gas_core::{AbilityId, Grant};

use super::Names;
use super::formula::{self, Setting, Values};
use crate::actions::{DataAbility, Value, key_of};
use crate::item::Item;
use crate::limits;
use crate::name::Name;
use crate::report::{Sink, quote};

pub(super) const ABILITY: Place = Place {
    name: "an ability",
    context: Context::all().difference(Context::SPEC.union(Context::OWN)),
};

/// What follows for a value or a formula from the values that it reads.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub(super) needs: Context,
    pub(super) size: usize,
    depth: usize,
}

#[derive(Default)]
pub(super) struct DataValues {
    pub(super) list: Vec<Value>,
    numbers: HashMap<String, usize>,
    reaches: Vec<Option<Reach>>,
}

impl DataValues {
    pub(super) fn read(item: Option<Item<'_>>, names: &Names) -> Self {
        let mut values = Self::default();
        let entries = item.into_iter().flat_map(Item::entries);
        let entries: Vec<_> = entries
            .filter(|(name, item)| values.number_of(name, item.sink).is_some())
            .collect();
        values.reaches.fill(None);
        for (number, &(_, item)) in entries.iter().enumerate() {
            let formula = formula::number(
                item,
                names,
                Setting {
                    place: ABILITY,
                    values: Some(&values),
                },
            );
            values.list[number].formula = formula.unwrap_or(Formula::number(1.0));
            values.list[number].is_listed = true;
        }
        for (number, (name, item)) in entries.into_iter().enumerate() {
            if let Err(fault) = values.settle(number, &mut Vec::new()) {
                item.error(format!("the value {} {fault}", quote(&name.text)));
                // One message is enough, and nothing that follows may walk a loop.
                values
                    .list
                    .iter_mut()
                    .for_each(|value| value.formula = Formula::number(1.0));
            }
        }
        values
    }

    /// The number of a value. One that is new starts at zero.
    pub(super) fn number_of(&mut self, name: &Name, sink: &Sink) -> Option<usize> {
        if let Some(&number) = self.numbers.get(&name.text) {
            return Some(number);
        }
        if ["level", "stacks", "source", "target", "event"].contains(&name.text.split('.').next()?)
        {
            sink.error(
                &name.span,
                format!("{} means something else in a formula", quote(&name.text)),
            )
            .help("use another name");
        } else if self.list.len() == limits::ABILITY_VALUES {
            sink.error(
                &name.span,
                format!(
                    "the ability is over the limit of {} values",
                    limits::ABILITY_VALUES
                ),
            );
        } else if name.is_valid("value", sink) {
            self.numbers.insert(name.text.clone(), self.list.len());
            self.reaches.push(Some(Reach {
                needs: Context::empty(),
                size: 1,
                depth: 1,
            }));
            self.list.push(Value {
                name: name.text.clone(),
                key: key_of(&name.text),
                formula: Formula::number(0.0),
                is_listed: false,
            });
            return Some(self.list.len() - 1);
        }
        None
    }

    fn settle(&mut self, number: usize, path: &mut Vec<usize>) -> Result<(), String> {
        if self.reaches[number].is_some() {
            return Ok(());
        }
        if let Some(first) = path.iter().position(|&earlier| earlier == number) {
            let circle: Vec<_> = path[first..]
                .iter()
                .chain([&number])
                .map(|&it| quote(&self.list[it].name))
                .collect();
            return Err(format!("depends on itself: {}", circle.join(" -> ")));
        }
        path.push(number);
        let formula = self.list[number].formula.clone();
        values_in(&formula).try_for_each(|inner| self.settle(inner, path))?;
        path.pop();
        self.reaches[number] = Some(self.reach(&formula)?);
        Ok(())
    }

    /// Fails if the formula is past a limit.
    pub(super) fn reach(&self, formula: &Formula) -> Result<Reach, String> {
        let needs = formula.reads().map(|read| read.needs().0).collect();
        let own = Reach {
            needs,
            size: formula.size(),
            depth: 1,
        };
        let reach = values_in(formula)
            .filter_map(|inner| self.reaches[inner])
            .fold(own, |all, inner| Reach {
                needs: all.needs | inner.needs,
                size: all.size + inner.size,
                depth: all.depth.max(inner.depth + 1),
            });
        if reach.size > limits::FORMULA_OPERATIONS {
            Err(format!(
                "is over the limit of {} operations, with its values written out",
                limits::FORMULA_OPERATIONS
            ))
        } else if reach.depth > limits::FORMULA_DEPTH {
            Err(format!(
                "is over the limit of {} values in a chain",
                limits::FORMULA_DEPTH
            ))
        } else {
            Ok(reach)
        }
    }

    /// Every value that a formula reads, also through others.
    pub(super) fn read_by(&self, formula: &Formula) -> Vec<usize> {
        let (mut all, mut pending) = (Vec::new(), Vec::from_iter(values_in(formula)));
        while let Some(number) = pending.pop() {
            if !all.contains(&number) {
                all.push(number);
                pending.extend(values_in(&self.list[number].formula));
            }
        }
        all
    }
}

fn values_in(formula: &Formula) -> impl Iterator<Item = usize> {
    formula.reads().filter_map(|read| match read {
        Read::Value(number) => Some(number.into()),
        _ => None,
    })
}

impl Values for DataValues {
    fn meaning(&self, name: &str, place: Place) -> Option<Result<Meaning, String>> {
        let number = *self.numbers.get(name)?;
        let lacks =
            self.reaches[number].map_or(Context::empty(), |reach| reach.needs - place.context);
        let words = [
            (Context::TARGET, "`target`"),
            (Context::EVENT, "`event`"),
            (Context::ROLL, "rolls"),
        ];
        Some(
            match words.into_iter().find(|word| lacks.contains(word.0)) {
                Some((_, what)) => Err(format!(
                    "`{name}` is `{}`, and {} has no {what}",
                    self.list[number].formula, place.name
                )),
                None => Ok(Meaning::Numbered(number as u16)),
            },
        )
    }

    fn names(&self) -> Vec<&str> {
        self.list.iter().map(|value| &*value.name).collect()
    }
}

/// The values as a cost or a cooldown has them. Those are effects, so each value is written out.
pub(super) struct WrittenOut<'a> {
    pub(super) values: &'a DataValues,
    pub(super) item: Option<Item<'a>>,
    pub(super) names: &'a Names,
    pub(super) used: RefCell<HashMap<String, Formula>>,
}

impl Values for WrittenOut<'_> {
    fn meaning(&self, name: &str, place: Place) -> Option<Result<Meaning, String>> {
        let number = match self.values.meaning(name, place)? {
            Ok(Meaning::Numbered(number)) => usize::from(number),
            other => return Some(other),
        };
        let own = &self.values.list[number].formula;
        let known = self
            .used
            .borrow()
            .get(name)
            .cloned()
            .or_else(|| values_in(own).next().is_none().then(|| own.clone()));
        let formula = known.or_else(|| {
            let (_, item) = self.item?.entries().find(|(key, _)| key.text == name)?;
            // Its mistakes have been reported.
            let setting = Setting {
                place: ABILITY,
                values: Some(self),
            };
            formula::number(
                Item {
                    sink: &Sink::default(),
                    ..item
                },
                self.names,
                setting,
            )
        })?;
        self.used
            .borrow_mut()
            .insert(name.to_owned(), formula.clone());
        Some(Ok(Meaning::Formula(formula)))
    }

    fn names(&self) -> Vec<&str> {
        self.values.names()
    }
}

/// A grant of a data ability with `values` of its own. `known` says of each value whether a cost or a cooldown reads it.
pub(super) fn grant(
    ability: &str,
    known: &[(String, bool)],
    item: Item<'_>,
    names: &Names,
) -> Grant {
    let given = item.entries().filter_map(|(name, item)| {
        match known.iter().find(|known| known.0 == name.text) {
            Some((_, false)) => return Some((key_of(&name.text), formula::constant(item, names)?)),
            Some(_) => item
                .sink
                .error(
                    &name.span,
                    format!(
                        "{} is in the cost or the cooldown, which all grants share",
                        quote(&name.text)
                    ),
                )
                .help("make another ability that `inherits` this one, or give the grant a `level`"),
            None => item
                .sink
                .error(&name.span, format!("unknown key {}", quote(&name.text)))
                .suggest_or_list(
                    &name.text,
                    &known.iter().map(|known| &*known.0).collect::<Vec<_>>(),
                ),
        };
        None
    });
    DataAbility::grant(AbilityId::named(ability), given.collect())
}
