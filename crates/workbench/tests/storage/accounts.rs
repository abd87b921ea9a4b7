//! Passwords, links, sessions and tokens.

use std::time::Duration;

use goldlens_workbench::*;

use crate::world::*;

const PASSWORD: &str = "a long password";
const DAY: Duration = Duration::from_secs(24 * 3600);

async fn with_account() -> (World, Actor) {
    let world = World::new().await;
    world.add_account(&world.admin, "user", false, Some(PASSWORD)).await.unwrap();
    let user = world.act_as(&world.admin, "user").await.unwrap();
    world.create_session("the cookie", user.id(), "curl/8.5", "here").await.unwrap();
    (world, user)
}

#[tokio::test]
async fn guessing_is_throttled_for_a_while_without_locking_others_out() {
    let (world, user) = with_account().await;
    for _ in 0..10 {
        assert_refused(world.sign_in("user", "a guess", "there").await, "Unauthenticated", "do not match");
    }
    assert_refused(world.sign_in("USER", PASSWORD, "there").await, "Throttled", "15 min");
    assert_eq!(world.sign_in("user", PASSWORD, "here").await.unwrap(), user);

    world.clock().advance(Duration::from_secs(15 * 60));
    assert_eq!(world.sign_in("user", PASSWORD, "there").await.unwrap(), user);
}

#[tokio::test]
async fn nobody_signs_in_without_a_password_of_their_own() {
    let world = World::new().await;
    world.member("invited", Roles::ANNOTATOR).await;
    for name in ["invited", "unknown", "command line"] {
        assert_refused(world.sign_in(name, "", "here").await, "Unauthenticated", "do not match");
    }
    assert_refused(world.add_account(&world.admin, "INVITED", false, None).await, "Conflict", "already");
    assert_refused(world.add_account(&world.admin, "new", false, Some("short")).await, "Invalid", "8 to");
}

#[tokio::test]
async fn a_link_works_once_and_ends_the_accounts_sessions() {
    let (world, user) = with_account().await;
    let replaced = world.password_link(&world.admin, "user").await.unwrap();
    let link = world.password_link(&world.admin, "user").await.unwrap();
    assert_refused(world.invitation(&replaced).await, "NotFound", "has been used");
    assert_eq!(world.invitation(&link).await.unwrap(), Invitation::Reset { name: "user".into() });

    let (one, other) = tokio::join!(
        world.accept_invitation(&link, "", "new password"),
        world.accept_invitation(&link, "", "new password")
    );
    assert!(one.is_ok() != other.is_ok(), "{one:?} {other:?}");
    assert_eq!(world.session("the cookie").await.unwrap(), None);
    assert_eq!(world.sign_in("user", "new password", "here").await.unwrap(), user);
}

#[tokio::test]
async fn links_and_sessions_expire() {
    let (world, _) = with_account().await;
    let link = world.password_link(&world.admin, "user").await.unwrap();
    world.clock().advance(DAY * 7);
    assert_refused(world.accept_invitation(&link, "", PASSWORD).await, "NotFound", "expired");
    assert!(world.session("the cookie").await.unwrap().is_some());

    world.clock().advance(SESSION_LIFETIME);
    assert_eq!(world.session("the cookie").await.unwrap(), None);
}

#[tokio::test]
async fn changing_a_password_needs_the_current_one() {
    let (world, user) = with_account().await;
    assert_refused(
        world.change_password(&user, "a guess", "new password", "here").await,
        "Invalid",
        "current",
    );
    world.change_password(&user, PASSWORD, "new password", "here").await.unwrap();
    assert_refused(world.sign_in("user", PASSWORD, "here").await, "Unauthenticated", "do not match");
    assert_eq!(world.session("the cookie").await.unwrap(), None);
}

#[tokio::test]
async fn no_secret_is_stored_as_it_is() {
    let (world, user) = with_account().await;
    let token = world.create_token(&user, "script").await.unwrap();
    let link = world.password_link(&world.admin, "user").await.unwrap();
    let stored = world.database.texts(
        "SELECT hash FROM api_token UNION ALL SELECT hash FROM invitation UNION ALL SELECT hash FROM session
         UNION ALL SELECT password_hash FROM account WHERE id > 0",
    );
    let stored = stored.await;

    assert!(stored.len() == 4 && stored.iter().any(|hash| hash.starts_with("$argon2id$")), "{stored:?}");
    for secret in [&token[3..], &link, "the cookie", PASSWORD] {
        assert!(!stored.concat().contains(secret));
    }
}

