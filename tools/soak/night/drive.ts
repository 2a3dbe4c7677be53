import { setTimeout as sleep } from 'node:timers/promises';
import {
  type BotMessage,
  type Limit,
  scratchRepository,
  setStage,
  startSubscription,
  until,
} from '../../test-kit';
import { type Blow, KEY, type Night } from './plan';
import { projectFiles } from './project';
import { Witness } from './witness';

/** Long enough to meet a request, and for a restart within it. */
const LIMIT_MS = 30_000;
/** How long the morning waits for anything that the bot would run or send again. */
const MOMENT_MS = 5000;
const SUMMARY = /Plan finished/;

interface Conditions {
  deadline: number;
  onProgress: (text: string) => void;
}

/** Taps the plan card, lets the blows fall, and taps the summary. Gives all that was seen. */
export async function drive({ parts, blows }: Night, { deadline, onProgress }: Conditions) {
  const witness = new Witness(parts);
  const { dir, git } = scratchRepository(projectFiles(await witness.listen()));
  const stage = await setStage({ dir, record: false, telegram: { record: false } });
  const { telegram, model } = stage;
  const { env } = await startSubscription(stage.userHome);
  witness.watch(stage);
  const evening = git('rev-parse', 'main');
  let bot = await stage.start(env);

  const waitFor = <T>(probe: () => T | undefined | false, what: string) =>
    until(probe, () => `${what}:\n${telegram.transcript(30)}`, deadline - Date.now());
  const message = (text: RegExp) =>
    waitFor(() => telegram.messages.find((one) => text.test(one.text)), String(text));

  /** The last message before each kill. The bot may not have learnt that it arrived, and repeats it. */
  const lastSent = new Set<BotMessage | undefined>();
  const isRepeat = (one: BotMessage) => {
    const before = telegram.messages[telegram.messages.indexOf(one) - 1];
    return lastSent.has(before) && before?.text === one.text;
  };

  /** When each notice of a pause arrived. */
  const noticesAt: number[] = [];
  telegram.after('sendMessage', () => {
    const sent = telegram.messages.at(-1) as BotMessage;
    if (sent.text.startsWith('⏸ Paused') && !isRepeat(sent)) noticesAt.push(Date.now());
  });

  let kills = 0;
  let restarted = Promise.resolve();
  const kill = () =>
    (restarted = restarted.then(async () => {
      const code = await bot.kill('SIGKILL');
      if (code !== null) throw new Error(`Citadel ended by itself:\n${bot.output()}`);
      witness.killed();
      lastSent.add(telegram.messages.at(-1));
      kills++;
      bot = await stage.start(env);
    }));

  const isOver = () => telegram.messages.some(({ text }) => SUMMARY.test(text));
  const limits: Limit[] = [];
  async function strike({ what, key, step, delayMs }: Blow): Promise<void> {
    // A part whose base another has checked goes straight to its developer.
    const begins = (one: { key: string; step: string }) =>
      one.key === key && (one.step === step || step === 'base');
    await waitFor(() => witness.sightings.some(begins) || isOver(), `the ${step} of ${key}`);
    // The claims then say which step never came.
    if (isOver()) return;
    await sleep(delayMs);
    onProgress(`${what}, ${delayMs} ms into the ${step} of ${key}`);
    if (what === 'kill') return kill();
    await waitFor(() => limits.every(({ until }) => until < Date.now()), 'the last limit to end');
    const since = Date.now();
    const limit = model.limit({ until: since + LIMIT_MS });
    limits.push(limit);
    if (what === 'limit') return;
    await waitFor(() => noticesAt.some((at) => at > since) || limit.until < Date.now(), 'a pause');
    await kill();
  }

  const card = await telegram.ask('/c plan the night', '🗺 Plan');
  telegram.press(card, 'Approve all and run');
  const approved = await message(/Approved \d+ specs/);
  const [summary] = await Promise.all([message(SUMMARY), ...blows.map(strike)]);

  // One more start, so that whatever the bot would run or send again shows itself.
  await bot.kill();
  witness.killed();
  bot = await stage.start(env);
  await sleep(MOMENT_MS);
  const morning = {
    sightings: [...witness.sightings],
    messages: telegram.messages.filter((one) => one.id > approved.id && !isRepeat(one)),
    hasMainMoved: git('rev-parse', 'main') !== evening || git('status', '--short') !== '',
  };

  telegram.press(summary, 'Merge all');
  await message(/Merged \d+ spec|Nothing was merged|No result is ready/);
  const commits = git('rev-list', '--reverse', `${evening}..main`)
    .split('\n')
    .filter(Boolean)
    .map((commit) => ({
      key: KEY.exec(git('log', '-1', '--format=%s', commit))?.[0],
      files: git('diff', '--name-only', `${commit}^`, commit).split('\n'),
    }));
  return { ...morning, summary, commits, kills, limits, noticesAt, chat: telegram.transcript() };
}
