//! Reads an object's known keys into a struct and keeps the others. Serde's `flatten` would buffer them all.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::Object;

/// `T` is a struct that derives `Deserialize`.
pub struct Open<T>(pub T, pub Object);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Open<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Opening(PhantomData))
    }
}

struct Opening<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Opening<T> {
    type Value = Open<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object, in braces")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Open<T>, M::Error> {
        let mut others = Object::new();
        let known = T::deserialize(Sieve { map, known: &[], others: &mut others })?;
        Ok(Open(known, others))
    }
}

struct Sieve<'a, M> {
    map: M,
    known: &'static [&'static str],
    others: &'a mut Object,
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de, M: MapAccess<'de>> MapAccess<'de> for Sieve<'_, M> {
    type Error = M::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, M::Error> {
        while let Some(Name(key)) = self.map.next_key()? {
            if self.known.contains(&&*key) {
                return seed.deserialize(StrDeserializer::new(&key)).map(Some);
            }
            self.others.insert(key.into(), self.map.next_value()?);
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, M::Error> {
        self.map.next_value_seed(seed)
    }
}

impl<'de, M: MapAccess<'de>> Deserializer<'de> for Sieve<'_, M> {
    type Error = M::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, M::Error> {
        visitor.visit_map(Sieve { known, ..self })
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, M::Error> {
        Err(M::Error::custom("only a struct has known keys"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
