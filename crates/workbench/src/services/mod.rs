//! Outside systems: which there are, and how they are called. Only an administrator's settings ever name a host.
//!
//! `caller` and `transport` speak HTTP with limits and retries, and know no protocol. `protocols` make requests and
//! read replies, and do no I/O. `system` joins the two, to annotate a text. The job is `jobs::calling`.
//! A `transformer` is run in this process instead.

pub(crate) mod address;
pub(crate) mod caller;
mod calls;
mod credentials;
pub(crate) mod fault;
mod labels;
mod protocols;
mod registry;
mod settings;
mod system;
mod texts;
mod transformer;
pub(crate) mod transport;
mod trial;

pub use calls::{CallChoices, CallStanding, OfferedService, ServiceCall, can_be_called_on};
pub(crate) use calls::{StoredCall, was_given_gold};
pub use credentials::ServiceCredentials;
pub(crate) use labels::label_for;
pub use registry::Service;
pub(crate) use registry::StoredService;
pub use settings::{ServiceProtocol, ServiceSettings};
pub(crate) use system::{DocumentAnswer, System};
pub(crate) use texts::chosen_documents;
pub use trial::{SAMPLE_SENTENCE, ServiceTrial, TrialText};
