//! The list that `?` shows.

/// A heading, with keys and what they do.
type Keys = (&'static str, &'static [(&'static str, &'static str)]);

pub const MENTION_KEYS: [Keys; 3] = [
    (
        "Select",
        &[
            ("← → ↑ ↓", "Move the word cursor"),
            ("Space", "Next run of capitalised words"),
            ("Shift+← Shift+→", "Move the edge by a word"),
            ("Alt+← Alt+→", "Move the edge by a character"),
            ("W", "Switch to the other edge"),
            ("M Shift+M", "Next or previous mention"),
            ("Alt+drag", "Select characters"),
            ("Esc", "Close the menu, or deselect"),
        ],
    ),
    (
        "Mark",
        &[
            ("1…9 0", "Label; with Shift, labels 11 to 20"),
            ("T", "Find a label by typing"),
            ("Shift+T", "Ask for a new label"),
            ("O", "Mark the other occurrences"),
            ("L Ctrl+V", "Find the entity, or paste a link"),
            ("N", "Link to NIL, or take NIL away"),
            ("Shift+N", "Choose a NIL cluster"),
            ("V", "Use the link these words had before"),
            ("P", "Give features, where the layer has any"),
            ("I", "Add or remove arcs and chain links"),
            ("Delete", "Remove the mention"),
            ("Ctrl+Z Ctrl+Y", "Undo or redo"),
        ],
    ),
    (
        "Suggestions",
        &[
            ("A Shift+A", "Accept this one, or all"),
            ("1…9 0", "Accept it with that label"),
            ("X Shift+X", "Dismiss this one, or all"),
            ("J K", "Next or previous suggestion"),
            ("Shift+U", "Bring back the dismissed"),
        ],
    ),
];

pub const TOOL_KEYS: Keys = (
    "Edit",
    &[
        ("Esc", "Leave the field, so that these keys work"),
        ("Ctrl+Z Ctrl+Y", "Undo or redo"),
        ("A X", "Accept or clear a suggestion"),
        ("Shift+U", "Bring the suggestion back"),
        ("Shift+T", "Ask for a new label"),
    ],
);

pub const COMMON_KEYS: [Keys; 2] = [
    (
        "Review",
        &[
            ("A B C D", "Take that version"),
            ("X", "Take neither"),
            ("Y", "Give your own answer"),
            ("J K", "Next or previous dispute"),
            ("U Shift+U", "Reopen this dispute, or all"),
            ("F", "Add a note to the ruling"),
            ("E", "Make the ruling a guideline example"),
            ("Shift+P", "Pass the unit to a judge"),
        ],
    ),
    (
        "Go on",
        &[
            ("Enter", "Submit or confirm"),
            ("Shift+S", "Skip the unit for good"),
            ("Q", "Ask the judge"),
            ("G", "Open or close the guideline"),
            ("R", "Revise the last submission"),
            ("Ctrl+C", "Copy the selected words"),
            ("?", "Show these keys"),
        ],
    ),
];
