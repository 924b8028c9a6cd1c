//! What the responses of all streamed lists have in common.

use super::*;

/// A response that holds records and reports progress.
pub trait Page: prost::Message + Default + 'static {
    /// A record in the readable encoding.
    type Record: Default + Send;

    /// The readable records.
    fn records_mut(&mut self) -> &mut Vec<Self::Record>;

    /// Where the stream stands after this response.
    fn progress_mut(&mut self) -> &mut ListProgress;

    /// Adds the readable and packed records of the next response to this one's.
    fn append(&mut self, later: Self);
}

/// A page of a list that comes in every [`Encoding`].
pub trait BulkPage: Page {
    /// The records in the Arrow encoding.
    fn arrow_mut(&mut self) -> &mut Option<ArrowBatch>;
}

macro_rules! page {
    ($response:ty, $readable:ident: $record:ty $(, $packed:ident)*) => {
        impl Page for $response {
            type Record = $record;

            fn records_mut(&mut self) -> &mut Vec<$record> {
                &mut self.$readable
            }

            fn progress_mut(&mut self) -> &mut ListProgress {
                self.progress.get_or_insert_default()
            }

            fn append(&mut self, later: Self) {
                self.$readable.extend(later.$readable);
                $(self.$packed = [std::mem::take(&mut self.$packed), later.$packed].concat().into();)*
            }
        }
    };
}

macro_rules! bulk_page {
    ($response:ty) => {
        impl BulkPage for $response {
            fn arrow_mut(&mut self) -> &mut Option<ArrowBatch> {
                &mut self.arrow
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
