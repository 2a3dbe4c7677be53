import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { linkTo, type BotStatus, type CardAddress } from '@citadel/bot-status';
import {
  apiError,
  scratchDir,
  specQueue,
  startCitadel,
  tool,
  until,
  writeFiles,
} from '@citadel/test-kit';
import { labels } from './parts';

const ODD_ID = `Crème/100% ${'x'.repeat(50)}`;

test('a link brings up its card in its project, for the owner alone, and decides nothing', async () => {
  const blog = join(scratchDir(), 'blog');
  const draft = { id: 'same', status: 'draft' };
  writeFiles(blog, specQueue(draft, { id: ODD_ID, title: 'Odd one' }));
  const env = {
    CITADEL_DASHBOARD_PORT: '0',
    CITADEL_DASHBOARD_TOKEN: 'the-dashboard-token',
    CITADEL_DASHBOARD_HOST: 'https://desk.citadel.test/?token=the-dashboard-token',
  };
  const citadel = await startCitadel({ files: specQueue(draft), args: ['--project', blog], env });
  const { telegram, model } = citadel;
  const inBlog = (name: string) => JSON.parse(readFileSync(join(blog, 'state', name), 'utf8'));
  const status = (): BotStatus => inBlog('status.json');
  const waiting = async (kind: string) => {
    await until(() => status().waiting.some((card) => card.kind === kind));
    return status().waiting.find((card) => card.kind === kind);
  };
  function start(card: CardAddress) {
    const link = linkTo(status().chat, card);
    expect(link).toMatch(new RegExp(`^https://t\\.me/${telegram.botName}\\?start=[\\w-]{1,64}$`));
    return `/start ${new URL(link).searchParams.get('start')}`;
  }
  await until(() => status().chat);

  telegram.say(start({ kind: 'spec', id: ODD_ID }), { from: 666 });
  const card = await telegram.ask(start({ kind: 'spec', id: 'same' }), /Draft .* blog/);
  expect(telegram.transcript()).not.toContain('Odd one');
  expect(card.entities.flatMap(({ url }) => url ?? [])).toEqual([
    'https://desk.citadel.test/projects/blog/specs/same',
  ]);
  await telegram.ask(start({ kind: 'spec', id: ODD_ID }), 'Odd one');
  const workers = await telegram.ask(start({ kind: 'workers' }), 'Workers · blog');
  await telegram.ask('/status', 'Status · shop');
  expect(inBlog('spec_queue.json')[0].status).toBe('draft');

  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const question = { question: 'Which colour?', header: 'Colour', options, multiSelect: false };
  model.on('paint', tool('AskUserQuestion', { questions: [question] }), apiError(400));
  const asked = await telegram.ask('/c paint', 'Which colour?', { replyTo: workers });
  const ask = await waiting('ask');
  const isNew = (old) => (one) => one !== old && one.buttons.length > 0;
  const askedAgain = await telegram.ask(start(ask), isNew(asked));
  expect([askedAgain.text, labels(asked)]).toEqual([asked.text, []]);
  telegram.press(askedAgain, 'Blue');
  const failed = await telegram.next((one) => labels(one).includes('Try again'));
  await telegram.ask(start(ask), 'no longer waiting in blog');

  const run = await waiting('run');
  const list = await telegram.ask(start({ kind: 'status' }), 'Status · blog');
  expect(list.text).toContain(`${run.title}: paint`);
  const failedAgain = await telegram.ask(start(run), isNew(failed));
  telegram.press(failedAgain, 'Discard');
  await telegram.next('Cancelled.');
  await until(() => status().waiting.length === 0);
  telegram.press(list, run.title);
  await telegram.upcoming('no longer waiting in blog');

  await telegram.ask('/start 00000000-spec-same', 'not serving now');
  await telegram.ask(`/start ${'0a'.repeat(16)}`, 'Citadel is serving shop');
  expect(JSON.stringify(telegram.calls)).not.toContain('the-dashboard-token');
});
