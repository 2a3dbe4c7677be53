import { sections } from '@citadel/plain-text';
import { REPO } from '../api/api';
import type { Access, Changes, Check, Comment, MergeOrder, Proposal, PullRequest } from '../forge';
import { ForgeError, ignoring } from '../forge-error';
import {
  blocked,
  inPath,
  PULL,
  RestForge,
  statusCheck,
  toComment,
  toPullRequest,
} from './rest-forge';
import type { RawComment, RawJob, RawPull, RawStatus } from './rest-forge';

type CheckRun = RawJob & { output?: Record<'title' | 'summary' | 'text', string | null> };
type Pull = RawPull & { node_id: string; mergeable_state: string };

/** In order of preference, each with the setting that allows it. */
const METHODS = {
  squash: 'allow_squash_merge',
  merge: 'allow_merge_commit',
  rebase: 'allow_rebase_merge',
};
/** An administrator's token could merge in these states, so they are refused here. */
const PROTECTED: Record<string, string> = {
  blocked: 'lacks a review or a check that its base requires',
  behind: 'must be brought up to date with its base',
};

export class GitHub extends RestForge {
  branchUrl(branch: string): string {
    return `${this.url}/tree/${inPath(branch)}`;
  }

  async access(): Promise<Access> {
    const { source, mend } = this.api.site.login;
    // An app's token, as in Actions, has no user.
    const user = await this.api.send('GET /user').catch(ignoring('FORBIDDEN'));
    const login = user ? (this.api.parse(user) as { login: string }).login : 'an app';
    const repository = await this.writableRepository(login);
    const warnings: string[] = [];
    // Only a classic token lists its scopes. A fine-grained one shows its limits when it is used.
    const scopes = user?.headers['x-oauth-scopes']?.match(/[\w:]+/g);
    if (
      scopes &&
      !scopes.includes('repo') &&
      (repository.private || !scopes.includes('public_repo'))
    ) {
      throw new ForgeError('FORBIDDEN', `The scope "repo" is missing from ${source}.`, mend);
    }
    if (scopes && !scopes.includes('workflow')) {
      warnings.push(
        `If git pushes with ${source}, changes to .github/workflows are refused. Add the scope "workflow".`,
      );
    }
    for (const list of ['pulls', 'issues', 'actions/runs']) {
      await this.api.send(`GET ${REPO}/${list}`, { per_page: 1 }).catch(ignoring('NOT_FOUND'));
    }
    await this.#statuses(repository.default_branch).catch(ignoring('NOT_FOUND', 'REFUSED'));
    return { login, tokenSource: source, defaultBranch: repository.default_branch, warnings };
  }

  async findPullRequest(branch: string): Promise<PullRequest | undefined> {
    // The remote may still have the name from before the repository moved.
    const { owner } = await this.api.json<{ owner: { login: string } }>(`GET ${REPO}`);
    const query = { head: `${owner.login}:${branch}`, state: 'all' };
    const listed = await this.api.list<RawPull>(`GET ${REPO}/pulls`, query);
    const own = listed.filter(
      ({ head, base }) => head.ref === branch && head.repo?.id === base.repo.id,
    );
    const found = own.find(({ state }) => state === 'open') ?? own[0];
    return found && this.pullRequest(found.number);
  }

  protected async create({ branch, base, title, body, draft = false }: Proposal) {
    const fields = { head: branch, base, title, body, draft };
    return this.toPullRequest(await this.api.json(`POST ${REPO}/pulls`, fields));
  }

  async updatePullRequest(number: number, { draft, title, body, base }: Changes) {
    const method = (title ?? body ?? base) === undefined ? 'GET' : 'PATCH';
    const raw = await this.api.json<Pull>(`${method} ${PULL}`, { number, title, body, base });
    if (draft === undefined || draft === raw.draft) return this.toPullRequest(raw);
    // Only GraphQL can change this. Enterprise has it at /api/graphql, beside /api/v3.
    const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    const { errors } = await this.api.json<{ errors?: { message: string }[] }>('POST /graphql', {
      baseUrl: this.api.site.apiUrl.replace(/\/v3$/, ''),
      query: `mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`,
      variables: { id: raw.node_id },
    });
    if (errors?.[0])
      throw new ForgeError(
        'REFUSED',
        `GitHub refused: ${errors[0].message}.`,
        `Change it at ${raw.html_url}`,
      );
    return this.toPullRequest({ ...raw, draft });
  }

