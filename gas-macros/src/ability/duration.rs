//! `"1.5s"`, `"250ms"` and `"90 ticks"`.

use quote::ToTokens;
use syn::{Expr, Lit};

use crate::errors::Errors;
use crate::literal::{is_literal, literal};

pub(super) enum Duration {
    Seconds(f64),
    Ticks(f64),
    Expr(Box<Expr>),
}

impl Duration {
    pub(super) fn new(expr: Expr, errors: &mut Errors) -> Option<Self> {
        if !is_literal(&expr) {
            return Some(Self::Expr(Box::new(expr)));
        }
        let parsed = match literal(&expr) {
            Some(Lit::Str(string)) => Self::parse(&string.value()),
            _ => {
                let bare = expr.to_token_stream().to_string().replace(' ', "");
                Self::parse(&bare)
                    .and_then(|_| Err(format!("a duration goes in quotes: `\"{bare}\"`")))
            }
        };
        parsed.map_err(|message| errors.at(expr, message)).ok()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let (number, unit) = (number.trim(), &text.trim()[number.len()..]);
        let Some(value) = number.parse::<f64>().ok().filter(|value| value.is_finite()) else {
            return Err(
                r#"expected a duration, such as `"1.5s"`, `"250ms"` or `"90 ticks"`"#.to_owned(),
            );
        };
        if value.is_sign_negative() {
            return Err("a duration cannot be negative; remove the minus sign".to_owned());
        }
        let choices = format!(r#"write `"{number}s"`, `"{number}ms"` or `"{number} ticks"`"#);
        match unit {
            "s" => Ok(Self::Seconds(value)),
            "ms" => Ok(Self::Seconds(value / 1000.0)),
            "tick" | "ticks" => Ok(Self::Ticks(value)),
            "" => Err(format!("a duration needs a unit; {choices}")),
            _ => Err(format!("unknown unit `{unit}`; {choices}")),
        }
    }
}
