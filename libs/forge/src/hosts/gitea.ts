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
import type { RawComment, RawJob, RawPull, RawReview, RawStatus } from './rest-forge';

/** In order of preference, each with the setting that allows it. */
const METHODS = {
  squash: 'allow_squash_merge',
  merge: 'allow_merge_commits',
  rebase: 'allow_rebase',
  'rebase-merge': 'allow_rebase_explicit',
  'fast-forward-only': 'allow_fast_forward_only_merge',
};
/** A draft is a pull request whose title starts like this. */
const DRAFT = /^((WIP:|\[WIP\])\s*)+/i;

const titled = (title: string, draft?: boolean) =>
  (draft ? 'WIP: ' : '') + title.replace(DRAFT, '');

/** Gitea, and Forgejo, which has the same API. */
export class Gitea extends RestForge {
  branchUrl(branch: string): string {
    return `${this.url}/src/branch/${inPath(branch)}`;
  }

  async access(): Promise<Access> {
    const { login } = await this.api.json<{ login: string }>('GET /user');
    const { default_branch: defaultBranch } = await this.writableRepository(login);
    await this.api.send(`GET ${REPO}/issues`, { limit: 1 }).catch(ignoring('NOT_FOUND'));
    // Gitea does not list a token's scopes, but checks them before it refuses a request with no content.
    await this.api.send(`POST ${REPO}/pulls`, { title: '' }).catch(ignoring('REFUSED'));
    return { login, tokenSource: this.api.site.login.source, defaultBranch, warnings: [] };
  }

  async findPullRequest(branch: string): Promise<PullRequest | undefined> {
    const isOwn = ({ head, base }: RawPull) =>
      head.label === branch && head.repo?.id === base.repo.id;
    const route = `GET ${REPO}/pulls`;
    // There is no search by branch, so of the closed ones only the latest are looked at.
    const latest = { state: 'closed', sort: 'recentupdate', limit: 50 };
    const found =
      (await this.api.list<RawPull>(route, { state: 'open' })).find(isOwn) ??
      (await this.api.json<RawPull[]>(route, latest)).find(isOwn);
    return found && this.toPullRequest(found);
  }

  protected async create({ branch, base, title, body, draft }: Proposal) {
    const fields = { head: branch, base, title: titled(title, draft), body };
    return this.toPullRequest(await this.api.json(`POST ${REPO}/pulls`, fields));
  }

  async updatePullRequest(number: number, { title, draft, body, base }: Changes) {
    const now = await this.pullRequest(number);
    const fields = { number, title: titled(title ?? now.title, draft ?? now.draft), body, base };
    return this.toPullRequest(await this.api.json(`PATCH ${PULL}`, fields));
  }

  protected toPullRequest(raw: RawPull): PullRequest {
    // `mergeable` is also false for a draft, and while Gitea is still looking.
    const conflict = raw.mergeable ? 'none' : 'possible';
    // Unlike `ref`, `label` outlasts the branch.
    return toPullRequest(raw, { title: titled(raw.title), branch: raw.head.label, conflict });
  }

  protected async tryMerge(number: number, { head, title, message }: MergeOrder) {
    const settings = await this.api.json<Record<string, unknown>>(`GET ${REPO}`);
    const [method] = Object.entries(METHODS).find(([, setting]) => settings[setting]) ?? [];
    if (!method) throw blocked(`${this.url} allows no way to merge pull request ${number}.`);
    const fields = {
      Do: method,
      head_commit_id: head,
      MergeTitleField: title,
      MergeMessageField: message,
    };
    try {
      await this.api.send(`POST ${PULL}/merge`, { number, ...fields });
      return true;
    } catch (error) {
      if (error instanceof ForgeError && /try again later/i.test(error.problem)) return false;
      throw error;
    }
  }

  protected unsettled(number: number): ForgeError {
    const problem = `Pull request ${number} has a conflict, or Gitea is still examining it.`;
    return new ForgeError('CONFLICT', problem, 'Resolve any conflict, then merge again.');
  }

  protected async checks(commit: string): Promise<Check[]> {
    const route = `GET ${REPO}/commits/{commit}/status`;
    const statuses = await this.api.list<RawStatus & { status: string }>(
      route,
      { commit },
      'statuses',
    );
    return statuses.map((status) => {
      const check = statusCheck(status, status.status);
      // Actions name a check after its event too, which differs between a pull request and its base.
      const name = check.name.replace(/ \((push|pull_request\w*)\)$/, '');
      const url = check.url && URL.parse(check.url, this.url)?.href;
      return { ...check, id: `${check.id}-${commit}`, name, url };
    });
  }

  protected async jobOf(commit: string, check: Check): Promise<RawJob | undefined> {
    const placeOf = (url?: string | null) =>
      /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(url ?? '')?.[0];
    const place = placeOf(check.url);
    return place
      ? (await this.jobsOn(commit)).find((job) => placeOf(job.html_url) === place)
      : undefined;
  }

  protected issueComments(number: number): Promise<RawComment[]> {
    // This list has no pages.
    return this.api.json(`GET ${REPO}/issues/{number}/comments`, { number });
  }

  protected async lineComments(
    number: number,
    reviews: (RawReview & { comments_count?: number })[],
  ) {
    type Raw = RawComment & { path: string; position: number; original_position: number };
    const comments: Comment[] = [];
    for (const { id } of reviews.filter((review) => review.comments_count)) {
      for (const raw of await this.api.json<Raw[]>(`GET ${PULL}/reviews/{id}/comments`, {
        number,
        id,
      })) {
        const line = raw.position || raw.original_position || undefined;
        comments.push({ ...toComment('line', raw), file: raw.path, line });
      }
    }
    return comments;
  }
}
