//! Formulas: arithmetic written as text, compiled once to a flat list of operations.

mod compile;
mod syntax;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

pub use compile::MAX_OPS;
pub use compile::{Context, Kind, Meaning, Place, Vocabulary};
pub use syntax::{MAX_BYTES, MAX_DEPTH};

use crate::effect::{Capture, Reading, Side};
use crate::error::Error;
use crate::id::{Attribute, CurveId, Tag};

/// Something outside a formula that it reads. Saves hold it, so new kinds go last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Read {
    Level,
    Stacks,
    Caller(Tag),
    Attribute {
        attribute: Attribute,
        of_target: bool,
        base: bool,
        live: bool,
    },
    Has {
        tag: Tag,
        of_target: bool,
    },
    EventMagnitude,
    /// One of an ability's values, by its number.
    Value(u16),
    /// A number from 0 up to 1. It says how many rolls come before it in the formula.
    Roll(u16),
}

impl Read {
    pub(crate) fn capture(self) -> Option<Capture> {
        let Self::Attribute {
            attribute,
            of_target,
            base,
            live,
        } = self
        else {
            return None;
        };
        let side = if of_target {
            Side::Target
        } else {
            Side::Source
        };
        let reading = if base {
            Reading::Base
        } else {
            Reading::Current
        };
        Some(Capture {
            attribute,
            side,
            reading,
            live,
        })
    }
}

/// Where a formula is worked out.
#[allow(missing_docs)]
pub trait Surroundings {
    fn read(&mut self, what: Read) -> Result<f32, Error>;
    fn curve(&self, curve: CurveId, at: f32) -> Result<f32, Error>;
}

/// Operations work on a stack of numbers, where a test is 1 or 0. Saves hold them, so new kinds go last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Op {
    Number(f32),
    Read(Read),
    Curve(CurveId),
    Unary(Unary),
    Binary(Binary),
    /// Passes over so many operations. Nothing goes back, so every formula ends.
    Skip(u16),
    /// Takes a test, and skips if it failed.
    SkipUnless(u16),
    /// Takes a low and a high bound and a share, and gives the number at that share between them.
    Between,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
}

impl Unary {
    fn of(self, x: f32) -> f32 {
        match self {
            Self::Negate => -x,
            Self::Not => f32::from(x == 0.0),
            Self::Abs => x.abs(),
            Self::Floor => libm::floorf(x),
            Self::Ceil => libm::ceilf(x),
            Self::Round => libm::roundf(x),
            Self::Sqrt => libm::sqrtf(x),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

impl Binary {
    fn of(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => libm::fmodf(a, b),
            Self::Power => libm::powf(a, b),
            // The standard `min` and `max` may give either of 0 and -0, which would split state hashes.
            Self::Min => {
                if b < a {
                    b
                } else {
                    a
                }
            }
            Self::Max => {
                if b > a {
                    b
                } else {
                    a
                }
            }
            Self::Less => f32::from(a < b),
            Self::AtMost => f32::from(a <= b),
            Self::Greater => f32::from(a > b),
            Self::AtLeast => f32::from(a >= b),
            Self::Equal => f32::from(a == b),
            Self::Unequal => f32::from(a != b),
        }
    }
}

/// A mistake in a formula's text.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Mistake {
    /// The bytes that are wrong.
    pub at: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    fn new(at: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            at,
            message: message.into(),
            help: None,
        }
    }

    fn help(self, help: impl Into<Option<String>>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }
}

#[derive(Debug, Default)]
struct Code {
    text: String,
    ops: Vec<Op>,
    captures: Vec<Capture>,
    /// How the text spells each id, for messages.
    spellings: Vec<(u64, String)>,
    /// A builder cannot fail, so it leaves this for the schema's check.
    mistake: Option<Mistake>,
}

/// A compiled formula.
#[derive(Clone, Debug)]
pub struct Formula(Arc<Code>);

impl Formula {
    fn new(text: String, ops: Vec<Op>, spellings: Vec<(u64, String)>) -> Self {
        let mut captures = Vec::new();
        for op in &ops {
            if let Op::Read(read) = op {
                captures.extend(read.capture().filter(|capture| !captures.contains(capture)));
            }
        }
        Self(Arc::new(Code {
            text,
            ops,
            captures,
            spellings,
            mistake: None,
        }))
    }

