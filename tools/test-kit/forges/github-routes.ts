import { type Issue, type Note, type Pull, Refused, type Repository } from './github-repository';

export interface Call {
  /** The part of the path after the repository's name that varies. */
  id: string;
  query: URLSearchParams;
  body: Partial<
    Record<
      | 'title'
      | 'body'
      | 'head'
      | 'base'
      | 'sha'
      | 'merge_method'
      | 'commit_title'
      | 'commit_message',
      string
    >
  > & { draft?: boolean };
  /** Cuts a list down to the page that was asked for. */
  page: <T>(items: T[]) => T[];
}

export const REPO = '/repos/{owner}/{repo}';

/** The fake GitHub's answers, by the routes' names in GitHub's description. Only what matters is filled in. */
export function routesOf(
  repository: Repository,
  url: string,
): Record<string, (call: Call) => unknown> {
  const repo = { id: 1, name: 'project', owner: { login: 'owner' } };
  const note = ({ id, body }: Note) => ({
    id,
    body,
    user: { login: 'colleague' },
    html_url: `${url}#note-${id}`,
  });
  const issue = ({ number, title, body, state, author }: Issue) => ({
    number,
    title,
    body,
    state,
    user: { login: author },
  });
  const listedPull = (pull: Pull) => ({
    ...issue(pull),
    html_url: `${url}/pull/${pull.number}`,
    node_id: `PR_${pull.number}`,
    draft: pull.draft,
    head: { ref: pull.branch, label: `owner:${pull.branch}`, sha: pull.head, repo },
    base: { ref: pull.base, repo },
    merged_at: pull.mergeCommit ? '2025-01-01T00:00:00Z' : null,
    merge_commit_sha: pull.mergeCommit ?? null,
  });
  const wholePull = (pull: Pull) => {
    const state = repository.mergeState(pull);
    return {
      ...listedPull(pull),
      mergeable_state: state,
      mergeable: state === 'unknown' ? null : state !== 'dirty',
    };
  };
  const run = ({ id, conclusion }: Repository['jobs'][number]) => ({
    id,
    name: 'test',
    status: conclusion ? 'completed' : 'queued',
    conclusion,
    html_url: `${url}/actions/runs/${id}/job/${id}`,
  });
  const job = (id: string) => {
    const found = repository.jobs.find((one) => one.id === Number(id));
    if (!found) throw new Refused(404, 'Not Found');
    const step = { status: 'completed', started_at: found.at, completed_at: found.at };
    const steps = [
      { ...step, name: 'Install', conclusion: 'success' },
      { ...step, name: 'Test', conclusion: found.conclusion },
    ];
    return { ...run(found), steps };
  };
  const jobsOn = (commit: string | null) => repository.jobs.filter((one) => one.commit === commit);
  const pullAt = (id: string) => repository.pull(Number(id));

  return {
    'GET /user': () => ({ login: 'owner' }),
    [`GET ${REPO}`]: () => ({
      ...repo,
      private: true,
      default_branch: 'main',
      permissions: { admin: true, push: true, pull: true },
      allow_squash_merge: repository.methods.includes('squash'),
      allow_merge_commit: repository.methods.includes('merge'),
      allow_rebase_merge: false,
    }),
    [`GET ${REPO}/pulls`]: ({ query, page }) => {
      const [state, head] = [query.get('state') ?? 'open', query.get('head')];
      const matches = (pull: Pull) =>
        ['all', pull.state].includes(state) && [null, `owner:${pull.branch}`].includes(head);
      return page(repository.pulls.filter(matches).reverse()).map(listedPull);
    },
    [`POST ${REPO}/pulls`]: ({
      body: { title = '', body = '', head = '', base = '', draft = false },
    }) => wholePull(repository.open({ title, body, branch: head, base, draft })),
    [`GET ${REPO}/pulls/{pull_number}`]: ({ id }) => wholePull(pullAt(id)),
    [`PATCH ${REPO}/pulls/{pull_number}`]: ({ id, body }) => {
      if (body.base && !repository.tip(body.base)) throw new Refused(422, 'Validation Failed');
      return wholePull(Object.assign(pullAt(id), body));
    },
    [`PUT ${REPO}/pulls/{pull_number}/merge`]: ({ id, body }) => {
      if (body.sha && body.sha !== pullAt(id).head)
        throw new Refused(409, 'Head branch was modified.');
      const message = `${body.commit_title}\n\n${body.commit_message}`;
      return {
        merged: true,
        sha: repository.merge(pullAt(id), body.merge_method ?? 'merge', message),
      };
    },
    [`GET ${REPO}/pulls/{pull_number}/reviews`]: ({ id, page }) =>
      page(pullAt(id).reviews).map((one) => ({
        ...note(one),
        state: one.state,
        submitted_at: one.at,
      })),
    [`GET ${REPO}/pulls/{pull_number}/comments`]: ({ id, page }) =>
      page(pullAt(id).lineComments).map((one) => ({
        ...note(one),
        path: one.path,
        line: one.line,
        created_at: one.at,
      })),
    [`GET ${REPO}/issues`]: ({ page }) => page(repository.issues).map(issue),
    [`GET ${REPO}/issues/{issue_number}`]: ({ id }) => {
      const found = repository.issue(Number(id));
      const isPull = 'branch' in found;
      return {
        ...issue(found),
        html_url: `${url}/${isPull ? 'pull' : 'issues'}/${id}`,
        created_at: '2025-01-01T00:00:00Z',
        pull_request: isPull ? {} : undefined,
      };
    },
    [`PATCH ${REPO}/issues/{issue_number}`]: ({ id, body }) => ({
      ...issue(Object.assign(repository.issue(Number(id)), body)),
      created_at: '2025-01-01T00:00:00Z',
    }),
    [`GET ${REPO}/issues/{issue_number}/comments`]: ({ id, page }) =>
      page(repository.issue(Number(id)).comments).map((one) => ({
        ...note(one),
        created_at: one.at,
      })),
    [`GET ${REPO}/commits/{ref}/status`]: ({ id, page }) => ({
      statuses: page([...(repository.statuses.get(id) ?? [])]).map(([context, status]) => ({
        context,
        ...status,
      })),
    }),
    [`GET ${REPO}/commits/{ref}/check-runs`]: ({ id, page }) => ({
      check_runs: page(jobsOn(id)).map(run),
    }),
    [`GET ${REPO}/actions/runs`]: ({ query, page }) => ({
      workflow_runs: page(jobsOn(query.get('head_sha'))).map(({ id }) => ({ id })),
    }),
    [`GET ${REPO}/actions/runs/{run_id}/jobs`]: ({ id }) => ({ jobs: [job(id)] }),
    [`GET ${REPO}/actions/jobs/{job_id}`]: ({ id }) => job(id),
  };
}
