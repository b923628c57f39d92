//! What a package's cases and groups are worth.

use super::{
    inherited::{Inherited, settings_above},
    package::{Package, Version},
    yaml::Yaml,
};
use crate::assignment::{
    bounds::AMOUNT,
    case::Case,
    scoring::{Accepted, Combine, Group, Part, Reports, Requirement, Scoring, Stake},
};
use crate::model::{Error, Points, Result};

const UNBOUNDED: &str = "scores with no maximum";

/// Also puts each case in the group that it is shown in.
pub fn scoring(package: &Package, cases: &mut [Case]) -> Result<Scoring> {
    let legacy = match package.version {
        Version::Legacy => true,
        Version::Draft => {
            package.root.join("data/secret/testdata.yaml").exists()
                && settings_above(package, "secret")?.own("scoring").is_none()
        }
        Version::Current => false,
    };
    let reports = if legacy { Reports::Ignored } else { Reports::Refused };
    let mut stakes = vec![Stake::new(Points::one(), reports); cases.len()];
    let all: Vec<_> = (0..cases.len()).collect();
    let mut planner = Planner { package, cases, stakes: &mut stakes };
    let root = match (package.scored, legacy) {
        (false, _) => planner.pass_fail(),
        (true, true) => planner.legacy("", &all, false)?,
        (true, false) => planner.current(&all)?,
    };
    for row in root.rows() {
        row.cases().into_iter().for_each(|case| cases[case].group.clone_from(&row.name));
    }
    Ok(Scoring { stakes, root })
}

struct Planner<'a> {
    package: &'a Package,
    cases: &'a [Case],
    stakes: &'a mut [Stake],
}