    /// Compiles text that a Rust builder was given. Its names are checked with the schema.
    pub(crate) fn for_builder(text: &str, place: Place) -> Self {
        Self::compile(text, place, Kind::Number, &mut compile::OnTrust).unwrap_or_else(|mistake| {
            let text = text.chars().take(MAX_BYTES).collect();
            Self(Arc::new(Code {
                text,
                mistake: Some(mistake),
                ..Code::default()
            }))
        })
    }

    /// A formula that is only a number.
    pub fn number(value: f32) -> Self {
        Self::new(value.to_string(), vec![Op::Number(value)], Vec::new())
    }

    /// Its value, if it reads nothing.
    #[inline]
    pub fn constant(&self) -> Option<f32> {
        match self.0.ops[..] {
            [Op::Number(value)] => Some(value),
            _ => None,
        }
    }

    /// How many operations it has.
    pub fn size(&self) -> usize {
        self.0.ops.len()
    }

    /// All that it may read.
    pub fn reads(&self) -> impl Iterator<Item = Read> {
        self.0.ops.iter().filter_map(|op| match op {
            Op::Read(read) => Some(*read),
            _ => None,
        })
    }

    /// How its text spells an attribute that it reads.
    pub fn attribute_name(&self, attribute: Attribute) -> Option<&str> {
        self.spelling(attribute.hash)
    }

    /// How its text spells a tag that it reads.
    pub fn tag_name(&self, tag: Tag) -> Option<&str> {
        self.spelling(tag.hash)
    }

    pub(crate) fn spelling(&self, hash: u64) -> Option<&str> {
        self.0
            .spellings
            .iter()
            .find(|spelt| spelt.0 == hash)
            .map(|spelt| &*spelt.1)
    }

    pub(crate) fn curves(&self) -> impl Iterator<Item = CurveId> {
        self.0.ops.iter().filter_map(|op| match op {
            Op::Curve(curve) => Some(*curve),
            _ => None,
        })
    }

    pub(crate) fn captures(&self) -> &[Capture] {
        &self.0.captures
    }

    /// The tags that it asks one side about.
    pub(crate) fn tags_of(&self, side: Side) -> impl Iterator<Item = Tag> {
        self.reads().filter_map(move |read| match read {
            Read::Has { tag, of_target } if of_target == (side == Side::Target) => Some(tag),
            _ => None,
        })
    }

    pub(crate) fn rolls(&self) -> usize {
        self.reads()
            .filter(|read| matches!(read, Read::Roll(_)))
            .count()
    }

    pub(crate) fn mistake(&self) -> Option<&Mistake> {
        self.0.mistake.as_ref()
    }

    /// Works it out. A NaN on the way is the result, so that no comparison hides it.
    #[inline]
    pub fn evaluate(&self, around: &mut impl Surroundings) -> Result<f32, Error> {
        self.constant().map_or_else(|| run(&self.0.ops, around), Ok)
    }
}

fn run(ops: &[Op], around: &mut impl Surroundings) -> Result<f32, Error> {
    let (mut stack, mut next) = (SmallVec::<[f32; 16]>::new(), 0);
    while let Some(&op) = ops.get(next) {
        next += 1;
        // Only a damaged save or packet has too few operands.
        let mut pop = || stack.pop().unwrap_or(f32::NAN);
        let value = match op {
            Op::Number(value) => value,
            Op::Read(what) => around.read(what)?,
            Op::Curve(curve) => around.curve(curve, pop())?,
            Op::Unary(unary) => unary.of(pop()),
            Op::Binary(binary) => {
                let (b, a) = (pop(), pop());
                binary.of(a, b)
            }
            Op::Between => {
                let (share, high, low) = (pop(), pop(), pop());
                low + (high - low) * share
            }
            Op::SkipUnless(_) if pop() != 0.0 => continue,
            Op::Skip(count) | Op::SkipUnless(count) => {
                next += usize::from(count);
                continue;
            }
        };
        if value.is_nan() {
            return Ok(f32::NAN);
        }
        stack.push(value);
    }
    Ok(stack.pop().unwrap_or(f32::NAN))
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (&self.0.text, &self.0.ops) == (&other.0.text, &other.0.ops)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

/// The operations are stored too, so that a migration can rename the ids in them.
impl Serialize for Formula {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.0.text, &self.0.ops).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, ops): (String, Vec<Op>) = Deserialize::deserialize(deserializer)?;
        if ops.len() > compile::MAX_OPS {
            return Err(serde::de::Error::custom("a formula is too long"));
        }
        Ok(if ops.is_empty() {
            Self::for_builder(&text, Place::EFFECT)
        } else {
            Self::new(text, ops, Vec::new())
        })
    }
}
