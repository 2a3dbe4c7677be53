import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../scratch';
import { type ForgeOptions, gitDriver, gitIn, PASSWORD, type TestForge } from './driver';
import { giteaRunner, WORKFLOW } from './gitea-runner';
import { startGiteaServer } from './gitea-server';

const REPO = '/repos/owner/project';
const EVENTS = { approved: 'APPROVED', 'changes-requested': 'REQUEST_CHANGES' };

/** Each hook starts Gitea's large program. These would only find that they have nothing to do. */
function skipIdleHooks(bare: string): void {
  rmSync(join(bare, 'hooks/update'));
  for (const name of ['pre-receive', 'post-receive']) {
    const hook = join(bare, 'hooks', name);
    const skip = '\n[ "$GITEA_INTERNAL_PUSH" = true ] && cat > /dev/null && exit 0\n';
    writeFileSync(
      hook,
      readFileSync(hook, 'utf8').replace('\n', () => skip),
    );
  }
}

/** A real Gitea. Its `api` calls any route, by default as the colleague. */
export async function startGitea({ files, workflow }: ForgeOptions = {}) {
  const { origin, dir } = await startGiteaServer();
  async function api<T = void>(route: string, body?: object, user = 'colleague'): Promise<T> {
    const [method, path = ''] = route.split(' ');
    const headers = {
      authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`,
      'content-type': 'application/json',
    };
    const response = await fetch(`${origin}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route}: ${response.status} ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }
  const newToken = async (name: string, scopes: string[]) =>
    (await api<{ sha1: string }>('POST /users/owner/tokens', { name, scopes }, 'owner')).sha1;

  await api('POST /admin/users', {
    username: 'owner',
    email: 'owner@example.com',
    password: PASSWORD,
    must_change_password: false,
  });
  await api(
    'POST /user/repos',
    { name: 'project', private: true, default_branch: 'main' },
    'owner',
  );
  await api(`PUT ${REPO}/collaborators/colleague`, { permission: 'write' });
  const token = await newToken('citadel', ['write:repository', 'read:issue', 'read:user']);
  const url = `${origin}/owner/project`;
  const bare = join(dir, 'repositories/owner/project.git');
  skipIdleHooks(bare);
  const git = await gitDriver(url, workflow ? { ...files, ...WORKFLOW } : files);
  // Gitea takes in a push after it has answered.
  await until(async () => !(await api<{ empty: boolean }>(`GET ${REPO}`)).empty);
  const runnerToken = await api<{ token: string }>(
    'POST /admin/actions/runners/registration-token',
  );

  const forge: TestForge = {
    kind: 'gitea',
    url,
    token,
    env: { CITADEL_GITEA_URL: origin, CITADEL_GITEA_TOKEN: token },
    ...git,
    serverGit: (...args) => gitIn(dir, `--git-dir=${bare}`, ...args),
    comment: (number, body) => api(`POST ${REPO}/issues/${number}/comments`, { body }),
    review: (number, { verdict, body, comments = [] }) =>
      api(`POST ${REPO}/pulls/${number}/reviews`, {
        event: verdict ? EVENTS[verdict] : 'COMMENT',
        body,
        comments: comments.map(({ file, line, body }) => ({
          path: file,
          new_position: line,
          body,
        })),
      }),
    reportStatus: (commit, { name, ...status }) =>
      api(`POST ${REPO}/statuses/${commit}`, { context: name, ...status }),
    finishWorkflow: await giteaRunner(origin, runnerToken.token),
    protect: (branch, { approvals = 0, checks = [] } = {}) =>
      api(`POST ${REPO}/branch_protections`, {
        rule_name: branch,
        required_approvals: approvals,
        enable_status_check: checks.length > 0,
        status_check_contexts: checks,
      }),
    allowOnly: (method) =>
      api(`PATCH ${REPO}`, {
        has_pull_requests: true,
        allow_squash_merge: method === 'squash',
        allow_merge_commits: method === 'merge',
        allow_rebase: false,
        allow_rebase_explicit: false,
        default_merge_style: method,
      }),
    async merge(number, method = 'merge') {
      const notYet = (error: Error) => {
        if (!error.message.includes('try again later')) throw error;
        return false;
      };
      await until(() =>
        api(`POST ${REPO}/pulls/${number}/merge`, { Do: method }).then(() => true, notYet),
      );
    },
    close: (number) => api(`PATCH ${REPO}/issues/${number}`, { state: 'closed' }),
    async fileIssue(title, body) {
      const { number } = await api<{ number: number }>(`POST ${REPO}/issues`, { title, body });
      return { number, url: `${url}/issues/${number}` };
    },
    expireToken: () => api('DELETE /users/owner/tokens/citadel', undefined, 'owner'),
  };
  return { ...forge, api, newToken };
}
