//! Which function calls which.

/// A call: the index of its mention, and of the function that it calls.
#[derive(Clone, Copy)]
pub struct Edge {
    pub mention: usize,
    pub to: usize,
}

/// The calls of one cycle, in order. `calls` has those of each function.
pub fn cycle(calls: &[Vec<Edge>]) -> Option<Vec<Edge>> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        OnPath,
        Done,
    }
    let mut states = vec![State::Unseen; calls.len()];
    for start in 0..calls.len() {
        // Each a function, and how many of its calls were followed.
        let mut path = Vec::from_iter((states[start] == State::Unseen).then_some((start, 0)));
        while let Some((function, followed)) = path.last_mut() {
            states[*function] = State::OnPath;
            let Some(edge) = calls[*function].get(*followed) else {
                states[*function] = State::Done;
                path.pop();
                continue;
            };
            *followed += 1;
            match states[edge.to] {
                State::Unseen => path.push((edge.to, 0)),
                State::OnPath => {
                    let round = path.iter().skip_while(|(function, _)| *function != edge.to);
                    return Some(
                        round.map(|&(function, followed)| calls[function][followed - 1]).collect(),
                    );
                }
                State::Done => {}
            }
        }
    }
    None
}
