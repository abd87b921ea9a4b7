use crate::reader::Records;
use crate::{Fault, ReadOptions, Source};

pub fn open(_: &Source, _: &ReadOptions) -> Result<Records, Fault> {
    Err(Fault::fatal(None, "not built"))
}

pub(crate) fn encoder() -> Box<dyn crate::writer::Encoder> {
    crate::jsonl::encoder()
}
