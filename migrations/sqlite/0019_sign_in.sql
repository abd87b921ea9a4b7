-- `used_at` is true to within an hour. Older sessions do not say which browser holds them.
ALTER TABLE session ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE session ADD COLUMN used_at INTEGER;
ALTER TABLE session ADD COLUMN browser TEXT;
ALTER TABLE session ADD COLUMN address TEXT;
UPDATE session SET created_at = expires_at - 1209600000;

-- A revoked token keeps its row, so that its id is never given to another.
ALTER TABLE api_token ADD COLUMN used_at INTEGER;
ALTER TABLE api_token ADD COLUMN revoked INTEGER NOT NULL DEFAULT 0;

DELETE FROM session WHERE account IN (SELECT id FROM account WHERE disabled = 1);
DELETE FROM invitation WHERE account IN (SELECT id FROM account WHERE disabled = 1);
UPDATE api_token SET revoked = 1 WHERE account IN (SELECT id FROM account WHERE disabled = 1);

-- Who someone is at an OpenID Connect provider. `label` is only shown, and never matched.
CREATE TABLE provider_identity (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES account,
    label TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (issuer, subject),
    UNIQUE (account, issuer)
);

-- Sign-ins at a provider that succeeded lately, so that none is used twice. One under way is only in its browser.
CREATE TABLE spent_sign_in (
    state TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
);
