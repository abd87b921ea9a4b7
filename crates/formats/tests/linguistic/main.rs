//! CoNLL-2012, word-sense files and sense inventories. The sample annotations are model-labelled.

mod inventory;
