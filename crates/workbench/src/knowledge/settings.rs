//! Which parts of the linker a layer goes without, and its NIL threshold.

use goldlens_linker::Settings;

use crate::access::Seat;
use crate::db::{Json, Source, json, query};
use crate::{Actor, Error, LayerName, Result, Workbench};

impl Workbench {
    pub async fn linker_settings(&self, actor: &Actor, layer: &LayerName) -> Result<Settings> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        self.refuse_without_links(&mut reader, &seat).await?;
        let stored = query!("SELECT body FROM linker_settings WHERE layer = $1", seat.layer);
        Ok(stored.optional::<Json<Settings>>(&mut reader).await?.map(|stored| stored.0).unwrap_or_default())
    }

    pub async fn set_linker_settings(
        &self,
        actor: &Actor,
        layer: &LayerName,
        settings: Settings,
    ) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        self.refuse_without_links(&mut tx, &seat).await?;
        if !(0.0..=1.0).contains(&settings.nil_threshold) {
            return Err(Error::invalid("The NIL threshold is a number from 0 to 1."));
        }
        tx.stage(query!("DELETE FROM linker_settings WHERE layer = $1", seat.layer));
        if settings != Settings::default() {
            tx.stage(query!("INSERT INTO linker_settings VALUES ($1, $2)", seat.layer, json(&settings)));
        }
        tx.commit().await
    }

    pub(super) async fn refuse_without_links(&self, source: &mut impl Source, seat: &Seat) -> Result<()> {
        match self.schema_of(source, seat).await?.links {
            true => Ok(()),
            false => Err(Error::invalid(format!("The layer \"{}\" has no links.", seat.layer_name))),
        }
    }
}
