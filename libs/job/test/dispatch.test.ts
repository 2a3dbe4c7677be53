import { scratchRepository, testWithSandbox } from '@citadel/test-kit';
import { runWith, setUp } from './fixture';

testWithSandbox('the host is handed each check of a commit, as plain JSON', async () => {
  const repo = scratchRepository({ answer: '1\n' });
  const { order, host } = await setUp(repo.dir, { checks: ['test -f answer'] });
  const requests = [];
  const dispatch = ({ request, here }) => {
    requests.push(JSON.parse(JSON.stringify(request)));
    return here();
  };
  const { outcome, commit } = await runWith(order, { ...host, dispatch }, { answer: '2\n' });
  expect(outcome).toBe('passed');
  expect(requests).toMatchObject([
    { commit: order.base?.commit, checks: ['test -f answer'] },
    { commit, base: order.base?.commit, kind: 'review', checks: ['test -f answer'] },
  ]);
});
