//! The hint for what valgrind found.

use crate::build::{Profile, Program};
use crate::language::valgrind;
use crate::model::{Hint, HintKind, Location};

/// With valgrind's own words. `None` outside a leak check, and for a run in which it found nothing.
pub fn memory_hint(program: &Program, stderr: &[u8]) -> Option<(Hint, String)> {
    if program.profile != Profile::LeakCheck {
        return None;
    }
    let found =
        valgrind::read(&String::from_utf8_lossy(&program.names.tidy(stderr)), &program.names)?;
    let own = |stack: &[Location]| {
        stack.iter().find(|it| !program.home.given.contains(&it.file)).or(stack.first()).cloned()
    };
    let location = own(&found.stack);
    let place = location.as_ref().map_or("the program".into(), ToString::to_string);
    let mut text = format!("{place} {}", found.cause);
    text.extend(own(&found.allocation).map(|at| format!("; the block was allocated at {at}")));
    let kind = if found.is_leak { HintKind::Leak } else { HintKind::MemoryError };
    Some((Hint { kind, text, location, topic: Some(found.cause) }, found.said))
}
