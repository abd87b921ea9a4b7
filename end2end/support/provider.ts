import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const CLIENT = { id: "goldlens", secret: "secret-for-tests" };

const encoded = (value: unknown) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** An OpenID Connect provider on loopback, at which anyone is whoever they say. */
export class Provider {
  url = "";
  private readonly keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  /** By code: who signed in, and what the client had asked. */
  private readonly grants = new Map<string, { person: string; asked: URLSearchParams }>();
  private readonly server = createServer((request, response) => void this.answer(request, response));

  /** Under another host name than the site's, so that a browser takes it for another site. */
  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://localhost:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<ServerResponse> {
    const { pathname, searchParams: asked } = new URL(request.url ?? "", this.url);
    const sent = new URLSearchParams(await text(request));
    const json = (body: unknown, status = 200) => response.writeHead(status).end(JSON.stringify(body));
    switch (`${request.method} ${pathname}`) {
      case "GET /.well-known/openid-configuration":
        return json({ issuer: this.url, authorization_endpoint: `${this.url}/authorize`, token_endpoint: `${this.url}/token`, jwks_uri: `${this.url}/keys` });
      case "GET /keys":
        return json({ keys: [{ ...this.keys.publicKey.export({ format: "jwk" }), kid: "first" }] });
      case "GET /authorize":
        return response.writeHead(200, { "content-type": "text/html" }).end(`<form method="post"><label>Who <input name="person"></label></form>`);
      case "POST /authorize": {
        const code = randomUUID();
        this.grants.set(code, { person: sent.get("person") ?? "", asked });
        return response.writeHead(303, { location: `${asked.get("redirect_uri")}?code=${code}&state=${asked.get("state")}` }).end();
      }
      case "POST /token": {
        const token = request.headers.authorization === `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}` && this.idToken(sent);
        return token ? json({ id_token: token }) : json({ error: "invalid_grant" }, 400);
      }
      default:
        return json({}, 404);
    }
  }

  private idToken(sent: URLSearchParams): string | undefined {
    const grant = this.grants.get(sent.get("code") ?? "");
    const proof = createHash("sha256").update(sent.get("code_verifier") ?? "").digest("base64url");
    if (grant?.asked.get("code_challenge") !== proof) return undefined;
    const { person, asked } = grant;
    const exp = Math.round(Date.now() / 1000) + 300;
    const claims = { iss: this.url, aud: CLIENT.id, sub: `id-of-${person}`, preferred_username: person, nonce: asked.get("nonce"), exp };
    const message = `${encoded({ alg: "RS256", kid: "first" })}.${encoded(claims)}`;
    return `${message}.${sign("sha256", Buffer.from(message), this.keys.privateKey).toString("base64url")}`;
  }
}
