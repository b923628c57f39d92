//! Plans, runs, judges and scores. Emits events and never prints.
