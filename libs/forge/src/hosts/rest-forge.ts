import { setTimeout as sleep } from 'node:timers/promises';
import { type Api, REPO } from '../api/api';
import type {
  Access,
  Changes,
  Check,
  Ci,
  Comment,
  FailureLog,
  Forge,
  Issue,
  MergeOrder,
  Proposal,
  PullRequest,
} from '../forge';
import { ForgeError, ignoring } from '../forge-error';
import { failingStep, type Step } from './step-log';

type User = { login: string } | null;

export interface RawPull {
  number: number;
  html_url: string;
  title: string;
  body: string | null;
  state: 'open' | 'closed';
  draft?: boolean;
  merged_at: string | null;
  merge_commit_sha: string | null;
  mergeable?: boolean | null;
  head: { ref: string; label: string; sha: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
}

export interface RawComment {
  id: number;
  user: User;
  body: string | null;
  html_url: string;
  created_at?: string;
  submitted_at?: string;
}

export interface RawReview extends RawComment {
  state: string;
}

export interface RawStatus {
  id: number;
  context: string;
  description: string | null;
  target_url: string | null;
}

export interface RawJob {
  id: number;
  name: string;
  html_url: string | null;
  status: string;
  conclusion: string | null;
  steps?: Step[] | null;
}

export const PULL = `${REPO}/pulls/{number}`;
const VERDICTS: Record<string, Comment['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  REQUEST_CHANGES: 'changes-requested',
};
/** After a push, a forge needs a moment to work out whether a pull request can be merged. */
const SETTLING_MS = [0, 100, 300, 600, 1000, 2000];

/** What GitHub and Gitea do alike. */
export abstract class RestForge implements Forge {
  readonly kind: Forge['kind'];
  readonly url: string;

  constructor(
    protected readonly api: Api,
    readonly remote: string,
  ) {
    const { kind, webUrl, owner, repo } = api.site;
    this.kind = kind;
    this.url = `${webUrl}/${owner}/${repo}`;
  }

  abstract branchUrl(branch: string): string;
  abstract access(): Promise<Access>;
  abstract findPullRequest(branch: string): Promise<PullRequest | undefined>;
  abstract updatePullRequest(number: number, changes: Changes): Promise<PullRequest>;
  protected abstract create(proposal: Proposal): Promise<PullRequest>;
  protected abstract toPullRequest(raw: RawPull): PullRequest;
  /** False while the forge has not found that it merges cleanly. */
  protected abstract tryMerge(number: number, order: MergeOrder): Promise<boolean>;
  /** The error for when that lasts. */
  protected abstract unsettled(number: number): ForgeError;
  protected abstract checks(commit: string): Promise<Check[]>;
  /** The Actions job behind a check, if there is one. */
  protected abstract jobOf(commit: string, check: Check): Promise<RawJob | undefined>;
  protected abstract issueComments(number: number): Promise<RawComment[]>;
  protected abstract lineComments(number: number, reviews: RawReview[]): Promise<Comment[]>;

  async hasToken(): Promise<boolean> {
    return Boolean(await this.api.site.login.read());
  }

  async openPullRequest(proposal: Proposal): Promise<PullRequest> {
    const before = await this.findPullRequest(proposal.branch);
    if (before?.state === 'open') return before;
    try {
      return await this.create(proposal);
    } catch (error) {
      // Somebody was faster, or only the answer was lost.
      const after = await this.findPullRequest(proposal.branch);
      if (after?.state === 'open') return after;
      throw error;
    }
  }

  async pullRequest(number: number): Promise<PullRequest> {
    return this.toPullRequest(await this.api.json(`GET ${PULL}`, { number }));
  }

  async closePullRequest(number: number): Promise<void> {
    await this.api.send(`PATCH ${PULL}`, { number, state: 'closed' });
  }

  async closeIssue(number: number): Promise<void> {
    await this.api.send(`PATCH ${REPO}/issues/{number}`, { number, state: 'closed' });
  }

  async merge(number: number, order: MergeOrder): Promise<PullRequest> {
    for (const pause of SETTLING_MS) {
      await sleep(pause);
      const pull = await this.pullRequest(number);
      if (pull.state === 'merged') return pull;
      const refusal = refusalToMerge(pull, order.head);
      if (refusal) throw refusal;
      try {
        if (await this.tryMerge(number, order)) return await this.pullRequest(number);
      } catch (error) {
        if (!(error instanceof ForgeError) || error.code !== 'REFUSED') throw error;
        const now = await this.pullRequest(number);
        if (now.state === 'merged') return now;
        throw refusalToMerge(now, order.head) ?? blocked(error.problem);
      }
    }
    throw this.unsettled(number);
  }

  async ci(commit: string): Promise<Ci> {
    const checks = await this.checks(commit);
    const worst = (['failed', 'pending', 'passed'] as const).find((state) =>
      checks.some((check) => check.state === state),
    );
    return { state: worst ?? 'none', checks };
  }

  async failureLog(commit: string, check: Check): Promise<FailureLog> {
    // Logs expire, and older servers have no API for them.
    const job = await this.jobOf(commit, check).catch(ignoring('NOT_FOUND'));
    const route = `GET ${REPO}/actions/jobs/{id}/logs`;
    const log = job && (await this.api.send(route, { id: job.id }).catch(ignoring('NOT_FOUND')));
    return log ? failingStep(log.text, job.steps ?? []) : { text: check.summary };
  }

