-- A layer's latest event that may have changed its gold, and its latest mended break. Kept figures rest on them.
CREATE INDEX event_of_gold ON event (layer, id) WHERE kind <> 'skipped' AND kind <> 'passed';
CREATE INDEX event_mended ON event (layer, id) WHERE kind = 'mended';