impl Planner<'_> {
    fn pass_fail(&self) -> Group {
        let mut rows: Vec<Group> = Vec::new();
        for (index, case) in self.cases.iter().enumerate() {
            match rows.iter_mut().rfind(|row| row.name == case.group) {
                Some(row) => row.parts.push(Part::Case(index)),
                None => rows.push(Group::row(&case.group, [index])),
            }
        }
        Group::of_groups(rows)
    }

    /// The cases of `folder` in runs: those of each sub-folder with its name, and its own with none.
    fn split<'m>(&self, folder: &str, members: &'m [usize]) -> Vec<(Option<String>, &'m [usize])> {
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let below = |case: usize| {
            let name = &self.cases[case].name;
            name[start..].find('/').map(|length| &name[..start + length])
        };
        let runs = members.chunk_by(|&a, &b| below(a) == below(b));
        runs.map(|run| (below(run[0]).map(str::to_owned), run)).collect()
    }

    fn legacy(&mut self, folder: &str, members: &[usize], inside_row: bool) -> Result<Group> {
        let settings = settings_above(self.package, folder)?;
        if let Some(scoring) = settings.own("scoring") {
            return Err(scoring.unsupported("`scoring` in a package that scores the legacy way"));
        }
        let mut group = Group::sum(folder, Vec::new());
        let ignore_sample = grader(&settings, &mut group)? && folder.is_empty();
        let runs = self.split(folder, members);
        if ignore_sample || matches!(runs.as_slice(), [(Some(_), _)]) {
            group.combine = Combine::Sum;
        }
        let has_cases = runs.iter().any(|(below, _)| below.is_none());
        if self.package.validator_scores && self.package.custom_validator {
            group.ceiling = upper_end(&settings)?;
        }
        let adds_groups = !has_cases && group.combine == Combine::Sum;
        let mut rows_below = adds_groups && !inside_row;
        if let (true, Some(ceiling)) = (rows_below, &group.ceiling) {
            // Rows must add up to the total, so a ceiling that they can pass makes this the row.
            let parts = self.legacy_parts(&runs, &settings, true, ignore_sample)?;
            let trial = Group::sum(folder, parts);
            rows_below =
                Scoring { stakes: self.stakes.to_vec(), root: trial }.max_score() <= *ceiling;
        }
        group.shown = !inside_row && !rows_below;
        group.parts = self.legacy_parts(&runs, &settings, !rows_below, ignore_sample)?;
        Ok(group)
    }

    fn legacy_parts(
        &mut self,
        runs: &[(Option<String>, &[usize])],
        settings: &Inherited,
        inside_row: bool,
        ignore_sample: bool,
    ) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for (below, run) in runs {
            let Some(below) = below else {
                let stake = self.legacy_stake(settings)?;
                run.iter().for_each(|&case| self.stakes[case] = stake.clone());
                parts.extend(run.iter().copied().map(Part::Case));
                continue;
            };
            let inner = if ignore_sample && below == "sample" {
                let uncounted = self.uncounted(below, run);
                Group { shown: !inside_row, accepted_when: Accepted::Always, ..uncounted }
            } else {
                self.legacy(below, run, inside_row)?
            };
            parts.push(Part::Group(Box::new(inner)));
        }
        Ok(parts)
    }

    fn legacy_stake(&self, settings: &Inherited) -> Result<Stake> {
        let score = |key| settings.get(key).map(points).transpose();
        let on_failure = score("reject_score")?.unwrap_or_default();
        if !(self.package.validator_scores && self.package.custom_validator) {
            let points = score("accept_score")?.unwrap_or_else(Points::one);
            return Ok(Stake { points, on_failure, reports: Reports::Ignored });
        }
        let place = settings.get("range").unwrap_or(&self.package.problem);
        let unbounded = || place.unsupported(format!("{UNBOUNDED} (give each group a `range`)"));
        let points = upper_end(settings)?.ok_or_else(unbounded)?;
        let reports =
            if points.is_zero() { Reports::Ignored } else { Reports::Required(points.clone()) };
        Ok(Stake { points, on_failure, reports })
    }

    fn uncounted(&mut self, name: &str, members: &[usize]) -> Group {
        let nothing = Stake::new(Points::zero(), Reports::Ignored);
        members.iter().for_each(|&case| self.stakes[case] = nothing.clone());
        Group::row(name, members.iter().copied())
    }

    fn current(&mut self, all: &[usize]) -> Result<Group> {
        let samples = all.partition_point(|&case| self.cases[case].name.starts_with("sample/"));
        let (samples, secret) = all.split_at(samples);
        let mut earlier = vec![self.uncounted("sample", samples)];
        let settings = settings_above(self.package, "secret")?;
        let runs = self.split("secret", secret);
        let data = self.package.root.join("data");
        let is_group = |name: &String| {
            data.join(name).join("test_group.yaml").exists()
                || settings_above(self.package, name).is_ok_and(|it| it.own("scoring").is_some())
        };
        let mut top = if runs.iter().any(|(below, _)| below.as_ref().is_some_and(is_group)) {
            for (below, run) in runs {
                let loose = || Error::in_file(&data.join("secret"), "holds both cases and groups");
                let group = self.current_group(&below.ok_or_else(loose)?, run, &earlier)?;
                earlier.push(group);
            }
            let groups = earlier.split_off(1);
            self.over_groups(groups, &settings, secret)?
        } else {
            self.current_group("secret", secret, &earlier)?
        };
        top.requires = required(&settings, &earlier)?;
        earlier.push(top);
        earlier.retain(|group| !group.parts.is_empty());
        Ok(Group::of_groups(earlier))
    }

    fn current_group(&mut self, name: &str, members: &[usize], earlier: &[Group]) -> Result<Group> {
        let settings = settings_above(self.package, name)?;
        let unbounded = || {
            let cause = format!("needs a `max_score`: casemark does not support {UNBOUNDED}");
            Error::in_file(
                &self.package.root.join("data").join(name).join("test_group.yaml"),
                cause,
            )
        };
        let most = max_score(&settings, name)?.ok_or_else(unbounded)?;
        let mut group = Group::row(name, members.iter().copied());
        aggregation(&settings, &mut group)?;
        let each = match group.combine {
            Combine::Min => most,
            _ => &most / &Points::whole(members.len()),
        };
        let reports =
            if group.all_or_nothing { Reports::Refused } else { Reports::OutOf(each.clone()) };
        members
            .iter()
            .for_each(|&case| self.stakes[case] = Stake::new(each.clone(), reports.clone()));
        Ok(Group { requires: required(&settings, earlier)?, ..group })
    }

    fn over_groups(
        &mut self,
        groups: Vec<Group>,
        settings: &Inherited,
        all: &[usize],
    ) -> Result<Group> {
        let mut top = Group { name: "secret".into(), ..Group::of_groups(groups) };
        aggregation(settings, &mut top)?;
        if top.all_or_nothing {
            return self.current_group("secret", all, &[Group::row("sample", [])]);
        }
        top.shown = top.combine == Combine::Min;
        for part in &mut top.parts {
            if let Part::Group(group) = part {
                group.shown = !top.shown;
            }
        }
        let best = Scoring { stakes: self.stakes.to_vec(), root: top.clone() }.max_score();
        match max_score(settings, "secret")? {
            Some(most) if best > most => Err(Error::in_file(
                &self.package.root.join("data/secret"),
                format!("its groups are worth {best}, more than its `max_score` of {most}"),
            )),
            _ => Ok(top),
        }
    }
}

