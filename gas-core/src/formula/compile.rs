//! Gives a formula's terms their meanings, checks them, and makes its operations.

use std::ops::Range;

use super::syntax::{self, Term};
use super::{Binary, Formula, Mistake, Op, Read, Surroundings, Unary};
use crate::error::Error;
use crate::id::{Attribute, CurveId, Tag};
use crate::suggest::nearest;

/// The operations of one formula, with the values that are written out in it.
pub const MAX_OPS: usize = 4096;

const FUNCTIONS: [&str; 16] = [
    "min", "max", "clamp", "abs", "floor", "ceil", "round", "sqrt", "if", "curve", "roll", "base",
    "live", "caller", "has", "cell",
];

bitflags::bitflags! {
    /// What a formula may read.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Context: u8 {
        /// `level`.
        const LEVEL = 1;
        /// The attributes and tags of `source`.
        const SOURCE = 2;
        /// Those of `target`.
        const TARGET = 4;
        /// `roll`.
        const ROLL = 8;
        /// `event.magnitude`.
        const EVENT = 16;
        /// `stacks` and `caller`.
        const SPEC = 32;
        /// Attributes with no `source` or `target`.
        const OWN = 64;
    }
}

/// Where a formula stands.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// As a message calls it, such as "a cost".
    pub name: &'static str,
    /// What it has.
    pub context: Context,
}

#[allow(missing_docs)]
impl Place {
    pub const EFFECT: Self = Self {
        name: "an effect",
        context: Context::all().difference(Context::EVENT.union(Context::OWN)),
    };
    pub const DERIVED: Self = Self {
        name: "a derived attribute",
        context: Context::OWN,
    };
}

impl Read {
    /// What a place must have for this to be read there, and what messages call that.
    pub fn needs(self) -> (Context, &'static str) {
        match self {
            Self::Level => (Context::LEVEL, "`level`"),
            Self::Stacks => (Context::SPEC, "`stacks`"),
            Self::Caller(_) => (Context::SPEC, "caller"),
            Self::Attribute {
                of_target: true, ..
            }
            | Self::Has {
                of_target: true, ..
            } => (Context::TARGET, "`target`"),
            Self::Attribute { .. } | Self::Has { .. } => (Context::SOURCE, "`source`"),
            Self::EventMagnitude => (Context::EVENT, "`event`"),
            Self::Roll(_) => (Context::ROLL, "rolls"),
            Self::Value(_) => (Context::empty(), ""),
        }
    }
}

/// What a formula, or a part of it, gives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Kind {
    Number,
    Test,
}

/// What one of an ability's values stands for.
#[derive(Clone, Debug)]
pub enum Meaning {
    /// It is read by this number.
    Numbered(u16),
    /// This is written out in its place.
    Formula(Formula),
}

/// The names that a formula may use. `at` is where each stands in its text.
pub trait Vocabulary {
    /// The name that a `tag`, an `attribute` or a `curve` is declared under.
    fn declared(&mut self, _kind: &'static str, name: &str, _at: Range<usize>) -> String {
        name.to_owned()
    }

    /// A number from a sheet, by the names of that, the row and the column.
    fn cell(
        &mut self,
        _names: [(&str, Range<usize>); 3],
        at: Range<usize>,
    ) -> Result<f32, Mistake> {
        Err(Mistake::new(at, "only a data file can read a `cell`"))
    }

    /// One of an ability's values.
    fn value(&mut self, _name: &str, _at: Range<usize>) -> Option<Result<Meaning, Mistake>> {
        None
    }

    /// The names of those values.
    fn values(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The full name of the attribute that a word may be short for.
    fn attribute_like(&self, _word: &str) -> Option<&str> {
        None
    }
}

/// Knows no values and no sheets, and takes every other name as it is.
pub(super) struct OnTrust;

impl Vocabulary for OnTrust {}

/// A part of a formula. A name waits to see whether it is a number or a function's argument.
enum Part {
    Name(String),
    Code(Vec<Op>, Kind),
}

type Placed = (Part, Range<usize>);

struct Compiler<'v> {
    place: Place,
    vocabulary: &'v mut dyn Vocabulary,
    spellings: Vec<(u64, String)>,
}