  protected toPullRequest(raw: RawPull): PullRequest {
    const conflict = raw.mergeable ? 'none' : raw.mergeable === false ? 'certain' : 'possible';
    return toPullRequest(raw, { title: raw.title, branch: raw.head.ref, conflict });
  }

  protected async tryMerge(number: number, { head, title, message }: MergeOrder) {
    const { mergeable_state: state } = await this.api.json<Pull>(`GET ${PULL}`, { number });
    if (PROTECTED[state]) throw blocked(`Pull request ${number} ${PROTECTED[state]}.`);
    if (state === 'unknown') return false;
    const settings = await this.api.json<Record<string, unknown>>(`GET ${REPO}`);
    for (const [merge_method, setting] of Object.entries(METHODS)) {
      if (settings[setting] === false) continue;
      try {
        await this.api.send(`PUT ${PULL}/merge`, {
          number,
          merge_method,
          sha: head,
          commit_title: title,
          commit_message: message,
        });
        return true;
      } catch (error) {
        // A ruleset can forbid a method that the repository allows.
        if (!/(merges|commits) are not allowed/i.test((error as Error).message)) throw error;
      }
    }
    throw blocked(`${this.url} allows no way to merge pull request ${number}.`);
  }

  protected unsettled(number: number): ForgeError {
    return new ForgeError(
      'UNAVAILABLE',
      `GitHub is still examining pull request ${number}.`,
      'Try again in a moment.',
    );
  }

  protected async checks(commit: string): Promise<Check[]> {
    const route = `GET ${REPO}/commits/{commit}/check-runs`;
    // A fine-grained token may be refused a private repository's check runs, yet see its Actions.
    const runs = await this.api
      .list<CheckRun>(route, { commit }, 'check_runs')
      .catch(ignoring('FORBIDDEN'));
    const all: CheckRun[] = runs ?? (await this.jobsOn(commit));
    // A run that was cancelled for a newer one stays in the list.
    const current = all.filter(
      (run) =>
        run.conclusion !== 'cancelled' ||
        !all.some(({ name, id }) => name === run.name && id > run.id),
    );
    return [...(await this.#statuses(commit)), ...current.map(runCheck)];
  }

  async #statuses(commit: string): Promise<Check[]> {
    const route = `GET ${REPO}/commits/{commit}/status`;
    const statuses = await this.api.list<RawStatus & { state: string }>(
      route,
      { commit },
      'statuses',
    );
    return statuses.map((status) => statusCheck(status, status.state));
  }

  protected async jobOf(_commit: string, check: Check): Promise<RawJob | undefined> {
    const id = /\/actions\/runs\/\d+\/job\/(\d+)/.exec(check.url ?? '')?.[1];
    return id ? this.api.json(`GET ${REPO}/actions/jobs/{id}`, { id }) : undefined;
  }

  protected issueComments(number: number): Promise<RawComment[]> {
    return this.api.list(`GET ${REPO}/issues/{number}/comments`, { number });
  }

  protected async lineComments(number: number): Promise<Comment[]> {
    type Raw = RawComment & { path: string; line?: number | null; original_line?: number | null };
    const comments = await this.api.list<Raw>(`GET ${PULL}/comments`, { number });
    return comments.map((raw) => ({
      ...toComment('line', raw),
      file: raw.path,
      line: raw.line ?? raw.original_line ?? undefined,
    }));
  }
}

function runCheck({ id, name, status, conclusion, output, html_url }: CheckRun): Check {
  const passed = ['success', 'neutral', 'skipped'].includes(conclusion ?? '');
  const waits = status !== 'completed' || conclusion === 'action_required';
  return {
    id: `run-${id}`,
    name,
    state: waits ? 'pending' : passed ? 'passed' : 'failed',
    summary:
      sections(output?.title ?? '', output?.summary ?? '', output?.text ?? '') ||
      (conclusion ?? status),
    url: html_url ?? undefined,
  };
}
