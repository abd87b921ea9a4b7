-- What must hold of the stored rows at every moment. It gives the rules that some rows break.
WITH lease AS (SELECT * FROM task WHERE state IN ('held', 'parked')),
    slot AS (SELECT * FROM lease UNION ALL SELECT t.* FROM task t
        JOIN version v ON v.task = t.id AND v.revision = t.revision WHERE v.uncounted_because IS NULL)

SELECT 'the tally of partitions equals the released units' WHERE EXISTS (SELECT 1 FROM
    (SELECT 1 FROM (
        SELECT layer, partition, status, units FROM partition_tally
        UNION ALL SELECT u.layer, d.partition, CASE WHEN u.queue < 0 THEN 'waiting' WHEN u.queue IN (0, 1, 2, 9) THEN 'adjudication'
                WHEN u.queue IN (3, 8) THEN 'cross_check' WHEN u.queue IN (4, 7) THEN 'annotating' WHEN u.queue = 5 THEN 'fresh'
                WHEN u.queue = 6 THEN 'set_aside' WHEN u.queue = 10 THEN 'gold' ELSE 'withdrawn' END, -1
            FROM unit u JOIN document d ON d.id = u.document JOIN batch b ON b.id = u.batch
            WHERE b.state = 'released' AND d.partition IS NOT NULL) AS both_sides
      GROUP BY layer, partition, status HAVING SUM(units) <> 0) AS differences)

UNION ALL SELECT 'the tally equals the released units' WHERE EXISTS (SELECT 1 FROM
    (SELECT 1 FROM (
        SELECT batch, layer, queue, language, people, units FROM tally
        UNION ALL SELECT u.batch, u.layer, u.queue, u.language, u.people, -1
            FROM unit u JOIN batch b ON b.id = u.batch WHERE b.state = 'released') AS both_sides
      GROUP BY batch, layer, queue, language, people HAVING SUM(units) <> 0) AS differences)

UNION ALL SELECT 'a unit has no more annotators in a round than its batch asks for' WHERE EXISTS (SELECT 1 FROM
    (SELECT 1 FROM slot s JOIN unit u ON u.id = s.unit JOIN batch b ON b.id = u.batch
      WHERE s.stage = 'annotate' AND s.test = 0 AND b.pilot = 0 GROUP BY s.unit, s.turn HAVING COUNT(*) > MAX(b.annotators)) AS crowded)

UNION ALL SELECT 'nobody has two slots of a round, or reviews what they annotated' WHERE EXISTS (SELECT 1 FROM
    slot a JOIN slot b ON b.unit = a.unit AND b.account = a.account AND b.id > a.id
     WHERE (a.stage = 'annotate') <> (b.stage = 'annotate') OR (a.stage = 'annotate' AND a.turn = b.turn))

UNION ALL SELECT 'a unit has one reviewer at a time, and no annotator then' WHERE EXISTS (SELECT 1 FROM
    lease a JOIN lease b ON b.unit = a.unit AND b.id <> a.id WHERE a.stage <> 'annotate' AND b.test = 0)

UNION ALL SELECT 'a unit that is in nobody''s queue is gold or is held' WHERE EXISTS (SELECT 1 FROM
    unit u WHERE u.queue IN (7, 8, 9) AND NOT EXISTS (SELECT 1 FROM lease WHERE unit = u.id))

UNION ALL SELECT 'the gold is the latest decision' WHERE EXISTS (SELECT 1 FROM
    unit u WHERE (u.queue = 10) <> (u.decision IS NOT NULL)
        OR u.decision <> (SELECT MAX(id) FROM decision WHERE unit = u.id))

UNION ALL SELECT 'each member''s counts equal their counted work' WHERE EXISTS (SELECT 1 FROM
    member m WHERE m.annotated + m.reviewed <>
        (SELECT COUNT(*) FROM slot WHERE layer = m.layer AND account = m.account AND revision > 0
            AND (carried_from IS NULL OR submitted_at <> COALESCE((SELECT submitted_at FROM task WHERE id = slot.carried_from), 0))))
