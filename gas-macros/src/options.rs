//! Parses `#[gas(..)]` against a table of the options that one place accepts.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Path, Token};

use crate::errors::{Errors, nearest, suggest};

/// Where options are written, and which. Each option is given as an example of its use, which
/// starts with its name and is quoted when the user gets it wrong.
pub(crate) struct Place {
    /// Completes "an option of ...".
    pub(crate) name: &'static str,
    pub(crate) examples: &'static [&'static str],
    /// Places whose options are often put here by mistake.
    pub(crate) neighbours: &'static [&'static Place],
}

impl Place {
    fn names(&self) -> Vec<&'static str> {
        self.examples
            .iter()
            .filter_map(|example| example.split([' ', '(']).next())
            .collect()
    }

    fn example(&self, name: &str) -> Option<&'static str> {
        self.names()
            .iter()
            .position(|known| *known == name)
            .map(|index| self.examples[index])
    }
}

enum Value {
    None,
    Assigned(Token![=], TokenStream),
    List(Group),
    Malformed(TokenStream),
}

/// One option as the user wrote it.
pub(crate) struct Opt {
    pub(crate) name: Ident,
    value: Value,
    example: &'static str,
}

impl Opt {
    pub(crate) fn is_bare(&self) -> bool {
        matches!(self.value, Value::None)
    }

    /// Reports that the option has the wrong form, and shows the right one.
    pub(crate) fn malformed(&self, errors: &mut Errors) {
        errors.at(
            self,
            format!(
                "malformed `{}`; write it like `{}`",
                self.name, self.example
            ),
        );
    }

    /// The `T` of `name = T`.
    pub(crate) fn value<T: Parse>(&self, errors: &mut Errors) -> Option<T> {
        let value = match &self.value {
            Value::Assigned(_, tokens) => syn::parse2(tokens.clone()).ok(),
            _ => None,
        };
        if value.is_none() {
            self.malformed(errors);
        }
        value
    }

    /// What `parser` makes of the contents of `name(..)`.
    pub(crate) fn contents<P: Parser>(&self, parser: P, errors: &mut Errors) -> Option<P::Output> {
        let contents = match &self.value {
            Value::List(group) if !group.stream().is_empty() => parser.parse2(group.stream()).ok(),
            _ => None,
        };
        if contents.is_none() {
            self.malformed(errors);
        }
        contents
    }

    /// The items of `name(a, b)`.
    pub(crate) fn list<T: Parse>(&self, errors: &mut Errors) -> Vec<T> {
        self.contents(Punctuated::<T, Token![,]>::parse_terminated, errors)
            .into_iter()
            .flatten()
            .collect()
    }

    /// The options inside `name(..)`.
    pub(crate) fn nested(&self, place: &'static Place, errors: &mut Errors) -> Option<Options> {
        let tokens = self.contents(TokenStream::parse, errors)?;
        Some(Options::from_tokens(tokens, place, errors))
    }

    /// The word of `name = word`, which must be one of `choices`.
    pub(crate) fn word(
        &self,
        choices: &[&'static str],
        errors: &mut Errors,
    ) -> Option<&'static str> {
        let value: Expr = self.value(errors)?;
        let written = value.to_token_stream().to_string();
        let word = choices.iter().copied().find(|choice| *choice == written);
        if word.is_none() {
            let last = written
                .rsplit(':')
                .next()
                .unwrap_or_default()
                .trim_matches(['"', ' ']);
            let hint = suggest(last, choices);
            errors.at(
                &value,
                format!(
                    "`{}` cannot be `{}`; {hint}",
                    self.name,
                    crate::errors::text(&value)
                ),
            );
        }
        word
    }
}

impl ToTokens for Opt {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name.to_tokens(tokens);
        match &self.value {
            Value::None => {}
            Value::Assigned(eq, value) => tokens.extend(quote!(#eq #value)),
            Value::List(group) => group.to_tokens(tokens),
            Value::Malformed(rest) => rest.to_tokens(tokens),
        }
    }
}

/// The known options of one item or field.
pub(crate) struct Options {
    options: Vec<Opt>,
    /// What misspelt options probably meant.
    guesses: Vec<&'static str>,
    place: &'static Place,
}

impl Options {
    pub(crate) fn new(attrs: &[Attribute], place: &'static Place, errors: &mut Errors) -> Self {
        let mut options = Self {
            options: Vec::new(),
            guesses: Vec::new(),
            place,
        };
        for attr in attrs.iter().filter(|attr| is_gas(attr)) {
            match &attr.meta {
                Meta::List(list) => options.extend(list.tokens.clone(), errors),
                _ => errors.at(attr, "options go in parentheses: `#[gas(..)]`"),
            }
        }
        options
    }

    pub(crate) fn from_tokens(
        tokens: TokenStream,
        place: &'static Place,
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self {
            options: Vec::new(),
            guesses: Vec::new(),
            place,
        };
        options.extend(tokens, errors);
        options
    }

