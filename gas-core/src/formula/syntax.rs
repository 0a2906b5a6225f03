//! A formula's grammar. It gives terms in postfix order, and knows nothing of what names mean.

use std::ops::Range;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{Infix, Prefix, alt, expression, not, opt, terminated};
use winnow::error::{EmptyError, ErrMode};
use winnow::prelude::*;
use winnow::stream::{LocatingSlice, Location, Stateful};
use winnow::token::{one_of, take_till, take_while};

use super::{Binary, Mistake, Unary};

/// The length of a formula's text.
pub const MAX_BYTES: usize = 1024;
/// How deep brackets, signs and powers nest.
pub const MAX_DEPTH: usize = 32;

pub(super) enum Term {
    Number(f32),
    /// Its segments joined by dots, without backticks.
    Name(String),
    /// A function, where its name stands, and how many arguments came before.
    Call(String, Range<usize>, usize),
    Unary(Unary),
    Binary(Binary),
    And,
    Or,
}

/// Each term comes with the place of the whole expression that it completes.
pub(super) type Terms = Vec<(Term, Range<usize>)>;

#[derive(Debug, Default)]
struct Progress {
    /// Where each bracket, sign and power that is still open starts.
    open: Vec<usize>,
    mistake: Option<Mistake>,
}

type Input<'t> = Stateful<LocatingSlice<&'t str>, Progress>;
type Failure = ErrMode<EmptyError>;
type Parsed<T> = Result<T, Failure>;

pub(super) fn parse(text: &str) -> Result<Terms, Mistake> {
    if text.len() > MAX_BYTES {
        return Err(Mistake::new(
            0..text.len(),
            format!("the formula is over the limit of {MAX_BYTES} bytes"),
        ));
    }
    let mut input = Input {
        input: LocatingSlice::new(text),
        state: Progress::default(),
    };
    let terms = formula(&mut input).and_then(|terms| match input.is_empty() {
        true => Ok(terms),
        false => expected(&mut input, "an operator"),
    });
    terms.map_err(|_| {
        input
            .state
            .mistake
            .unwrap_or_else(|| Mistake::new(0..text.len(), "this is not a formula"))
    })
}

fn fail<T>(input: &mut Input<'_>, mistake: Mistake) -> Parsed<T> {
    input.state.mistake = Some(mistake);
    Err(ErrMode::Cut(EmptyError))
}

fn expected<T>(input: &mut Input<'_>, what: &str) -> Parsed<T> {
    let (start, next) = (input.current_token_start(), input.chars().next());
    let found = next.map_or("the end".into(), |next| format!("`{next}`"));
    let meant = match next {
        Some('&') => Some("and"),
        Some('|') => Some("or"),
        Some('!') => Some("not"),
        Some('=') => Some("=="),
        Some('−' | '–') => Some("-"),
        Some('×') => Some("*"),
        _ => None,
    };
    let mistake = Mistake::new(
        start..start + next.map_or(0, char::len_utf8),
        format!("expected {what}, found {found}"),
    );
    fail(
        input,
        mistake.help(meant.map(|meant| format!("did you mean `{meant}`?"))),
    )
}

fn open(input: &mut Input<'_>, start: usize) -> Parsed<()> {
    input.state.open.push(start);
    if input.state.open.len() > MAX_DEPTH {
        return fail(
            input,
            Mistake::new(
                start..start + 1,
                format!("the formula nests over the limit of {MAX_DEPTH} levels"),
            ),
        );
    }
    Ok(())
}

fn spaces(input: &mut Input<'_>) -> Parsed<()> {
    take_while(0.., char::is_whitespace)
        .void()
        .parse_next(input)
}

/// Whether a character comes next. If so, it is taken.
fn takes(input: &mut Input<'_>, wanted: char) -> Parsed<bool> {
    spaces(input)?;
    opt(wanted).map(|found| found.is_some()).parse_next(input)
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn keyword<'t>(word: &'static str) -> impl Parser<Input<'t>, &'t str, Failure> {
    terminated(word, not(one_of(|c| is_letter(c) || c == '.')))
}

fn formula(input: &mut Input<'_>) -> Parsed<Terms> {
    let terms = expression(operand)
        .prefix(prefix)
        .infix(infix)
        .parse_next(input)?;
    spaces(input).map(|()| terms)
}

fn end_of(terms: &Terms) -> usize {
    terms.last().map_or(0, |term| term.1.end)
}

fn prefix<'t>(input: &mut Input<'t>) -> Parsed<Prefix<Input<'t>, Terms, Failure>> {
    fn signed(input: &mut Input<'_>, mut terms: Terms, sign: Unary) -> Parsed<Terms> {
        let at = input.state.open.pop().unwrap_or(0)..end_of(&terms);
        terms.push((Term::Unary(sign), at));
        Ok(terms)
    }
    spaces(input)?;
    let start = input.current_token_start();
    let sign = opt(alt(("-", keyword("not")))).parse_next(input)?;
    let prefix = match sign {
        Some("-") => Prefix(13, |input, terms| signed(input, terms, Unary::Negate)),
        Some(_) => Prefix(5, |input, terms| signed(input, terms, Unary::Not)),
        None => return expected(input, "a number, a name or `(`"),
    };
    open(input, start).map(|()| prefix)
}

