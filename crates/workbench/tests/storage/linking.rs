//! Candidates for a mention, and what knowledge bases say of links.

mod comparing;
mod offers;
mod uses;

use crate::knowledge::add_table;
use crate::world::World;

const PLACES: &str = "id,label,aliases,description,type,same_as,redirects
dbr:Oslo,Oslo,Kristiania,capital of Norway,LOC,Q585,dbr:Christiania
dbr:Rome,Rome,Roma,capital of Italy,LOC,Q220|https://de.wikipedia.org/wiki/Rom,
dbr:Nebraska,Nebraska,,state of the United States,LOC,,
";

async fn add_places(world: &World) {
    add_table(world, "places", PLACES).await;
}