    fn extend(&mut self, tokens: TokenStream, errors: &mut Errors) {
        let parser = |input: ParseStream<'_>| {
            while !input.is_empty() {
                if input.peek(Ident::peek_any) {
                    self.add(Ident::parse_any(input)?, parse_value(input)?, errors);
                } else if !input.peek(Token![,]) {
                    errors.at(until_comma(input)?, "expected the name of an option");
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(())
        };
        if let Err(error) = parser.parse2(tokens) {
            errors.push(error);
        }
    }

    fn add(&mut self, name: Ident, value: Value, errors: &mut Errors) {
        let (place, written) = (self.place, name.to_string());
        if let Some(example) = place.example(&written) {
            self.options.push(Opt {
                name,
                value,
                example,
            });
        } else if let Some(home) = place
            .neighbours
            .iter()
            .find(|other| other.example(&written).is_some())
        {
            errors.at(
                &name,
                format!(
                    "`{name}` is an option of {}, not of {}; move it there",
                    home.name, place.name
                ),
            );
        } else if place.examples.is_empty() {
            errors.at(
                &name,
                format!("{} takes no options; remove `{name}`", place.name),
            );
        } else {
            self.guesses.extend(nearest(&written, place.names()));
            let hint = suggest(&written, &place.names());
            errors.at(&name, format!("unknown option `{name}`; {hint}"));
        }
    }

    /// Whether the user tried to give this option, even wrongly. Rules of the form "a needs b" ask
    /// this, so that a mistake in `b` is reported once.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.guesses.contains(&name) || self.all(name).next().is_some()
    }

    /// Every use of an option that may be repeated.
    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &Opt> {
        debug_assert!(
            self.place.example(name).is_some(),
            "`{name}` is not in the table"
        );
        self.options
            .iter()
            .filter(move |option| option.name == name)
    }

    /// The first use of an option, for underlining.
    pub(crate) fn first(&self, name: &str) -> Option<&Opt> {
        self.all(name).next()
    }

    /// An option that may be given once.
    pub(crate) fn once(&self, name: &str, errors: &mut Errors) -> Option<&Opt> {
        for repeat in self.all(name).skip(1) {
            errors.at(repeat, format!("`{name}` is given twice; remove one"));
        }
        self.first(name)
    }

    /// The `T` of `name = T`, given at most once.
    pub(crate) fn value<T: Parse>(&self, name: &str, errors: &mut Errors) -> Option<T> {
        self.once(name, errors)?.value(errors)
    }

    /// Whether an option that takes no value is given.
    pub(crate) fn flag(&self, name: &str, errors: &mut Errors) -> bool {
        let option = self.once(name, errors);
        if let Some(option) = option.filter(|option| !option.is_bare()) {
            errors.at(
                option,
                format!("`{name}` takes no value; write just `{name}`, or leave it out"),
            );
        }
        option.is_some()
    }

    /// The text of `name = ".."`, which must not be blank.
    pub(crate) fn name(&self, errors: &mut Errors) -> Option<LitStr> {
        let name: LitStr = self.value("name", errors)?;
        if name.value().trim().is_empty() {
            errors.at(&name, "the name is blank; write one, or remove `name`");
            return None;
        }
        Some(name)
    }

    /// The word of `name = word`, given at most once.
    pub(crate) fn word(
        &self,
        name: &str,
        choices: &[&'static str],
        errors: &mut Errors,
    ) -> Option<&'static str> {
        self.once(name, errors)?.word(choices, errors)
    }

    /// The path of `gas-core`.
    pub(crate) fn krate(&self, errors: &mut Errors) -> Path {
        self.value("crate", errors)
            .unwrap_or_else(|| syn::parse_quote!(::gas_core))
    }
}

pub(crate) fn is_gas(attr: &Attribute) -> bool {
    attr.path().is_ident("gas")
}

fn parse_value(input: ParseStream<'_>) -> syn::Result<Value> {
    if input.peek(Token![=]) {
        let eq = input.parse()?;
        // An expression may hold commas of its own, as in `f::<A, B>` or `|a, b| a + b`.
        let ahead = input.fork();
        let is_expr = ahead.parse::<Expr>().is_ok() && (ahead.is_empty() || ahead.peek(Token![,]));
        let value = if is_expr {
            input.parse::<Expr>()?.into_token_stream()
        } else {
            until_comma(input)?
        };
        return Ok(Value::Assigned(eq, value));
    }
    let rest = until_comma(input)?;
    let mut trees = rest.clone().into_iter();
    Ok(match (trees.next(), trees.next()) {
        (None, _) => Value::None,
        (Some(TokenTree::Group(group)), None) if group.delimiter() == Delimiter::Parenthesis => {
            Value::List(group)
        }
        _ => Value::Malformed(rest),
    })
}

pub(crate) fn until_comma(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}