#[tokio::test]
async fn only_its_holder_or_an_administrator_revokes_a_token_and_no_id_comes_back() {
    let (world, user) = with_account().await;
    let token = world.create_token(&user, "script").await.unwrap();
    let id = world.tokens(&user, "user").await.unwrap()[0].id;
    let judge = world.judge().await;
    assert_refused(world.revoke_token(&judge, "user", id).await, "Forbidden", "administrator");
    assert_refused(world.revoke_token(&judge, judge.name(), id).await, "NotFound", "no token");
    assert_eq!(world.token_holder(&token).await.unwrap(), user);

    world.revoke_token(&user, "user", id).await.unwrap();
    assert_refused(world.token_holder(&token).await, "Unauthenticated", "revoked");
    let next = world.create_token(&user, "script").await.unwrap();
    world.revoke_token(&world.admin, "user", id).await.unwrap();
    assert_eq!(world.token_holder(&next).await.unwrap(), user);
}

#[tokio::test]
async fn a_use_is_stored_later_and_once_an_hour() {
    let (world, user) = with_account().await;
    let token = world.create_token(&user, "script").await.unwrap();
    let stored = async || {
        let session = world.sessions(&user, "user", None).await.unwrap()[0].used_at;
        (session, world.tokens(&user, "user").await.unwrap()[0].used_at)
    };
    let use_after = async |minutes: u64| {
        world.clock().advance(Duration::from_secs(minutes * 60));
        let before = stored().await;
        world.token_holder(&token).await.unwrap();
        world.session("the cookie").await.unwrap();
        assert_eq!(stored().await, before);
        world.tend().await.unwrap();
        stored().await
    };
    assert_eq!(stored().await.1, None);
    let first = use_after(0).await;
    assert_eq!(use_after(50).await, first);
    let later = use_after(11).await;
    assert!(first.1.is_some() && later.0 > first.0 && later.1 > first.1, "{first:?} {later:?}");
}

#[tokio::test]
async fn disabling_an_account_ends_every_way_in_for_good() {
    let (world, user) = with_account().await;
    world.add(&crate::notation::documents("d", 1)).await;
    world.claim(&world.member("user", Roles::ANNOTATOR).await).await;
    let token = world.create_token(&user, "script").await.unwrap();
    let link = world.password_link(&world.admin, "user").await.unwrap();

    world.set_disabled(&world.admin, "user", true).await.unwrap();
    assert_refused(world.sign_in("user", PASSWORD, "here").await, "Unauthenticated", "do not match");
    assert_eq!(world.stages().await.fresh, 1);
    let late = world.create_token(&user, "made by a request that was under way").await.unwrap();

    world.set_disabled(&world.admin, "user", false).await.unwrap();
    assert_eq!(world.session("the cookie").await.unwrap(), None);
    assert_refused(world.token_holder(&token).await, "Unauthenticated", "revoked");
    assert_refused(world.token_holder(&late).await, "Unauthenticated", "revoked");
    assert_refused(world.invitation(&link).await, "NotFound", "has been used");
    assert!(world.projects(&user).await.unwrap().is_empty());
}

#[tokio::test]
async fn the_setup_link_lives_until_there_is_an_administrator_and_never_again() {
    let (world, _) = with_account().await;
    let setup = world.setup_secret().await.unwrap().unwrap();
    let reset = world.password_link(&world.admin, "user").await.unwrap();
    world.accept_invitation(&reset, "", PASSWORD).await.unwrap();
    assert_eq!(world.invitation(&setup).await.unwrap(), Invitation::FirstAdministrator);

    world.add_account(&world.admin, "admin", true, None).await.unwrap();
    assert_eq!((world.needs_setup().await, world.setup_secret().await), (Ok(false), Ok(None)));
    assert_refused(world.accept_invitation(&setup, "second", PASSWORD).await, "NotFound", "has been used");
    world.set_disabled(&world.admin, "admin", true).await.unwrap();
    assert_refused(world.invitation(&setup).await, "NotFound", "has been used");
}
