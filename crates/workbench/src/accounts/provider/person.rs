//! What the provider says about someone.

use serde_json::{Map, Value};

use super::SignUpRule;
use crate::accounts::is_name_character;
use crate::services::fault::on_one_line;

/// Leaves room for a number, within an account name's 64.
const NAME_CHARS: usize = 54;
const LABEL_CHARS: usize = 200;
const SUBJECT_BYTES: usize = 255;

pub(crate) struct Person {
    claims: Map<String, Value>,
}

impl Person {
    pub(super) fn new(claims: Value) -> Option<Person> {
        let Value::Object(claims) = claims else { return None };
        Some(Person { claims }).filter(|person| (1..=SUBJECT_BYTES).contains(&person.subject().len()))
    }

    /// Takes in the claims of the userinfo endpoint.
    pub(super) fn add(&mut self, claims: Map<String, Value>) -> Result<(), String> {
        if claims.get("sub") != self.claims.get("sub") {
            return Err("Its userinfo endpoint describes someone else than its ID token.".into());
        }
        // That one address is verified says nothing of another.
        if claims.get("email").is_some_and(|email| Some(email) != self.claims.get("email")) {
            self.claims.remove("email_verified");
        }
        self.claims.extend(claims);
        Ok(())
    }

    pub fn subject(&self) -> &str {
        self.text("sub").unwrap_or_default()
    }

    pub(super) fn is_named(&self) -> bool {
        self.known_as().is_some()
    }

    pub fn label(&self) -> String {
        on_one_line(self.known_as().unwrap_or(self.subject())).take(LABEL_CHARS).collect()
    }

    /// Managers give roles by name, so a name looks like an address only if that address is verified.
    pub fn account_name(&self) -> String {
        let fits = |email: &&str| {
            email.starts_with(char::is_alphanumeric)
                && email.len() <= NAME_CHARS
                && email.chars().all(is_name_character)
        };
        if let Some(email) = self.verified_email().filter(fits) {
            return email.into();
        }
        let claimed = self.text("preferred_username").or(self.text("email")).unwrap_or_default();
        let plain = claimed.chars().take_while(|&c| c != '@').filter(|&c| is_name_character(c));
        let name: String = plain.skip_while(|c| !c.is_alphanumeric()).take(NAME_CHARS).collect();
        if name.is_empty() { "user".into() } else { name }
    }

    pub(super) fn has_claim_for(&self, rule: &SignUpRule, groups_claim: &str) -> bool {
        match rule {
            SignUpRule::Anyone => true,
            SignUpRule::Domain(_) => self.verified_email().is_some(),
            SignUpRule::Group(_) => self.claims.contains_key(groups_claim),
        }
    }

    pub(super) fn meets(&self, rule: &SignUpRule, groups_claim: &str) -> bool {
        match rule {
            SignUpRule::Anyone => true,
            SignUpRule::Domain(wanted) => {
                let parts = self.verified_email().and_then(|email| email.rsplit_once('@'));
                parts.is_some_and(|(_, domain)| domain.eq_ignore_ascii_case(wanted))
            }
            SignUpRule::Group(wanted) => match self.claims.get(groups_claim) {
                Some(Value::Array(groups)) => groups.iter().any(|group| group == wanted),
                group => group.is_some_and(|group| group == wanted),
            },
        }
    }

    fn known_as(&self) -> Option<&str> {
        self.text("email").or(self.text("preferred_username"))
    }

    /// Some providers send the flag as text.
    fn verified_email(&self) -> Option<&str> {
        let flag = self.claims.get("email_verified")?;
        self.text("email").filter(|_| flag.as_bool() == Some(true) || flag == "true")
    }

    fn text(&self, claim: &str) -> Option<&str> {
        self.claims.get(claim)?.as_str().filter(|text| !text.is_empty())
    }
}
