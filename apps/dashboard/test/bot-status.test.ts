import {
  rolesFile,
  scratchRepository,
  specQueue,
  startCitadel,
  testWithSandbox,
  until,
  type CitadelProcess,
} from '@citadel/test-kit';
import { linkOf } from './browser';

async function projectOf(bot: CitadelProcess) {
  const { origin, searchParams } = new URL(await linkOf(bot));
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  return (await fetch(`${origin}/api/projects/shop`, { headers })).json();
}

testWithSandbox(
  'a job is at work between runs, and a question does not outlive its bot',
  async () => {
    const settings = { setup: ['sleep 600'], budgetUsd: { day: 0.0001 } };
    const { dir } = scratchRepository(rolesFile(settings), { name: 'shop' });
    const env = { CITADEL_DASHBOARD_PORT: '0' };
    const citadel = await startCitadel({ dir, env, files: specQueue({ id: 's1' }) });
    const { telegram, bot } = citadel;
    const stateOf = ({ workers }, id: string) => workers.find((one) => one.id === id).state;

    telegram.say('/run s1');
    await until(async () => stateOf(await projectOf(bot), 'developer') === 'busy');
    expect((await projectOf(bot)).runs).toEqual([]);
    await telegram.ask('/stop', 'Stopped');

    await telegram.ask('/c hello', 'Understood');
    await telegram.ask('/d tidy up', 'budget is used up');
    await until(async () => stateOf(await projectOf(bot), 'developer') === 'waiting');
    await bot.kill('SIGKILL');
    const again = await citadel.start();
    await until(async () => (await projectOf(again)).waiting[0]?.kind === 'run');
    const project = await projectOf(again);
    const interrupted = { title: 'Developer was interrupted', text: 'tidy up' };
    expect(project).toMatchObject({ waits: [], waiting: [interrupted] });
    await telegram.ask('/status', 'Developer was interrupted: tidy up');
  },
);