impl Formula {
    /// Parses and checks a formula.
    pub fn compile(
        text: &str,
        place: Place,
        wanted: Kind,
        vocabulary: &mut dyn Vocabulary,
    ) -> Result<Self, Mistake> {
        let mut compiler = Compiler {
            place,
            vocabulary,
            spellings: Vec::new(),
        };
        let mut stack: Vec<Placed> = Vec::new();
        for (term, at) in syntax::parse(text)? {
            let operands = match term {
                Term::Number(_) | Term::Name(_) => 0,
                Term::Unary(_) => 1,
                Term::Binary(_) | Term::And | Term::Or => 2,
                Term::Call(_, _, arguments) => arguments,
            };
            let operands = stack.split_off(stack.len() - operands);
            let part = compiler.term(term, operands, &at)?;
            if matches!(&part, Part::Code(ops, _) if ops.len() > MAX_OPS) {
                let message = format!(
                    "with its values written out, the formula is over the limit of {MAX_OPS} operations"
                );
                return Err(Mistake::new(at, message));
            }
            stack.push((part, at));
        }
        let mut ops = compiler.all(stack, wanted)?.concat();
        let rolls = ops
            .iter_mut()
            .filter(|op| matches!(op, Op::Read(Read::Roll(_))));
        (0..)
            .zip(rolls)
            .for_each(|(number, roll)| *roll = Op::Read(Read::Roll(number)));
        if !ops
            .iter()
            .any(|op| matches!(op, Op::Read(_) | Op::Curve(_)))
        {
            let value = super::run(&ops, &mut Nowhere)
                .ok()
                .filter(|value| value.is_finite());
            let value = value
                .ok_or_else(|| Mistake::new(0..text.len(), "the formula is NaN or infinite"))?;
            ops = vec![Op::Number(value)];
        }
        Ok(Self::new(text.trim().to_owned(), ops, compiler.spellings))
    }
}

/// The surroundings of a formula that reads nothing.
struct Nowhere;

impl Surroundings for Nowhere {
    fn read(&mut self, _: Read) -> Result<f32, Error> {
        Ok(f32::NAN)
    }

    fn curve(&self, _: CurveId, _: f32) -> Result<f32, Error> {
        Ok(f32::NAN)
    }
}

/// Works out only one of `yes` and `no`.
fn branch(test: &[Op], yes: &[Op], no: &[Op]) -> Vec<Op> {
    [
        test,
        &[Op::SkipUnless(yes.len() as u16 + 1)],
        yes,
        &[Op::Skip(no.len() as u16)],
        no,
    ]
    .concat()
}

fn then(operands: &[Vec<Op>], last: Op) -> Vec<Op> {
    operands.iter().flatten().copied().chain([last]).collect()
}