fn infix<'t>(input: &mut Input<'t>) -> Parsed<Infix<Input<'t>, Terms, Failure>> {
    fn join(mut left: Terms, right: Terms, operator: Term) -> Parsed<Terms> {
        let at = left.last().map_or(0, |term| term.1.start)..end_of(&right);
        left.extend(right.into_iter().chain([(operator, at)]));
        Ok(left)
    }
    macro_rules! left {
        ($power:literal, $binary:ident) => {
            Infix::Left($power, |_, a, b| join(a, b, Term::Binary(Binary::$binary)))
        };
    }
    spaces(input)?;
    let start = input.current_token_start();
    let symbol = alt((
        "<=",
        ">=",
        "==",
        "!=",
        one_of(['^', '*', '/', '%', '+', '-', '<', '>']).take(),
    ));
    Ok(
        match alt((symbol, keyword("and"), keyword("or"))).parse_next(input)? {
            "^" => {
                open(input, start)?;
                Infix::Right(15, |input, a, b| {
                    input.state.open.pop();
                    join(a, b, Term::Binary(Binary::Power))
                })
            }
            "*" => left!(11, Multiply),
            "/" => left!(11, Divide),
            "%" => left!(11, Remainder),
            "+" => left!(9, Add),
            "-" => left!(9, Subtract),
            "<" => left!(7, Less),
            "<=" => left!(7, AtMost),
            ">" => left!(7, Greater),
            ">=" => left!(7, AtLeast),
            "==" => left!(7, Equal),
            "!=" => left!(7, Unequal),
            "and" => Infix::Left(3, |_, a, b| join(a, b, Term::And)),
            _ => Infix::Left(1, |_, a, b| join(a, b, Term::Or)),
        },
    )
}

fn operand(input: &mut Input<'_>) -> Parsed<Terms> {
    spaces(input)?;
    let start = input.current_token_start();
    if let Some(digits) = opt(number).parse_next(input)? {
        let at = start..start + digits.len();
        return match digits.parse::<f32>() {
            Ok(number) if number.is_finite() => Ok(vec![(Term::Number(number), at)]),
            _ => fail(
                input,
                Mistake::new(at, "the number is too large for 32 bits"),
            ),
        };
    }
    if takes(input, '(')? {
        open(input, start)?;
        let mut terms = formula(input)?;
        let end = close(input, "an operator or `)`")?;
        terms
            .last_mut()
            .into_iter()
            .for_each(|last| last.1 = start..end);
        return Ok(terms);
    }
    not(alt((keyword("not"), keyword("and"), keyword("or")))).parse_next(input)?;
    let (name, at) = name.with_span().parse_next(input)?;
    if !takes(input, '(')? {
        return Ok(vec![(Term::Name(name), at)]);
    }
    open(input, start)?;
    let (mut terms, mut arguments) = (Terms::new(), 0);
    spaces(input)?;
    let mut more = !input.starts_with(')');
    while more {
        terms.extend(formula(input)?);
        (arguments, more) = (arguments + 1, takes(input, ',')?);
    }
    let end = close(input, "`,` or `)`")?;
    terms.push((Term::Call(name, at, arguments), start..end));
    Ok(terms)
}

/// Takes a closing bracket, and says where it ends.
fn close(input: &mut Input<'_>, otherwise: &str) -> Parsed<usize> {
    if !takes(input, ')')? {
        return expected(input, otherwise);
    }
    input.state.open.pop();
    Ok(input.current_token_start())
}

fn number<'t>(input: &mut Input<'t>) -> Parsed<&'t str> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    (digits, opt(exponent)).take().parse_next(input)
}

fn name(input: &mut Input<'_>) -> Parsed<String> {
    let mut name = segment(input)?.to_owned();
    while opt('.').parse_next(input)?.is_some() {
        let Some(next) = opt(segment).parse_next(input)? else {
            return expected(input, "a name after the dot");
        };
        name.extend([".", next]);
    }
    Ok(name)
}

fn segment<'t>(input: &mut Input<'t>) -> Parsed<&'t str> {
    let start = input.current_token_start();
    if opt('`').parse_next(input)?.is_none() {
        return take_while(1.., is_letter).parse_next(input);
    }
    match opt(terminated(take_till(0.., '`'), '`')).parse_next(input)? {
        Some(quoted) => Ok(quoted),
        None => fail(
            input,
            Mistake::new(start..start + 1, "this backtick is not closed"),
        ),
    }
}
