//! The options of `serve` that set up signing in with OpenID Connect.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::builder::BoolishValueParser;
use goldlens_workbench::{ProviderSettings, SignInProvider};

/// No option takes the secret itself, since anyone on the machine can read a process's arguments.
const SECRET_VARIABLE: &str = "GOLDLENS_OIDC_CLIENT_SECRET";

#[derive(clap::Args)]
#[command(next_help_heading = "Signing in with OpenID Connect")]
pub struct ProviderOptions {
    /// The provider's address. Register SITE/sign-in/provider there as the redirect URI
    #[arg(long, value_name = "URL", env = "GOLDLENS_OIDC_ISSUER")]
    oidc_issuer: Option<String>,
    /// The id that the provider gave this site
    #[arg(long, value_name = "ID", env = "GOLDLENS_OIDC_CLIENT_ID")]
    oidc_client_id: Option<String>,
    /// A file that holds the client secret. Or put the secret in GOLDLENS_OIDC_CLIENT_SECRET
    #[arg(long, value_name = "FILE", env = "GOLDLENS_OIDC_CLIENT_SECRET_FILE")]
    oidc_client_secret_file: Option<PathBuf>,
    /// Send the secret as client_secret_post, even if the provider offers client_secret_basic
    #[arg(long, env = "GOLDLENS_OIDC_POST_SECRET", value_parser = BoolishValueParser::new())]
    oidc_post_secret: bool,
    /// What the button calls the provider
    #[arg(long, value_name = "NAME", env = "GOLDLENS_OIDC_NAME", default_value = "single sign-on")]
    oidc_name: String,
    /// Who gets an account, with no roles, without an invitation: anyone, domain:DOMAIN or group:GROUP
    #[arg(long, value_name = "RULES", env = "GOLDLENS_OIDC_SIGN_UP", value_delimiter = ',')]
    oidc_sign_up: Vec<String>,
    /// The claim that lists a person's groups
    #[arg(long, value_name = "CLAIM", env = "GOLDLENS_OIDC_GROUPS_CLAIM", default_value = "groups")]
    oidc_groups_claim: String,
    /// The scopes to ask for, beside openid
    #[arg(long, value_name = "SCOPES", env = "GOLDLENS_OIDC_SCOPES", default_value = "profile,email")]
    oidc_scopes: String,
}

impl ProviderOptions {
    /// Makes no call. An empty variable counts as one that is not set.
    pub fn provider(&self) -> Result<Option<Arc<SignInProvider>>> {
        let (issuer, client_id) = (given(self.oidc_issuer.as_deref()), given(self.oidc_client_id.as_deref()));
        ensure!(
            issuer.is_some() == client_id.is_some(),
            "--oidc-issuer and --oidc-client-id need each other"
        );
        let Some((issuer, client_id)) = issuer.zip(client_id) else { return Ok(None) };
        let rules = self.oidc_sign_up.iter().filter(|rule| !rule.trim().is_empty());
        let settings = ProviderSettings {
            issuer,
            name: self.oidc_name.clone(),
            client_id,
            client_secret: self.secret()?,
            posts_secret: self.oidc_post_secret,
            scopes: self.oidc_scopes.split([',', ' ']).filter_map(|scope| given(Some(scope))).collect(),
            sign_up: rules.map(|rule| rule.parse()).collect::<Result<_, _>>().context("--oidc-sign-up")?,
            groups_claim: self.oidc_groups_claim.clone(),
        };
        Ok(Some(Arc::new(SignInProvider::new(settings).context("--oidc-issuer")?)))
    }

    fn secret(&self) -> Result<Option<String>> {
        let variable = given(std::env::var(SECRET_VARIABLE).ok().as_deref());
        let Some(file) = &self.oidc_client_secret_file else { return Ok(variable) };
        ensure!(variable.is_none(), "give the client secret in {SECRET_VARIABLE} or in a file, not both");
        // The name is not repeated, in case the secret itself was given for it.
        let content = std::fs::read_to_string(file).context("cannot read the --oidc-client-secret-file")?;
        let secret = given(Some(content.trim_start_matches('\u{feff}')));
        secret.context("the --oidc-client-secret-file is empty").map(Some)
    }
}

fn given(value: Option<&str>) -> Option<String> {
    value.map(str::trim).filter(|value| !value.is_empty()).map(String::from)
}
