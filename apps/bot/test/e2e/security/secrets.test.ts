import { readFileSync, statSync, symlinkSync } from 'node:fs';
import {
  apiError,
  citadelTool,
  finishSpec,
  registryFile,
  rolesFile,
  scratchRepository,
  setStage,
  specBlock,
  startCitadel,
  testWithSandbox,
  until,
  type Stage,
} from '@citadel/test-kit';
import { bash, filesIn, read, tries } from './tries';

/** Markdown reads the underscores as emphasis. */
const TOKEN = '123456789:Qx7-__Zebra__-Walrus0123456789abcdefgh';
const ENV = {
  CITADEL_DASHBOARD_TOKEN: 'Otter-of-the-dashboard',
  ANTHROPIC_API_KEY: 'Heron-of-the-model',
};
const LOGIN = 'sk-ant-oat01-Badger0123456789';
const ALL = [TOKEN, ...Object.values(ENV), LOGIN].join(' ');
const TRACE = /Qx7|Zebra|Walrus|Otter|Heron|Badger/g;
const OPTIONS = { telegram: { token: TOKEN }, env: ENV };

function shown({ telegram }: Stage): string {
  const files = telegram.messages.map(({ file }) => file && file.name + file.bytes.toString());
  return JSON.stringify([telegram.calls.map(({ params }) => params), telegram.drafts, files]);
}

testWithSandbox('secrets reach neither the chat nor any file, and files are private', async () => {
  const { dir, git } = scratchRepository(rolesFile({ checks: ['cat *.txt'] }));
  const citadel = await startCitadel({
    ...OPTIONS,
    dir,
    files: { 'leak.txt': ALL, [`${ENV.ANTHROPIC_API_KEY}.md`]: ALL },
  });
  const { telegram, model, home, bot } = citadel;

  await tries(
    citadel,
    '/d',
    read(`${dir}/leak.txt`),
    // The summary of a command is cut at 200 characters, here inside the token.
    bash(`echo ${'x'.repeat(165)} ${ALL}`),
    citadelTool('send_file', { path: `${ENV.ANTHROPIC_API_KEY}.md`, caption: ALL }),
  );
  model.on('tell', `${ALL} [link](https://example.test/${TOKEN})\n\n${specBlock({ title: ALL })}`);
  const card = await telegram.ask(`/c tell ${TOKEN}`, 'Draft');
  model.on('Implement spec', bash(`echo ${ALL} > new.txt`), finishSpec(ALL));
  telegram.press(card, 'Approve and run');
  telegram.press(await telegram.next('It holds a secret'), 'Diff');
  await telegram.next('+[secret]');
  model.on('fail', apiError(400, `Bad key ${ALL}`));
  await telegram.ask('/c fail', 'Bad key');
  citadel.write({ 'config/project_roles.json': { version: 1, [TOKEN]: true } });
  await telegram.next('last good configuration');
  await bot.kill();

  const state = filesIn(`${dir}/state`);
  const stored = state.map((file) => readFileSync(file, 'utf8')).join();
  const everything = [shown(citadel), stored, bot.output(), git('log', '--all', '--format=%B')];
  expect(everything.map((text) => text.match(TRACE))).toEqual([null, null, null, null]);
  expect(telegram.messages.find(({ file }) => file).file.bytes.toString()).toBe(
    '[secret] [secret] [secret] [secret]',
  );

  // A copy of the project has the modes that git gives, in a folder that is private.
  const inCopy = /\/(work\/[^/]+\/(?!\w[\w-]*\.json$)|cache\/[^/]+\/(spare|trash)-)/;
  const own = filesIn(home).filter((file) => !inCopy.test(file));
  const open = (path: string) => statSync(path).mode & 0o077;
  expect([`${dir}/state`, home, `${home}/work`, ...state, ...own].filter(open)).toEqual([]);
});

test('a secret that is half written, or split by Markdown, stays out of previews', async () => {
  const citadel = await startCitadel(OPTIONS);
  const { telegram, model } = citadel;
  const previews = (text: string) => until(() => shown(citadel).includes(text));
  model.on(
    'stream',
    (async function* () {
      yield `First ${TOKEN.slice(0, 13)}`;
      await previews('First');
      yield `${TOKEN.slice(13)} Second`;
      await previews('Second');
      yield ' Last';
    })(),
  );

  const answer = await telegram.ask('/c stream', 'Last');

  expect(answer.text).toContain('First [secret] Second Last');
  expect(shown(citadel).match(TRACE)).toBeNull();
});

test.each([
  ['a prompt path', { system_prompt_skill: '../../private.md' }, 'file inside skills/'],
  ['a linked prompt', { system_prompt_skill: 'link.md' }, 'a link leads out of skills/'],
  ['a log category', { log_category: '../../escaped' }, 'log_category'],
  ['a worker id, which names a thread file,', { id: '../escaped' }, '"id"'],
])('%s cannot leave its folder', async (name, fields, complaint) => {
  const stage = await setStage({
    files: {
      ...registryFile({ id: 'poet', type: 'chat', ...fields }),
      'private.md': 'Not a prompt.',
      'config/skills/other.md': 'A prompt.',
    },
  });
  if (name === 'a linked prompt')
    symlinkSync('../../private.md', `${stage.dir}/config/skills/link.md`);

  await expect(stage.start()).rejects.toThrow(complaint);
});
