//! What must hold of the stored rows at every moment, checked without the code that keeps it so.

use crate::world::World;

impl World {
    pub async fn check_invariants(&self) {
        let broken = self.database.texts(include_str!("invariants.sql")).await;
        assert!(broken.is_empty(), "{broken:?}");
    }

    /// Every unit is gold, after two annotators and a third person's review.
    pub async fn check_finished_by_three(&self, units: u64) {
        self.check_invariants().await;
        assert_eq!(self.stages().await.gold, units);
        let by_three =
            "(SELECT 1 FROM task t JOIN version v ON v.task = t.id WHERE v.uncounted_because IS NULL
            GROUP BY t.unit HAVING COUNT(*) = 3 AND COUNT(DISTINCT t.account) = 3
                AND SUM(CASE t.stage WHEN 'annotate' THEN 1 ELSE 0 END) = 2) AS finished";
        assert_eq!(self.database.count(by_three).await, units);
    }
}