impl Compiler<'_> {
    fn term(
        &mut self,
        term: Term,
        operands: Vec<Placed>,
        at: &Range<usize>,
    ) -> Result<Part, Mistake> {
        use Binary::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        Ok(match term {
            Term::Number(number) => Part::Code(vec![Op::Number(number)], Kind::Number),
            Term::Name(name) => Part::Name(name),
            Term::Call(name, name_at, _) => self.call((&name, name_at), operands, at)?,
            Term::Unary(unary) => {
                let kind = if unary == Unary::Not {
                    Kind::Test
                } else {
                    Kind::Number
                };
                Part::Code(then(&self.all(operands, kind)?, Op::Unary(unary)), kind)
            }
            Term::Binary(binary) => {
                let compares =
                    matches!(binary, Less | AtMost | Greater | AtLeast | Equal | Unequal);
                let ops = then(&self.all(operands, Kind::Number)?, Op::Binary(binary));
                Part::Code(ops, if compares { Kind::Test } else { Kind::Number })
            }
            Term::And => {
                let tests = self.all(operands, Kind::Test)?;
                Part::Code(branch(&tests[0], &tests[1], &[Op::Number(0.0)]), Kind::Test)
            }
            Term::Or => {
                let tests = self.all(operands, Kind::Test)?;
                Part::Code(branch(&tests[0], &[Op::Number(1.0)], &tests[1]), Kind::Test)
            }
        })
    }

    fn all(&mut self, parts: Vec<Placed>, wanted: Kind) -> Result<Vec<Vec<Op>>, Mistake> {
        parts
            .into_iter()
            .map(|part| self.code(part, wanted))
            .collect()
    }

    fn code(&mut self, (part, at): Placed, wanted: Kind) -> Result<Vec<Op>, Mistake> {
        let (ops, kind) = match part {
            Part::Code(ops, kind) => (ops, kind),
            Part::Name(name) => (self.number_named(&name, &at)?, Kind::Number),
        };
        let (message, help) = match (wanted, kind) {
            (Kind::Number, Kind::Test) => (
                "expected a number, found a test",
                "`if(test, 1, 0)` makes a number of a test",
            ),
            (Kind::Test, Kind::Number) => (
                "expected a test, found a number",
                "compare it, as in `x > 0`",
            ),
            _ => return Ok(ops),
        };
        Err(Mistake::new(at, message).help(help.to_owned()))
    }

    fn read(&self, read: Read, at: &Range<usize>) -> Result<Vec<Op>, Mistake> {
        let (needed, what) = read.needs();
        if !self.place.context.contains(needed) {
            let help = self
                .place
                .context
                .contains(Context::OWN)
                .then(|| "write its inputs bare, as `Set.name`".to_owned());
            return Err(
                Mistake::new(at.clone(), format!("{} has no {what}", self.place.name)).help(help),
            );
        }
        Ok(vec![Op::Read(read)])
    }

    fn declared<T: Copy>(
        &mut self,
        kind: &'static str,
        (name, at): (&str, Range<usize>),
        named: fn(&str) -> T,
        hash: fn(T) -> u64,
    ) -> T {
        let name = self.vocabulary.declared(kind, name, at);
        let id = named(&name);
        self.spellings.push((hash(id), name));
        id
    }

    fn tag(&mut self, part: &Placed) -> Result<Tag, Mistake> {
        Ok(self.declared("tag", word(part, "a tag")?, Tag::named, |tag| tag.hash))
    }

    fn attribute(&mut self, name: (&str, Range<usize>), of_target: bool) -> Read {
        let attribute = self.declared("attribute", name, Attribute::named, |attribute| {
            attribute.hash
        });
        Read::Attribute {
            attribute,
            of_target,
            base: false,
            live: false,
        }
    }

    fn number_named(&mut self, name: &str, at: &Range<usize>) -> Result<Vec<Op>, Mistake> {
        let is_own = self.place.context.contains(Context::OWN);
        match (name, name.split_once('.')) {
            ("level", _) => self.read(Read::Level, at),
            ("stacks", _) => self.read(Read::Stacks, at),
            ("event.magnitude", _) => self.read(Read::EventMagnitude, at),
            (_, Some((side @ ("source" | "target"), rest))) if rest.contains('.') || !is_own => {
                let read =
                    self.attribute((rest, at.start + side.len() + 1..at.end), side == "target");
                self.read(read, at)
            }
            (_, Some(_)) if is_own => Ok(vec![Op::Read(self.attribute((name, at.clone()), false))]),
            _ => match self
                .vocabulary
                .value(name, at.clone())
                .ok_or_else(|| self.unknown(name, at))??
            {
                Meaning::Numbered(number) => Ok(vec![Op::Read(Read::Value(number))]),
                Meaning::Formula(formula) => {
                    for read in formula.reads() {
                        self.read(read, at)
                            .map_err(|mistake| mistake.help(format!("`{name}` is `{formula}`")))?;
                    }
                    self.spellings.extend(
                        formula
                            .0
                            .spellings
                            .iter()
                            .filter(|it| !self.spellings.contains(it))
                            .cloned()
                            .collect::<Vec<_>>(),
                    );
                    Ok(formula.0.ops.clone())
                }
            },
        }
    }

    fn unknown(&self, name: &str, at: &Range<usize>) -> Mistake {
        let known =
            self.vocabulary
                .values()
                .into_iter()
                .chain(["level", "stacks", "event.magnitude"]);
        let attribute = self
            .vocabulary
            .attribute_like(name)
            .or(name.contains('.').then_some(name));
        let help = match (nearest(name, known), attribute) {
            _ if FUNCTIONS.contains(&name) => Some(format!("`{name}(..)`")),
            (Some(near), _) => Some(format!("`{near}`")),
            (_, Some(full)) if self.place.context.contains(Context::OWN) => {
                Some(format!("`{full}`"))
            }
            (_, Some(full)) => Some(format!("`source.{full}` or `target.{full}`")),
            _ => None,
        };
        Mistake::new(at.clone(), format!("unknown name `{name}`"))
            .help(help.map(|help| format!("did you mean {help}?")))
    }

    fn call(
        &mut self,
        (name, name_at): (&str, Range<usize>),
        mut arguments: Vec<Placed>,
        at: &Range<usize>,
    ) -> Result<Part, Mistake> {
        let count = arguments.len();
        let takes = |fits: bool, form: &str| match fits {
            true => Ok(()),
            false => Err(Mistake::new(
                at.clone(),
                format!(
                    "`{name}` does not take {count} argument{}",
                    if count == 1 { "" } else { "s" }
                ),
            )
            .help(format!("write `{name}({form})`"))),
        };
        let unary = [
            ("abs", Unary::Abs),
            ("floor", Unary::Floor),
            ("ceil", Unary::Ceil),
            ("round", Unary::Round),
            ("sqrt", Unary::Sqrt),
        ];
        let ops = match name {
            _ if let Some(&(_, unary)) = unary.iter().find(|function| function.0 == name) => {
                takes(count == 1, "x")?;
                then(&self.all(arguments, Kind::Number)?, Op::Unary(unary))
            }
            "min" | "max" => {
                takes(count >= 2, "a, b")?;
                let pick = Op::Binary(if name == "min" {
                    Binary::Min
                } else {
                    Binary::Max
                });
                [
                    self.all(arguments, Kind::Number)?.concat(),
                    vec![pick; count - 1],
                ]
                .concat()
            }
            "clamp" => {
                takes(count == 3, "x, low, high")?;
                let numbers = self.all(arguments, Kind::Number)?;
                [
                    then(&numbers[..2], Op::Binary(Binary::Max)),
                    then(&numbers[2..], Op::Binary(Binary::Min)),
                ]
                .concat()
            }
            "if" => {
                takes(count == 3, "test, a, b")?;
                let test = self.code(arguments.remove(0), Kind::Test)?;
                let kind = if matches!(arguments[0].0, Part::Code(_, Kind::Test)) {
                    Kind::Test
                } else {
                    Kind::Number
                };
                let results = self.all(arguments, kind)?;
                return Ok(Part::Code(branch(&test, &results[0], &results[1]), kind));
            }
            "curve" => {
                takes(count == 2, "Name, x")?;
                let curve = self.declared(
                    "curve",
                    word(&arguments.remove(0), "a curve")?,
                    CurveId::named,
                    |curve| curve.hash,
                );
                then(&self.all(arguments, Kind::Number)?, Op::Curve(curve))
            }
            "cell" => {
                takes(count == 3, "sheet, Row, Column")?;
                let names = [
                    word(&arguments[0], "a sheet")?,
                    word(&arguments[1], "a row")?,
                    word(&arguments[2], "a column")?,
                ];
                vec![Op::Number(self.vocabulary.cell(names, at.clone())?)]
            }
            "roll" => {
                takes(count == 0 || count == 2, "low, high")?;
                let mut parts = self.all(arguments, Kind::Number)?;
                parts.push(self.read(Read::Roll(0), at)?);
                if count == 0 {
                    parts.concat()
                } else {
                    then(&parts, Op::Between)
                }
            }
            "caller" => {
                takes(count == 1, "Tag")?;
                let tag = self.tag(&arguments[0])?;
                self.read(Read::Caller(tag), at)?
            }
            "has" => {
                takes(count == 2, "target, Tag")?;
                let of_target = match word(&arguments[0], "`source` or `target`")? {
                    (side @ ("source" | "target"), _) => side == "target",
                    (_, at) => return Err(Mistake::new(at, "expected `source` or `target`")),
                };
                let tag = self.tag(&arguments[1])?;
                return Ok(Part::Code(
                    self.read(Read::Has { tag, of_target }, at)?,
                    Kind::Test,
                ));
            }
            "base" | "live" => {
                takes(count == 1, "source.Set.name")?;
                let (argument_at, is_own) = (
                    arguments[0].1.clone(),
                    self.place.context.contains(Context::OWN),
                );
                let mut ops = self.all(arguments, Kind::Number)?.concat();
                let ([Op::Read(Read::Attribute { base, live, .. })], false) =
                    (&mut ops[..], is_own)
                else {
                    return Err(Mistake::new(
                        argument_at,
                        format!("`{name}` takes an attribute of `source` or `target`"),
                    ));
                };
                *(if name == "base" { base } else { live }) = true;
                ops
            }
            _ => {
                let near = nearest(name, FUNCTIONS.into_iter())
                    .map(|near| format!("did you mean `{near}`?"));
                let help =
                    near.unwrap_or_else(|| format!("the functions are {}", FUNCTIONS.join(", ")));
                return Err(Mistake::new(name_at, format!("unknown function `{name}`")).help(help));
            }
        };
        Ok(Part::Code(ops, Kind::Number))
    }
}

/// An argument that must be a name.
fn word<'p>((part, at): &'p Placed, what: &str) -> Result<(&'p str, Range<usize>), Mistake> {
    match part {
        Part::Name(name) => Ok((name, at.clone())),
        Part::Code(..) => Err(
            Mistake::new(at.clone(), format!("expected the name of {what}"))
                .help("put backticks around a name with spaces or signs in it".to_owned()),
        ),
    }
}
