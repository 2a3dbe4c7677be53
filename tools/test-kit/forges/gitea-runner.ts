import { until } from '../scratch';
import type { People } from './driver';

export const WORKFLOW = {
  '.gitea/workflows/ci.yml': `name: ci
on: push
jobs:
  test:
    runs-on: linux
    steps:
      - { name: Install, run: npm ci }
      - { name: Test, run: npm test }
`,
};

interface Task {
  id: string;
  context: { sha: string };
}

/** Speaks to Gitea as its Actions runner does, so that runs, statuses and logs are Gitea's own. */
export async function giteaRunner(
  origin: string,
  token: string,
): Promise<People['finishWorkflow']> {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  async function call<T>(method: string, body: object): Promise<T> {
    const url = `${origin}/api/actions/runner.v1.RunnerService/${method}`;
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return (await response.json()) as T;
  }
  const { runner } = await call<{ runner: { uuid: string; token: string } }>('Register', {
    name: 'runner',
    token,
    labels: ['linux'],
  });
  Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });
  const taken = new Map<string, string>();

  return async (commit, state, log = '') => {
    const id = await until(async () => {
      const { task } = await call<{ task?: Task }>('FetchTask', {});
      if (task) taken.set(task.context.sha, task.id);
      return taken.get(commit);
    }, `a workflow for ${commit}`);
    const result = `RESULT_${state.toUpperCase()}`;
    const time = new Date().toISOString();
    const times = { startedAt: time, stoppedAt: time };
    const install = ['::group::Run npm ci', '::endgroup::', 'added 1 package'];
    const test = ['::group::Run npm test', '::endgroup::', ...log.split('\n')];
    if (state === 'failure') test.push('  ❌  Failure - Main Test');
    const rows = [...install, ...test].map((content) => ({ time, content }));
    await call('UpdateLog', { taskId: id, index: 0, rows, noMore: true });
    const steps = [
      { id: 0, result: 'RESULT_SUCCESS', logIndex: 0, logLength: install.length, ...times },
      { id: 1, result, logIndex: install.length, logLength: test.length, ...times },
    ];
    await call('UpdateTask', { state: { id, result, steps, ...times } });
  };
}
