//!

/// Called, outside any transaction, just before a document's text is deleted for good. It must be safe to repeat.
pub(crate) async fn forget_in_releases(_workbench: &crate::Workbench, _document: i64) -> crate::Result<()> {
    Ok(())
}
