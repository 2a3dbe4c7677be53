import type { Forge, OtherRemote, Transport } from '@citadel/forge';
import type { Secrets } from '../home/secrets';
import { leanFetch, reasonOf } from '@citadel/http';

const SILENCE_MS = 30_000;

const transport: Transport = async (url, { method, headers, body }) => {
  const request = { method, headers, body: body === undefined ? body : Buffer.from(body) };
  const answer = await leanFetch(url, request, SILENCE_MS).catch((error: unknown) => {
    throw new Error(reasonOf(error));
  });
  const fields = Object.entries(answer.headers).map(
    ([name, value]) => [name, String(value)] as const,
  );
  return { status: answer.status, headers: Object.fromEntries(fields), text: answer.text() };
};

/** Gives each project its forge. The library is loaded at the first call, so import only its types. */
export class Forges {
  readonly #known = new Map<string, Forge | OtherRemote>();
  readonly #env: NodeJS.ProcessEnv;

  /** `env` is from before Citadel's own variables were taken out. */
  constructor(
    env: NodeJS.ProcessEnv,
    private readonly secrets: Secrets,
  ) {
    // The programs that the library asks (git, ssh and gh) need none of Citadel's other tokens.
    const { CITADEL_GITEA_URL, CITADEL_GITEA_TOKEN } = env;
    const rest = { ...env };
    secrets.removeFrom(rest);
    this.#env = { ...rest, CITADEL_GITEA_URL, CITADEL_GITEA_TOKEN };
  }

  /** Follows the project's remote, or the one named, as it is now. Undefined if there is none. */
  async of({ dir }: { dir: string }, remote?: string): Promise<Forge | OtherRemote | undefined> {
    const { findForge, ForgeError } = await import('@citadel/forge');
    try {
      const onToken = (token: string) => this.secrets.add([token]);
      const found = await findForge(dir, { remote, env: this.#env, transport, onToken });
      // The one in use remembers answers and rate limits.
      const key = JSON.stringify([found.kind, found.remote, found.url]);
      if (!this.#known.has(key)) this.#known.set(key, found);
      return this.#known.get(key);
    } catch (error) {
      if (error instanceof ForgeError && error.code === 'NO_REMOTE') return undefined;
      throw error;
    }
  }
}
