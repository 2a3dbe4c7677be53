import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '../scratch';
import { AS_COLLEAGUE, GIT_ENV } from './driver';

export interface Note {
  id: number;
  body: string;
  at: string;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  author: string;
  state: 'open' | 'closed';
  comments: Note[];
}

export interface Pull extends Issue {
  branch: string;
  base: string;
  draft: boolean;
  /** The branch's commit when last seen open. */
  head: string;
  mergeCommit?: string;
  reviews: (Note & { state: string })[];
  lineComments: (Note & { path: string; line: number })[];
}

/** What GitHub answers in place of a result. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;

/** What the fake GitHub knows of its one repository, and the rules by which it merges. */
export class Repository {
  readonly root = scratchDir();
  readonly dir = join(this.root, 'owner/project.git');
  readonly issues: (Issue | Pull)[] = [];
  readonly statuses = new Map<
    string,
    Map<string, { id: number; state: string; description?: string }>
  >();
  readonly jobs: { id: number; commit: string; conclusion?: string; log?: string; at?: string }[] =
    [];
  readonly #rules = new Map<string, { approvals?: number; checks?: string[] }>();
  methods = ['merge', 'squash'];
  #lastId = 1000;

  constructor(readonly hasWorkflow: boolean) {
    execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main', this.dir], {
      env: GIT_ENV,
    });
  }

  git(...args: string[]): string {
    return execFileSync('git', [...AS_COLLEAGUE, ...args], {
      cwd: this.dir,
      env: GIT_ENV,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  newId(): number {
    return ++this.#lastId;
  }

  note(body = ''): Note {
    return { id: this.newId(), body, at: new Date().toISOString() };
  }

  tip(branch: string): string {
    return this.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  }

  get pulls(): Pull[] {
    return this.issues.filter((issue) => 'branch' in issue);
  }

  issue(number: number): Issue {
    const issue = this.issues[number - 1];
    if (!issue) throw new Refused(404, 'Not Found');
    return issue;
  }

  pull(number: number): Pull {
    const pull = this.pulls.find((one) => one.number === number);
    if (!pull) throw new Refused(404, 'Not Found');
    return pull;
  }

  file<T extends Pick<Issue, 'title' | 'body' | 'author'>>(fields: T): T & Issue {
    const issue = {
      ...fields,
      number: this.issues.length + 1,
      state: 'open' as const,
      comments: [],
    };
    this.issues.push(issue);
    return issue;
  }

  open(fields: Pick<Pull, 'title' | 'body' | 'branch' | 'base' | 'draft'>): Pull {
    const { branch, base } = fields;
    const head = this.tip(branch);
    if (!head || !this.tip(base)) throw new Refused(422, 'Validation Failed');
    if (
      this.pulls.some((one) => one.state === 'open' && one.branch === branch && one.base === base)
    ) {
      throw new Refused(422, `A pull request already exists for owner:${branch}.`);
    }
    if (!this.git('rev-list', `${base}..${head}`))
      throw new Refused(422, `No commits between ${base} and ${branch}`);
    return this.file({ ...fields, head, author: 'owner', reviews: [], lineComments: [] });
  }

  afterPush(): void {
    for (const pull of this.pulls.filter(({ state }) => state === 'open')) {
      const [head, base] = [this.tip(pull.branch), this.tip(pull.base)];
      if (head && base) pull.head = head;
      else pull.state = 'closed';
    }
    if (!this.hasWorkflow) return;
    for (const commit of this.git('for-each-ref', '--format=%(objectname)', 'refs/heads').split(
      '\n',
    )) {
      if (!this.jobs.some((job) => job.commit === commit))
        this.jobs.push({ id: this.newId(), commit });
    }
  }

  protect(branch: string, rules: { approvals?: number; checks?: string[] }): void {
    this.#rules.set(branch, rules);
    const refs = [...this.#rules.keys()].map((name) => `refs/heads/${name}`).join('|');
    const hook = `#!/bin/sh\ncase "$1" in ${refs}) echo "error: GH006: Protected branch update failed for $1."; exit 1;; esac\n`;
    writeFileSync(join(this.dir, 'hooks/update'), hook, { mode: 0o755 });
  }

  /** The merged tree, or undefined on a conflict. */
  #mergedTree({ base, head }: Pull): string | undefined {
    try {
      return this.git('merge-tree', '--write-tree', base, head);
    } catch {
      return undefined;
    }
  }

  mergeState(pull: Pull): string {
    if (pull.state !== 'open') return 'unknown';
    if (!this.#mergedTree(pull)) return 'dirty';
    const { approvals = 0, checks = [] } = this.#rules.get(pull.base) ?? {};
    const isApproved = pull.reviews.filter(({ state }) => state === 'APPROVED').length >= approvals;
    const isGreen = checks.every(
      (name) => this.statuses.get(pull.head)?.get(name)?.state === 'success',
    );
    return isApproved && isGreen ? 'clean' : 'blocked';
  }

  /** As for an administrator, the branch's rules do not stop this. */
  merge(pull: Pull, method: string, message = `${pull.title} (#${pull.number})`): string {
    const tree = pull.state === 'open' && !pull.draft && this.#mergedTree(pull);
    if (!tree) throw new Refused(405, 'Pull Request is not mergeable');
    if (!this.methods.includes(method))
      throw new Refused(405, `${method} merges are not allowed on this repository.`);
    const parents = ['-p', this.tip(pull.base), ...(method === 'merge' ? ['-p', pull.head] : [])];
    pull.mergeCommit = this.git('commit-tree', tree, ...parents, '-m', message);
    pull.state = 'closed';
    this.git('update-ref', `refs/heads/${pull.base}`, pull.mergeCommit);
    for (const [, number] of pull.base === 'main'
      ? `${pull.body}\n${message}`.matchAll(CLOSING)
      : []) {
      const issue = this.issues[Number(number) - 1];
      if (issue) issue.state = 'closed';
    }
    this.afterPush();
    return pull.mergeCommit;
  }
}
