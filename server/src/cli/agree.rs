use anyhow::Result;

#[derive(clap::Args)]
pub struct Agree {}

impl Agree {
    pub fn run(self) -> Result<()> {
        Ok(())
    }
}
