//! Values by level.

/// A value for each level, from keys. It holds its end values beyond the first and last key.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Curve {
    keys: Vec<(f32, f32)>,
    stepped: bool,
}

impl Curve {
    /// A curve that runs straight between its `(level, value)` keys, given in any order.
    pub fn linear(keys: impl IntoIterator<Item = (f32, f32)>) -> Self {
        let mut keys: Vec<_> = keys.into_iter().collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            keys,
            stepped: false,
        }
    }

    /// A curve that keeps each key's value until the next key.
    pub fn stepped(keys: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self {
            stepped: true,
            ..Self::linear(keys)
        }
    }

    /// The value at a level. A curve with no keys, which no schema accepts, gives 0.
    pub fn at(&self, level: f32) -> f32 {
        if level.is_nan() {
            return level;
        }
        let (below, above) = self
            .keys
            .split_at(self.keys.partition_point(|key| key.0 <= level));
        match (below.last(), above.first()) {
            (Some(&(x0, y0)), Some(&(x1, y1))) if !self.stepped => {
                let share = (f64::from(level) - f64::from(x0)) / (f64::from(x1) - f64::from(x0));
                (f64::from(y0) + (f64::from(y1) - f64::from(y0)) * share) as f32
            }
            (Some(key), _) | (None, Some(key)) => key.1,
            (None, None) => 0.0,
        }
    }

    /// The keys, by ascending level.
    pub fn keys(&self) -> &[(f32, f32)] {
        &self.keys
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        if self.keys.is_empty() {
            Some("has no keys")
        } else if self
            .keys
            .iter()
            .any(|key| !key.0.is_finite() || !key.1.is_finite())
        {
            Some("has a key that is NaN or infinite")
        } else if self.keys.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            Some("has two keys at one level")
        } else {
            None
        }
    }
}
