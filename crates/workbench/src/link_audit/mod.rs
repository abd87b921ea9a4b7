//! Gold links that are dead, redirected or ambiguous.
