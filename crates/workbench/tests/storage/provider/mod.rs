//! Signing in at an OpenID Connect provider.

mod stand_in;

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use goldlens_workbench::*;
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

use self::stand_in::{CLIENT, Provider, RETURN_ADDRESS, SECRET, signed};
use crate::world::*;

struct Site {
    world: World,
    provider: Provider,
    client: Arc<SignInProvider>,
}

fn signing_in() -> SignInErrand {
    SignInErrand::SignIn { next: "/".into() }
}

fn visit(session: Option<&str>) -> SignInVisit<'_> {
    SignInVisit { return_address: RETURN_ADDRESS, session }
}

impl Site {
    async fn new(sign_up: &[&str]) -> Site {
        let provider = Provider::start();
        let client = Arc::new(SignInProvider::new(provider.settings(sign_up)).unwrap());
        Site { world: World::new().await, provider, client }
    }

    fn set_up(&mut self, settings: ProviderSettings) {
        self.client = Arc::new(SignInProvider::new(settings).unwrap());
    }

    async fn leave(&self, errand: SignInErrand, session: Option<&str>) -> Result<(String, String)> {
        let (pending, address) = self.world.leave_for_provider(&self.client, errand, visit(session)).await?;
        Ok((pending.to_cookie(), address))
    }

    async fn come_back(&self, cookie: &str, answer: ProviderAnswer, session: Option<&str>) -> Result<String> {
        let pending = PendingSignIn::from_cookie(cookie);
        let account =
            self.world.return_from_provider(&self.client, pending.as_ref(), answer, visit(session)).await?;
        Ok(account.name().into())
    }

    async fn go(&self, errand: SignInErrand, session: Option<&str>, claims: Value) -> Result<String> {
        let (cookie, address) = self.leave(errand, session).await?;
        self.come_back(&cookie, self.provider.approve(&address, &claims), session).await
    }

    async fn sign_in(&self, claims: Value) -> Result<String> {
        self.go(signing_in(), None, claims).await
    }
}

#[tokio::test]
async fn only_a_connected_or_invited_person_gets_in() {
    let site = Site::new(&[]).await;
    let (world, admin) = (&site.world, &site.world.admin);
    world.add_account(admin, "one", false, Some("a long password")).await.unwrap();
    let one = world.act_as(admin, "one").await.unwrap();
    let claims = json!({ "preferred_username": "one" });
    assert_refused(site.sign_in(claims.clone()).await, "Forbidden", "no account here is connected");

    world.create_session("cookie", one.id(), "", "").await.unwrap();
    let (planted, address) = site.leave(SignInErrand::Connect, None).await.unwrap();
    let answer = site.provider.approve(&address, &claims);
    assert_refused(
        site.come_back(&planted, answer, Some("cookie")).await,
        "Unauthenticated",
        "another browser",
    );
    assert_eq!(site.go(SignInErrand::Connect, Some("cookie"), claims).await.unwrap(), "one");
    assert_eq!(site.sign_in(json!({ "preferred_username": "renamed" })).await.unwrap(), "one");
    let another = site.go(SignInErrand::Connect, Some("cookie"), json!({ "sub": "2" })).await;
    assert_refused(another, "Conflict", "Someone else");

    world.add_account(admin, "two", false, None).await.unwrap();
    let join = SignInErrand::Join { secret: world.password_link(admin, "two").await.unwrap() };
    assert_refused(site.go(join.clone(), None, json!({})).await, "Conflict", "already connected");
    assert_eq!(site.go(join.clone(), None, json!({ "sub": "2" })).await.unwrap(), "two");
    assert_refused(site.go(join, None, json!({ "sub": "3" })).await, "NotFound", "has been used");
    assert!(world.account(admin, "two").await.unwrap().has_provider);

    let two = world.act_as(admin, "two").await.unwrap();
    assert_refused(world.disconnect_provider(&two, "two").await, "Conflict", "lock you out");
    assert_refused(world.disconnect_provider(&two, "one").await, "Forbidden", "administrator");
    world.disconnect_provider(&one, "one").await.unwrap();
    assert_refused(site.sign_in(json!({})).await, "Forbidden", "no account here is connected");
}

#[tokio::test]
async fn signing_up_follows_the_rules_and_never_takes_an_account_over() {
    let site = Site::new(&["domain:example.org", "group:corpus"]).await;
    let (world, admin) = (&site.world, &site.world.admin);
    for stranger in [
        json!({ "email": "one@example.org" }),
        json!({ "email": "one@example.org", "email_verified": false }),
        json!({ "email": "one@not-example.org", "email_verified": true }),
        json!({ "email": "one@example.org@example.net", "email_verified": true }),
        json!({ "groups": ["corpus-guests"] }),
    ] {
        assert_refused(site.sign_in(stranger).await, "Forbidden", "invitation");
    }
    let verified = json!({ "email": "one@Example.org", "email_verified": true });
    assert_eq!(site.sign_in(verified.clone()).await.unwrap(), "one@Example.org");
    world.set_disabled(admin, "one@example.org", true).await.unwrap();
    assert_refused(site.sign_in(verified).await, "Forbidden", "disabled");

    world.add_account(admin, "lead", true, None).await.unwrap();
    let claims = json!({ "sub": "2", "groups": ["corpus"], "preferred_username": "<Lead>@example.org" });
    let newcomer = world.act_as(admin, &site.sign_in(claims).await.unwrap()).await.unwrap();
    assert!(newcomer.name().starts_with("Lead-") && !newcomer.is_admin(), "{newcomer:?}");
    assert!(world.projects(&newcomer).await.unwrap().is_empty());

    site.provider.script().discovery["userinfo_endpoint"] =
        format!("{}/userinfo", site.provider.server.url).into();
    site.provider.script().userinfo = json!({ "sub": "3", "email": "three@example.org" });
    let other_address = json!({ "sub": "3", "email": "three@example.net", "email_verified": true });
    assert_refused(site.sign_in(other_address).await, "Forbidden", "invitation");
    site.provider.script().userinfo["groups"] = json!(["corpus"]);
    assert_refused(site.sign_in(json!({ "sub": "4" })).await, "Unauthenticated", "someone else");
    assert_eq!(site.sign_in(json!({ "sub": "3" })).await.unwrap(), "three");
}

