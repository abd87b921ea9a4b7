//! Queries, their arguments, and how rows become values.

use std::borrow::Cow;

use goldlens_model::{Offset, Range};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::engine::Row;
use crate::{Error, Result};

pub(crate) struct Query {
    pub(super) sql: Cow<'static, str>,
    pub(super) arguments: Vec<Value>,
}

/// `query!("SELECT … WHERE id = $1", id)`. A list argument is used as `= ANY($1)`.
macro_rules! query {
    ($sql:expr $(, $argument:expr)* $(,)?) => {
        $crate::db::Query::new($sql, vec![$($crate::db::Value::from($argument)),*])
    };
}
pub(crate) use query;

/// Something that can be read from: a reader, or a write transaction.
pub(crate) trait Source: Send {
    fn fetch(&mut self, query: Query) -> impl Future<Output = Result<Vec<Row>>> + Send;

    fn sees_only_committed(&self) -> bool;
}

impl Query {
    pub fn new(sql: impl Into<Cow<'static, str>>, arguments: Vec<Value>) -> Query {
        Query { sql: sql.into(), arguments }
    }

    pub async fn all<T: FromRow>(self, source: &mut impl Source) -> Result<Vec<T>> {
        let rows = source.fetch(self).await?;
        rows.into_iter().map(|mut row| T::from_row(&mut Columns { row: &mut row, position: 0 })).collect()
    }

    pub async fn optional<T: FromRow>(self, source: &mut impl Source) -> Result<Option<T>> {
        Ok(self.all(source).await?.into_iter().next())
    }

    pub async fn one<T: FromRow>(self, source: &mut impl Source) -> Result<T> {
        self.optional(source).await?.ok_or_else(|| Error::storage("a row that must exist is missing"))
    }

    /// PostgreSQL cannot hold NUL in text, and both databases must take the same input.
    pub(super) fn check(&self) -> Result<()> {
        let has_nul = |value: &Value| match value {
            Value::Text(text) => text.iter().any(|text| text.contains('\0')),
            Value::Texts(texts) => texts.iter().any(|text| text.contains('\0')),
            _ => false,
        };
        match self.arguments.iter().any(has_nul) {
            true => Err(Error::invalid("Text cannot hold the NUL character.")),
            false => Ok(()),
        }
    }
}

pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

macro_rules! values {
    ($($type:ty => |$value:ident| $made:expr;)*) => {
        $(impl From<$type> for Value {
            fn from($value: $type) -> Value {
                $made
            }
        })*
    };
}

values! {
    i64 => |number| Value::Integer(Some(number));
    Option<i64> => |number| Value::Integer(number);
    u32 => |number| i64::from(number).into();
    usize => |count| i64::try_from(count).unwrap_or(i64::MAX).into();
    bool => |flag| i64::from(flag).into();
    Offset => |offset| i64::from(offset.0).into();
    String => |text| Value::Text(Some(text));
    &String => |text| text.clone().into();
    &str => |text| text.to_owned().into();
    Option<String> => |text| Value::Text(text);
    Option<&str> => |text| Value::Text(text.map(str::to_owned));
    Vec<u8> => |bytes| Value::Bytes(bytes);
    Vec<i64> => |numbers| Value::Integers(numbers);
    Vec<String> => |texts| Value::Texts(texts);
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have string keys only")
}

/// A row's columns, taken from left to right.
pub(crate) struct Columns<'a> {
    row: &'a mut Row,
    position: usize,
}

impl Columns<'_> {
    pub fn take<T: FromRow>(&mut self) -> Result<T> {
        T::from_row(self)
    }

    fn next_with<T>(&mut self, read: impl FnOnce(&mut Row, usize) -> T) -> T {
        self.position += 1;
        read(self.row, self.position - 1)
    }
}

pub(crate) trait FromRow: Sized {
    fn from_row(columns: &mut Columns) -> Result<Self>;
}

/// A column of JSON text.
pub(crate) struct Json<T>(pub T);

impl<T: DeserializeOwned> FromRow for Json<T> {
    fn from_row(columns: &mut Columns) -> Result<Self> {
        serde_json::from_str(&columns.take::<String>()?).map(Json).map_err(Error::storage)
    }
}

/// `None` when the next column is null. Only for types of one column.
impl<T: FromRow> FromRow for Option<T> {
    fn from_row(columns: &mut Columns) -> Result<Self> {
        if columns.row.is_null(columns.position)? {
            columns.position += 1;
            return Ok(None);
        }
        columns.take().map(Some)
    }
}

macro_rules! scalars {
    ($($type:ty => |$columns:ident| $read:expr;)*) => {
        $(impl FromRow for $type {
            fn from_row($columns: &mut Columns) -> Result<Self> {
                $read
            }
        })*
    };
}

scalars! {
    i64 => |columns| columns.next_with(|row, column| row.integer(column));
    String => |columns| columns.next_with(Row::take_text);
    Vec<u8> => |columns| columns.next_with(Row::take_bytes);
    bool => |columns| Ok(columns.take::<i64>()? != 0);
    u32 => |columns| columns.take::<i64>()?.try_into().map_err(Error::storage);
    u64 => |columns| columns.take::<i64>()?.try_into().map_err(Error::storage);
    Offset => |columns| columns.take::<i64>()?.try_into().map(Offset).map_err(Error::storage);
    Range => |columns| Ok(Range { start: columns.take()?, end: columns.take()? });
}

macro_rules! tuples {
    ($(($($type:ident),*))*) => {
        $(impl<$($type: FromRow),*> FromRow for ($($type,)*) {
            fn from_row(columns: &mut Columns) -> Result<Self> {
                Ok(($(columns.take::<$type>()?,)*))
            }
        })*
    };
}

tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

/// Reads a struct from columns that are selected in the order of the fields listed.
macro_rules! from_columns {
    ($type:ident { $($field:ident),* $(,)? }) => {
        impl $crate::db::FromRow for $type {
            fn from_row(columns: &mut $crate::db::Columns) -> $crate::Result<Self> {
                Ok($type { $($field: columns.take()?),* })
            }
        }
    };
}
pub(crate) use from_columns;

/// Stores plain enums under their serde names.
macro_rules! stored_as_text {
    ($($type:ty),*) => {$(
        impl From<$type> for $crate::db::Value {
            fn from(value: $type) -> Self {
                $crate::db::json(&value).trim_matches('"').into()
            }
        }

        impl $crate::db::FromRow for $type {
            fn from_row(columns: &mut $crate::db::Columns) -> $crate::Result<Self> {
                serde_json::from_value(columns.take::<String>()?.into()).map_err($crate::Error::storage)
            }
        }
    )*};
}
pub(crate) use stored_as_text;

stored_as_text!(goldlens_model::Stage, goldlens_model::Purpose, goldlens_model::UnitKind);
