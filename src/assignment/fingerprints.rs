//! How the parts of an assignment are spelled in stored hashes; see [`Fingerprint`].

use super::{
    demand::{DemandKind, ItemDemand, SourceRule},
    judge::Protocol,
    rules::{CaseRules, CheckerChoice},
    scoring::{Accepted, Combine, Group, Part, Reports, Requirement, Scoring, Stake},
    settings::DerivedTime,
};
use crate::store::fingerprint::{Fingerprint, record, tuple};

impl Fingerprint for Protocol {
    fn spelled(&self) -> String {
        match self {
            Self::Icpc => "Icpc".into(),
            Self::Testlib => "Testlib".into(),
        }
    }
}

impl Fingerprint for DerivedTime {
    fn spelled(&self) -> String {
        let Self { multiplier, resolution } = self;
        record("DerivedTime", &[("multiplier", multiplier), ("resolution", resolution)])
    }
}

impl Fingerprint for Scoring {
    fn spelled(&self) -> String {
        let Self { stakes, root } = self;
        record("Scoring", &[("stakes", stakes), ("root", root)])
    }
}

impl Fingerprint for Stake {
    fn spelled(&self) -> String {
        let Self { points, on_failure, reports } = self;
        record("Stake", &[("points", points), ("on_failure", on_failure), ("reports", reports)])
    }
}

impl Fingerprint for Reports {
    fn spelled(&self) -> String {
        match self {
            Self::OutOf(points) => tuple("OutOf", &[points]),
            Self::Required(points) => tuple("Required", &[points]),
            Self::Ignored => "Ignored".into(),
            Self::Refused => "Refused".into(),
        }
    }
}

impl Fingerprint for Group {
    fn spelled(&self) -> String {
        record(
            "Group",
            &[
                ("name", &self.name),
                ("parts", &self.parts),
                ("shown", &self.shown),
                ("combine", &self.combine),
                ("all_or_nothing", &self.all_or_nothing),
                ("stops_at_failure", &self.stops_at_failure),
                ("accepted_when", &self.accepted_when),
                ("requires", &self.requires),
                ("ceiling", &self.ceiling),
                ("weight", &self.weight),
            ],
        )
    }
}

impl Fingerprint for Part {
    fn spelled(&self) -> String {
        match self {
            Self::Case(case) => tuple("Case", &[case]),
            Self::Group(group) => tuple("Group", &[&**group]),
        }
    }
}

impl Fingerprint for Combine {
    fn spelled(&self) -> String {
        match self {
            Self::Sum => "Sum".into(),
            Self::Average => "Average".into(),
            Self::Min => "Min".into(),
            Self::Max => "Max".into(),
        }
    }
}

impl Fingerprint for Accepted {
    fn spelled(&self) -> String {
        match self {
            Self::AllAre => "AllAre".into(),
            Self::AnyIs => "AnyIs".into(),
            Self::Always => "Always".into(),
        }
    }
}

impl Fingerprint for Requirement {
    fn spelled(&self) -> String {
        let Self { name, cases } = self;
        record("Requirement", &[("name", name), ("cases", cases)])
    }
}

impl Fingerprint for CaseRules {
    fn spelled(&self) -> String {
        let Self { limits, check_stderr, check_files, terminal, any_prompts, program, checker } =
            self;
        record(
            "CaseRules",
            &[
                ("limits", &(limits.cpu, limits.memory_bytes, limits.output_bytes)),
                ("check_stderr", check_stderr),
                ("check_files", check_files),
                ("terminal", terminal),
                ("any_prompts", any_prompts),
                ("program", program),
                ("has_usual_checker", &(*checker == CheckerChoice::Usual)),
            ],
        )
    }
}

impl Fingerprint for ItemDemand {
    fn spelled(&self) -> String {
        let names = |rule: &SourceRule| -> Vec<String> {
            rule.usages.iter().map(ToString::to_string).collect()
        };
        match &self.kind {
            DemandKind::MustNotUse(rule) => tuple("MustNotUse", &[&names(rule)]),
            DemandKind::MustUse(rule) => tuple("MustUse", &[&names(rule)]),
            DemandKind::LeakFree => {
                tuple("LeakFree", &[&self.rests_on.iter().map(|it| &**it).collect::<Vec<_>>()])
            }
            DemandKind::Mark(most) => tuple("Mark", &[most]),
        }
    }
}