  protected async jobsOn(commit: string): Promise<RawJob[]> {
    const route = `GET ${REPO}/actions/runs`;
    const runs = await this.api.list<{ id: number }>(route, { head_sha: commit }, 'workflow_runs');
    const jobs: RawJob[] = [];
    for (const { id } of runs)
      jobs.push(...(await this.api.list<RawJob>(`${route}/{id}/jobs`, { id }, 'jobs')));
    return jobs;
  }

  async comments(number: number): Promise<Comment[]> {
    const all = await this.api.list<RawReview>(`GET ${PULL}/reviews`, { number });
    const reviews = all.filter(({ state }) => state !== 'PENDING');
    return [
      ...(await this.#conversation(number)),
      ...reviews
        .map((review) => ({ ...toComment('review', review), verdict: VERDICTS[review.state] }))
        .filter(({ body, verdict }) => verdict ?? body),
      ...(await this.lineComments(number, reviews)),
    ].sort((a, b) => a.at.localeCompare(b.at));
  }

  async #conversation(number: number): Promise<Comment[]> {
    return (await this.issueComments(number)).map((raw) => toComment('comment', raw));
  }

  linkedIn(text: string): number[] {
    const place = this.url
      .replace(/^https?:\/\//, '')
      .replace(/[^\w/]/g, (one) => `[${one === ']' ? '\\]' : one}]`);
    const link = new RegExp(
      `(?<![\\w./@-])(?:https?://)?(?:www\\.)?${place}/(?:issues|pulls?)/(\\d{1,9})\\b`,
      'gi',
    );
    return [...new Set([...text.matchAll(link)].map(([, number]) => Number(number)))];
  }

  async issue(number: number): Promise<Issue> {
    type Raw = RawComment & Pick<Issue, 'title' | 'state'> & { pull_request?: object | null };
    const raw = await this.api.json<Raw>(`GET ${REPO}/issues/{number}`, { number });
    const { author, body, url } = toComment('issue', raw);
    const kind = raw.pull_request ? 'pull-request' : 'issue';
    const comments = await (kind === 'issue' ? this.#conversation(number) : this.comments(number));
    return { kind, number, url, title: raw.title, body, author, state: raw.state, comments };
  }

  /** The repository, once it is known to take this login's work. */
  protected async writableRepository(login: string) {
    const repository = await this.api.json<{
      default_branch: string;
      private: boolean;
      archived: boolean;
      permissions?: { push: boolean };
    }>(`GET ${REPO}`);
    if (repository.archived)
      throw new ForgeError('FORBIDDEN', `${this.url} is archived.`, 'Unarchive it.');
    if (repository.permissions?.push === false) {
      throw new ForgeError(
        'FORBIDDEN',
        `${login} may not write to ${this.url}.`,
        'Ask for write access.',
      );
    }
    return repository;
  }
}

function refusalToMerge(pull: PullRequest, head: string): ForgeError | undefined {
  const name = `Pull request ${pull.number}`;
  if (pull.state !== 'open') return new ForgeError('BLOCKED', `${name} is closed.`, 'Reopen it.');
  if (pull.head !== head) {
    const problem = `${name} is now at ${pull.head.slice(0, 7)}, not ${head.slice(0, 7)}.`;
    return new ForgeError('HEAD_MOVED', problem, 'Look at what changed, then merge again.');
  }
  if (pull.draft)
    return new ForgeError('BLOCKED', `${name} is a draft.`, 'Mark it as ready first.');
  if (pull.conflict !== 'certain') return undefined;
  return new ForgeError(
    'CONFLICT',
    `${name} conflicts with ${pull.base}.`,
    'Resolve that, then merge again.',
  );
}

export const blocked = (problem: string): ForgeError =>
  new ForgeError(
    'BLOCKED',
    problem,
    "Meet the branch's rules, such as its reviews and checks, then merge again.",
  );

/** `known` has what each forge tells in its own way. */
export function toPullRequest(
  raw: RawPull,
  {
    conflict,
    ...known
  }: Pick<PullRequest, 'title' | 'branch'> & { conflict: 'none' | 'possible' | 'certain' },
): PullRequest {
  const pull = {
    number: raw.number,
    url: raw.html_url,
    body: raw.body ?? '',
    base: raw.base.ref,
    head: raw.head.sha,
    draft: raw.draft ?? false,
    ...known,
  };
  if (raw.merged_at)
    return { ...pull, state: 'merged', mergeCommit: raw.merge_commit_sha ?? pull.head };
  return raw.state === 'open' ? { ...pull, state: 'open', conflict } : { ...pull, state: 'closed' };
}

export const toComment = (kind: string, raw: RawComment): Comment => ({
  id: `${kind}-${raw.id}`,
  author: raw.user?.login ?? 'ghost',
  body: raw.body ?? '',
  url: raw.html_url,
  at: new Date(raw.submitted_at ?? raw.created_at ?? 0).toISOString(),
});

export const statusCheck = (raw: RawStatus, state: string): Check => ({
  id: `status-${raw.id}`,
  name: raw.context,
  state: state === 'pending' ? state : ['success', 'skipped'].includes(state) ? 'passed' : 'failed',
  summary: raw.description ?? '',
  ...(raw.target_url && { url: raw.target_url }),
});

export const inPath = (branch: string): string =>
  branch.split('/').map(encodeURIComponent).join('/');
