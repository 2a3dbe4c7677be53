interface Remote {
  /** Its name in git, such as `origin`. */
  readonly remote: string;
  /** Where people find the repository. It holds no login. */
  readonly url: string;
  /** A branch's page, or the nearest link that is known. */
  branchUrl(branch: string): string;
}

/** A remote with no known API. */
export interface OtherRemote extends Remote {
  readonly kind: 'other';
}

/** One repository on GitHub, Gitea or Forgejo. Keep it: it remembers answers and rate limits. */
export interface Forge extends Remote {
  readonly kind: 'github' | 'gitea';
  /** Whether there is a token to try. It uses no network. */
  hasToken(): Promise<boolean>;
  /** Who the token is, and whether it can do all of the following. Throws what stands in the way. */
  access(): Promise<Access>;
  /** The branch's open pull request, or else its latest one. */
  findPullRequest(branch: string): Promise<PullRequest | undefined>;
  /** Opens one for a pushed branch. If the branch has an open one, gives that, unchanged. */
  openPullRequest(proposal: Proposal): Promise<PullRequest>;
  pullRequest(number: number): Promise<PullRequest>;
  updatePullRequest(number: number, changes: Changes): Promise<PullRequest>;
  /** Closes it unmerged, and leaves its branch. */
  closePullRequest(number: number): Promise<void>;
  /** Merges exactly `head`, and bypasses no protection. Repeating it does no harm. */
  merge(number: number, order: MergeOrder): Promise<PullRequest>;
  ci(commit: string): Promise<Ci>;
  /** The end of the failing step's log, or the check's summary where the forge has no log. */
  failureLog(commit: string, check: Check): Promise<FailureLog>;
  /** Comments, reviews and comments on lines, oldest first. */
  comments(number: number): Promise<Comment[]>;
  /** The numbers of this repository's issues and pull requests that `text` links to. */
  linkedIn(text: string): number[];
  /** An issue's or a pull request's text, with its comments. */
  issue(number: number): Promise<Issue>;
  /** Takes the right to write issues, which nothing else here needs. */
  closeIssue(number: number): Promise<void>;
}

export interface Access {
  login: string;
  /** Such as `GH_TOKEN` or `the login of gh`. */
  tokenSource: string;
  defaultBranch: string;
  /** What will not work, each with its mend. */
  warnings: string[];
}

/** Texts are sent as given. Pass what a model wrote through `harmless` first. */
export interface Proposal {
  branch: string;
  base: string;
  title: string;
  body: string;
  draft?: boolean;
}

export type Changes = Partial<Omit<Proposal, 'branch'>>;

export interface MergeOrder {
  /** The commit that was approved. */
  head: string;
  title: string;
  message: string;
}

export type PullRequest = {
  number: number;
  url: string;
  title: string;
  body: string;
  branch: string;
  base: string;
  /** The branch's commit. */
  head: string;
  draft: boolean;
} & (
  | {
      state: 'open';
      /** `possible` where the forge has not worked it out, or does not say. Git can tell. */
      conflict: 'none' | 'possible' | 'certain';
    }
  | { state: 'closed' }
  | { state: 'merged'; mergeCommit: string }
);

export interface Ci {
  /** `failed` as soon as one check has failed, and `none` while no check has reported. */
  state: 'none' | 'pending' | 'passed' | 'failed';
  checks: Check[];
}

export interface Check {
  /** New for each attempt. */
  id: string;
  /** The same on every commit. */
  name: string;
  state: 'pending' | 'passed' | 'failed';
  summary: string;
  url?: string;
}

export interface FailureLog {
  step?: string;
  text: string;
}

export interface Comment {
  /** Unique within the repository, and unchanged by an edit. */
  id: string;
  author: string;
  body: string;
  url: string;
  /** In ISO 8601. */
  at: string;
  /** Of a review that takes a side. */
  verdict?: 'approved' | 'changes-requested';
  file?: string;
  line?: number;
}

export interface Issue {
  kind: 'issue' | 'pull-request';
  number: number;
  url: string;
  title: string;
  body: string;
  author: string;
  state: 'open' | 'closed';
  comments: Comment[];
}