#[tokio::test]
async fn a_bad_id_token_is_refused_with_its_fault_and_a_new_key_is_followed() {
    let site = Site::new(&["anyone"]).await;
    for (claims, fault) in [
        (json!({ "iss": "http://127.0.0.1/other" }), "another issuer"),
        (json!({ "aud": "other" }), "another client"),
        (json!({ "aud": [CLIENT, "other"] }), "another client"),
        (json!({ "azp": "other" }), "another client"),
        (json!({ "exp": 1_000_000 }), "has expired"),
        (json!({ "nbf": 99_000_000_000_u64 }), "not valid yet"),
        (json!({ "exp": null }), "lacks the claim exp"),
        (json!({ "aud": null }), "lacks the claim aud"),
        (json!({ "sub": "" }), "names nobody"),
        (json!({ "nonce": "other" }), "another sign-in"),
        (json!({ "nonce": null }), "another sign-in"),
    ] {
        assert_refused(site.sign_in(claims).await, "Unauthenticated", fault);
    }
    let name = site.sign_in(json!({ "aud": [CLIENT, "other"], "azp": CLIENT })).await.unwrap();
    site.provider.script().key = 2;
    assert_eq!(site.sign_in(json!({})).await.unwrap(), name);

    let by_old_key: fn(&Value) -> String = |claims| signed(claims, 1);
    let by_secret: fn(&Value) -> String = |claims| {
        jsonwebtoken::encode(
            &Header::default(),
            claims,
            &EncodingKey::from_secret(SECRET.as_bytes()).unwrap(),
        )
        .unwrap()
    };
    let unsigned: fn(&Value) -> String = |claims| {
        format!(
            "{}.{}.",
            URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#),
            URL_SAFE_NO_PAD.encode(claims.to_string())
        )
    };
    for (forge, fault) in
        [(by_old_key, "provider's keys"), (by_secret, "public key"), (unsigned, "public key")]
    {
        site.provider.script().forge = Some(forge);
        assert_refused(site.sign_in(json!({})).await, "Unauthenticated", fault);
    }
}

#[tokio::test]
async fn an_answer_works_once_in_its_own_browser_and_a_visitor_stores_nothing() {
    let site = Site::new(&["anyone"]).await;
    let (cookie, address) = site.leave(signing_in(), None).await.unwrap();
    let (other_cookie, other_address) = site.leave(signing_in(), None).await.unwrap();
    let answer = || site.provider.approve(&address, &json!({}));
    for wrong in ["", other_cookie.as_str()] {
        assert_refused(site.come_back(wrong, answer(), None).await, "Unauthenticated", "another browser");
    }
    let other_answer = || site.provider.approve(&other_address, &json!({}));
    let stolen = ProviderAnswer { code: answer().code, ..other_answer() };
    assert_refused(
        site.come_back(&other_cookie, stolen, None).await,
        "Unauthenticated",
        "not accept the code",
    );
    let denied = ProviderAnswer { error: "access_denied".into(), ..answer() };
    assert_refused(site.come_back(&cookie, denied, None).await, "Unauthenticated", "access_denied");
    assert!(site.world.database.texts("SELECT state FROM spent_sign_in").await.is_empty());

    site.come_back(&cookie, answer(), None).await.unwrap();
    assert_refused(site.come_back(&cookie, answer(), None).await, "Unauthenticated", "used already");
    site.world.clock().advance(PENDING_SIGN_IN_LIFETIME);
    assert_refused(
        site.come_back(&other_cookie, other_answer(), None).await,
        "Unauthenticated",
        "15 minutes",
    );
}

#[tokio::test]
async fn a_wrong_setting_is_named_and_the_secret_is_not() {
    let mut site = Site::new(&["anyone"]).await;
    assert!(site.provider.server.heard().is_empty());
    let right = site.provider.settings(&["anyone"]);
    site.set_up(ProviderSettings { client_secret: Some("mistyped".into()), ..right.clone() });
    let refusal = site.sign_in(json!({})).await.unwrap_err().to_string();
    assert!(refusal.contains("client id and secret") && !refusal.contains("Basic"), "{refusal}");
    site.set_up(ProviderSettings { issuer: format!("{}realm", right.issuer), ..right.clone() });
    assert_refused(site.sign_in(json!({})).await, "Unauthenticated", "404");

    site.set_up(right.clone());
    site.provider.script().discovery["token_endpoint_auth_methods_supported"] = json!(["client_secret_post"]);
    site.sign_in(json!({})).await.unwrap();
    for (field, value, cause) in [
        ("authorization_endpoint", json!("http://provider.invalid/authorize"), "not HTTPS"),
        ("issuer", json!("http://127.0.0.1/other"), "calls itself"),
        ("jwks_uri", json!(7), "cannot be used"),
    ] {
        site.provider.script().discovery[field] = value;
        assert_refused(site.leave(signing_in(), None).await, "Unauthenticated", cause);
    }
    let plain = ProviderSettings { issuer: "http://provider.invalid".into(), ..right };
    assert_refused(SignInProvider::new(plain).map(drop), "Invalid", "https://");
}
