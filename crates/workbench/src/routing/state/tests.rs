use super::*;

fn annotated_by(accounts: &[AccountId]) -> UnitState {
    let mut state = UnitState::fresh(2);
    for &account in accounts {
        state.claim(account, Stage::Annotate);
        state.annotate(Author { account, task: account });
    }
    state
}

#[track_caller]
fn check(state: &UnitState, queue: Queue, barred: &str) {
    assert_eq!((state.queue(), state.people().to_string().as_str()), (queue, barred));
}

#[test]
fn leases_fill_slots_and_give_them_back() {
    let mut state = UnitState::fresh(2);
    check(&state, Queue::Fresh, "");
    state.claim(7, Stage::Annotate);
    check(&state, Queue::HalfDone, ",7,");
    state.claim(3, Stage::Annotate);
    check(&state, Queue::Annotating, "");
    state.release(7, Stage::Annotate);
    check(&state, Queue::HalfDone, ",3,");
}

#[test]
fn the_partner_comes_first_among_the_barred() {
    let mut state = annotated_by(&[7]);
    state.show_to(2);
    state.skip(1, Stage::Annotate, 0);
    check(&state, Queue::HalfDone, ",7,1,2,");
}

#[test]
fn a_challenger_is_barred_from_the_dispute_but_not_from_correcting_its_gold() {
    let mut state = annotated_by(&[1, 2]);
    state.challenge = Some(Author { account: 3, task: 3 });
    state.enter(Phase::Disputed);
    check(&state, Queue::Disputed, ",1,2,3,");
    state.enter(Phase::Gold);
    assert_eq!(state.refusal(3, Stage::Adjudicate), None);
}

#[test]
fn after_reopening_the_reviewer_cannot_annotate_and_the_annotators_cannot_review() {
    let mut state = annotated_by(&[1, 2]);
    state.enter(Phase::Agreed);
    state.claim(3, Stage::CrossCheck);
    state.enter(Phase::Gold);
    state.reopen();
    check(&state, Queue::Fresh, ",3,");
    assert_eq!(Vec::from_iter(state.unfit_reviewers()), [1, 2]);
}

/// The index of waiting units holds the queues below 7.
#[test]
fn every_queue_in_which_units_wait_is_indexed() {
    for queue in Queue::all() {
        let waits = matches!(queue, Queue::SetAside | Queue::Waiting | Queue::Unchecked);
        assert_eq!((queue as i64) < 7, queue.stage().is_some() || waits, "{queue:?}");
    }
}