/// Sets the group up as the default grader would run, and says whether it ignores the samples.
fn grader(settings: &Inherited, group: &mut Group) -> Result<bool> {
    group.stops_at_failure = match settings.get("on_reject").map(|rule| (rule, rule.text())) {
        None | Some((_, Ok("break"))) => true,
        Some((_, Ok("continue"))) => false,
        Some((rule, _)) => return Err(rule.error("`on_reject` is either break or continue")),
    };
    let Some(flags) = settings.get("grader_flags") else { return Ok(false) };
    let words = flags.words()?;
    for word in &words {
        match word.as_str() {
            "sum" => group.combine = Combine::Sum,
            "avg" => group.combine = Combine::Average,
            "min" => group.combine = Combine::Min,
            "max" => group.combine = Combine::Max,
            "always_accept" => group.accepted_when = Accepted::Always,
            "accept_if_any_accepted" if matches!(group.accepted_when, Accepted::Always) => {}
            "accept_if_any_accepted" => group.accepted_when = Accepted::AnyIs,
            "worst_error" | "first_error" | "no_errors" | "ignore_sample" => {}
            other => return Err(flags.unsupported(format!("the grader flag `{other}`"))),
        }
    }
    Ok(words.iter().any(|word| word == "ignore_sample"))
}

fn upper_end(settings: &Inherited) -> Result<Option<Points>> {
    let Some(range) = settings.get("range") else { return Ok(None) };
    let ends: Vec<_> = range.words()?.iter().map(|word| word.parse::<f64>().ok()).collect();
    match ends.as_slice() {
        [Some(least), Some(most)] if least <= most && *most >= 0.0 => {
            Ok(Points::from_decimal(*most))
        }
        _ => Err(range.error("`range` is two numbers, such as `0 100`")),
    }
}

fn points(value: &Yaml) -> Result<Points> {
    Ok(Points::from_decimal(value.number(AMOUNT)?).unwrap_or_default())
}

/// `None` is unbounded.
fn max_score(settings: &Inherited, name: &str) -> Result<Option<Points>> {
    // One draft gave this score to each case, and another to the group. Only in a sum do they differ.
    let drafted = settings.drafted("score");
    let is_sum = settings.drafted("aggregation").is_none_or(|it| it.text().ok() == Some("sum"));
    if let Some(score) = drafted.filter(|_| is_sum) {
        return Err(score.error("this may be the score of each case or of all; write `max_score`"));
    }
    match settings.own("max_score").or(drafted) {
        Some(value) if value.text()? == "unbounded" => Ok(None),
        Some(value) => points(value).map(Some),
        None => Ok((name == "secret").then(|| Points::whole(100))),
    }
}

fn aggregation(settings: &Inherited, group: &mut Group) -> Result<()> {
    let Some(rule) = settings.own("score_aggregation").or(settings.drafted("aggregation")) else {
        group.all_or_nothing = group.name != "secret";
        return Ok(());
    };
    match rule.text()? {
        "pass-fail" => group.all_or_nothing = true,
        "sum" => {}
        "min" => group.combine = Combine::Min,
        _ => return Err(rule.error("`score_aggregation` is pass-fail, sum or min")),
    }
    Ok(())
}

fn required(settings: &Inherited, earlier: &[Group]) -> Result<Vec<Requirement>> {
    let Some(names) = settings.own("require_pass") else { return Ok(Vec::new()) };
    let mut requirements: Vec<Requirement> = Vec::new();
    for name in names.words()? {
        let named = |group: &&Group| group.name == name || group.name == format!("secret/{name}");
        let unknown = || names.error(format!("`{name}` is neither `sample` nor an earlier group"));
        let group = earlier.iter().find(named).ok_or_else(unknown)?;
        let own = Requirement { name: group.name.clone(), cases: group.cases() };
        for requirement in [&own].into_iter().chain(&group.requires) {
            if requirements.iter().all(|listed| listed.name != requirement.name) {
                requirements.push(requirement.clone());
            }
        }
    }
    Ok(requirements)
}
