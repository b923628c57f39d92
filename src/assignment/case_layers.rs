//! Gives each case its rules: the command line's, over its groups', over the assignment's.

use super::{
    case::Case,
    file_layer, groups,
    judge::{Checker, Judge},
    pattern::Pattern,
    rules::{CaseRules, CheckerChoice, OwnLimits},
    settings::{Comparing, Settings, TimeLimit},
    settings_file::{SettingsFile, has_case_keys},
};
use crate::model::{CompareMode, Result};
use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

#[derive(Debug)]
pub struct CaseLayers {
    flags: Settings,
    /// By the name of their table.
    groups: BTreeMap<String, Settings>,
    /// The file's over the package's.
    below: Settings,
    /// Those that groups name, each with the name of its table.
    pub checkers: Vec<(String, Checker)>,
}

impl CaseLayers {
    pub fn new(flags: Settings, below: Settings, file: &SettingsFile, root: &Path) -> Result<Self> {
        let mut layers = Self { flags, groups: BTreeMap::new(), below, checkers: Vec::new() };
        let usual = layers.merged(&[]);
        for (name, table) in file.keys.groups.iter().filter(|(_, table)| has_case_keys(table)) {
            let own = file_layer::case_settings(table.into(), file, root)?;
            if let Some(stated) = table.checker.as_ref().filter(|_| usual.interactor.is_some()) {
                let cause = "an interactor judges every case; give the checker of its log above \
                             the first [table]";
                return Err(file.error(stated, cause));
            }
            let judge = Settings { protocol: usual.protocol, ..own.clone() }.chosen_judge(false)?;
            let named = judge.checkers().iter().map(|it| (name.get_ref().clone(), it.clone()));
            layers.checkers.extend(named);
            layers.groups.insert(name.get_ref().clone(), own);
        }
        Ok(layers)
    }

    /// For a case in these groups, from the narrowest.
    fn merged(&self, groups: &[&str]) -> Settings {
        let own = groups.iter().filter_map(|name| self.groups.get(*name));
        own.chain([&self.below]).cloned().fold(self.flags.clone(), Settings::over)
    }

    /// Each `program` that a case may have. The command line's replaces them all.
    pub fn parts(&self) -> Vec<String> {
        let stated =
            self.groups.values().chain([&self.below]).filter(|_| self.flags.program.is_none());
        let mut parts: Vec<_> =
            stated.chain([&self.flags]).filter_map(|it| it.program.clone()).collect();
        parts.sort();
        parts.dedup();
        parts
    }

    /// The `program` that the file states for a case that does not exist yet.
    pub fn stated_program(&self, case: &Case) -> Option<String> {
        let own = self.groups.iter().filter(|(name, _)| Pattern::new(name).covers(case));
        let stated = own.filter_map(|(name, it)| Some((name.len(), it.program.clone()?)));
        stated.max().map(|it| it.1).or_else(|| self.below.program.clone())
    }

    /// Whether a case may need no expected output, for all that the assignment's own judge says.
    pub fn may_need_no_output(&self) -> bool {
        let mut all = self.groups.values().chain([&self.flags, &self.below]);
        !self.checkers.is_empty() || all.any(|it| it.comparing.mode == Some(CompareMode::Unjudged))
    }

    /// Those of a case in no group.
    pub fn usual_rules(&self) -> CaseRules {
        rules(&self.merged(&[]))
    }

    pub fn apply(&self, cases: &mut [Case], file: &SettingsFile, judge: &Judge) -> Result<()> {
        let mut memberships = vec![Vec::new(); cases.len()];
        for (name, _, members) in groups::tables(cases, file)? {
            let is_layer = self.groups.contains_key(name.get_ref());
            for case in members.into_iter().filter(|_| is_layer) {
                memberships[case].push(name.get_ref().as_str());
            }
        }
        let mut known = HashMap::new();
        for (case, groups) in cases.iter_mut().zip(&memberships) {
            let (settings, rules) = known.entry(groups).or_insert_with(|| {
                let settings = self.merged(groups);
                let checker = self.checker(groups, &settings, judge);
                let rules = CaseRules { limits: self.limits(groups), checker, ..rules(&settings) };
                (settings, rules)
            });
            case.rules = rules.clone();
            let mut own =
                groups.iter().filter_map(|name| self.groups.get(*name)).chain([&self.below]);
            case.stated_program = own.find_map(|it| it.program.clone());
            case.comparison = settings.comparing.comparison();
            let has_rc = case.script.as_ref().is_some_and(|it| it.has_rc);
            if has_rc && settings.comparing == Comparing::default() {
                case.comparison.mode = CompareMode::Exact;
            }
            if !case.has_own_exit_code {
                case.exit_code = (settings.ignore_exit_code != Some(true)).then_some(0);
            }
        }
        Ok(())
    }

    fn limits(&self, groups: &[&str]) -> OwnLimits {
        let own = || groups.iter().filter_map(|name| self.groups.get(*name));
        let cpu = own().find_map(|it| match it.time_limit {
            Some(Ok(TimeLimit::Fixed(cpu))) => Some(cpu),
            _ => None,
        });
        let memory = own().find_map(|it| it.memory_bytes.clone()?.ok());
        let output = own().find_map(|it| it.output_bytes.clone()?.ok());
        OwnLimits {
            cpu: cpu.filter(|_| self.flags.time_limit.is_none()),
            memory_bytes: memory.filter(|_| self.flags.memory_bytes.is_none()),
            output_bytes: output.filter(|_| self.flags.output_bytes.is_none()),
        }
    }

    fn checker(&self, groups: &[&str], merged: &Settings, judge: &Judge) -> CheckerChoice {
        let of_group = |name: &&str| self.checkers.iter().position(|(table, _)| table == name);
        match groups.iter().find_map(of_group).filter(|_| self.flags.checker.is_none()) {
            _ if merged.checker.is_none() && matches!(judge, Judge::Checkers(_)) => {
                CheckerChoice::Off
            }
            Some(index) if merged.checker.is_some() => CheckerChoice::OfGroup(index),
            _ => CheckerChoice::Usual,
        }
    }
}

fn rules(settings: &Settings) -> CaseRules {
    CaseRules {
        check_stderr: settings.check_stderr,
        check_files: settings.check_files == Some(true),
        terminal: settings.terminal == Some(true),
        any_prompts: settings.any_prompts == Some(true),
        program: settings.program.clone(),
        ..CaseRules::default()
    }
}
