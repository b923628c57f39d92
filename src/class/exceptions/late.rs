//! `late.toml`: the deadline, and what it costs to miss it.

use crate::class::sheet::{self, Document};
use crate::model::did_you_mean;
use crate::model::{Error, Points, Result};
use jiff::{SignedDuration, civil::DateTime, tz::TimeZone};
use std::collections::BTreeMap;
use toml::{Spanned, Value};

pub const FORM: &str = "\
format = 1
# deadline = \"2025-03-04 23:59\"   # without one, the LMS's late mark counts
# grace_minutes = 0
# percent_per_day = 10            # for each day begun
# cap_percent = 30                # the most that lateness can cost
# percent_of = \"score\"            # or \"max_score\"
# time_zone = \"America/Toronto\"   # for times that state an offset; the default is this machine's
";
const KEYS: [&str; 7] = [
    "format",
    "deadline",
    "grace_minutes",
    "percent_per_day",
    "cap_percent",
    "percent_of",
    "time_zone",
];
const DAY_SECONDS: u64 = 24 * 60 * 60;

pub struct LatePolicy {
    pub zone: TimeZone,
    pub deadline: Option<DateTime>,
    grace: SignedDuration,
    pub percent_per_day: Points,
    cap_percent: Points,
    pub of_max_score: bool,
}

impl LatePolicy {
    pub fn read(document: Option<&Document>) -> Result<Self> {
        let mut policy = Self {
            zone: TimeZone::system(),
            deadline: None,
            grace: SignedDuration::ZERO,
            percent_per_day: Points::zero(),
            cap_percent: Points::whole(100),
            of_max_score: false,
        };
        let Some(document) = document else { return Ok(policy) };
        let text = document.text()?.replace("\r\n", "\n");
        let text = text.replace('\r', "\n").replace('\u{A0}', " ");
        let error = |offset: usize, cause: &str| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error::at_line(document.path(), line, cause)
        };
        let table: BTreeMap<String, Spanned<Value>> = toml::from_str(&text)
            .map_err(|it| error(it.span().map_or(0, |span| span.start), it.message()))?;
        let mut settings: Vec<_> = table.iter().collect();
        // The version says how to read the rest, and the zone how to read the deadline.
        settings.sort_by_key(|(key, _)| (*key != "format", *key != "time_zone"));
        for (key, value) in settings {
            let set = policy.set(key, value.get_ref());
            set.map_err(|cause| error(value.span().start, &format!("`{key}` {cause}")))?;
        }
        Ok(policy)
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let percent = || {
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let percent = number.filter(|it| (0.0..=100.0).contains(it));
            percent.and_then(Points::from_decimal).ok_or("must be a number from 0 to 100")
        };
        match (key, value) {
            ("format", Value::Integer(1)) => {}
            ("format", _) => return Err("must be 1 for this casemark".into()),
            ("deadline", _) => {
                let stated = value.as_datetime().map(ToString::to_string);
                let text = stated.as_deref().or(value.as_str()).unwrap_or_default();
                self.deadline = Some(sheet::local_time(text, &self.zone, true)?);
            }
            ("grace_minutes", Value::Integer(minutes @ 0..=100_000)) => {
                self.grace = SignedDuration::from_mins(*minutes);
            }
            ("grace_minutes", _) => return Err("must be a whole number from 0 to 100000".into()),
            ("percent_per_day", _) => self.percent_per_day = percent()?,
            ("cap_percent", _) => self.cap_percent = percent()?,
            ("percent_of", Value::String(base)) if base == "score" || base == "max_score" => {
                self.of_max_score = base == "max_score";
            }
            ("percent_of", _) => return Err("must be \"score\" or \"max_score\"".into()),
            ("time_zone", _) => {
                self.zone = TimeZone::get(value.as_str().unwrap_or_default())
                    .map_err(|_| "is not known on this machine; a zone is like \"Europe/Oslo\"")?;
            }
            _ => return Err(format!("is no setting{}", did_you_mean(key, KEYS))),
        }
        Ok(())
    }

    pub fn is_set(&self) -> bool {
        self.deadline.is_some() || !self.percent_per_day.is_zero()
    }

    /// Counted from the end of the grace.
    pub fn days_begun(&self, late_by: SignedDuration) -> usize {
        let over = late_by - self.grace;
        u64::try_from(over.as_secs()).unwrap_or(0).div_ceil(DAY_SECONDS) as usize
    }

    /// The percentage, and whether the cap held it down.
    pub fn percent(&self, days: usize) -> (Points, bool) {
        let whole = &self.percent_per_day * &Points::whole(days);
        let is_capped = whole > self.cap_percent;
        (whole.min(self.cap_percent.clone()), is_capped)
    }
}
