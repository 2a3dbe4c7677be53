import { setTimeout as sleep } from 'node:timers/promises';
import { cleanUp, DEFAULT_ANSWER, startCitadel, startScriptedModel } from '../test-kit';
import { bareBinary, type Like } from './bare';
import { inTurns, median, spread, timed, type Figure } from './figure';

const ROUNDS = 30;
const STARTS = 9;
/** With three takers of turns, each conversation gets a message every second and a half. */
const PAUSE_MS = 500;
const pause = () => sleep(PAUSE_MS);

/** From a Telegram update to the answer in the chat, beside the binary alone. */
export async function benchLatency(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const worker of ['consultant', 'developer', 'ui-designer'] as const) {
    figures.push(...(await compare(worker)));
  }
  return figures;
}

async function compare(worker: Like): Promise<Figure[]> {
  const [live, citadel, spawned] = await followUps(worker);
  const { ahead, first } = await firstMessages(worker);
  const [floor, spawn] = [median(live), median(spawned)];
  return [
    spread('the bare live binary (the floor)', live),
    spread('the bare binary, spawned for the message', spawned),
    spread('follow-up, against the floor', citadel, { baseline: floor, target: 2 * floor }),
    spread('follow-up, against a spawn', citadel, { baseline: spawn, target: spawn / 5 }),
    spread('first message to the bare binary, started ahead', ahead),
    spread('first message, against a spawn', first, { baseline: spawn, target: spawn / 2.5 }),
  ].map((figure) => ({ ...figure, name: `${worker}: ${figure.name}` }));
}

async function followUps(worker: Like) {
  const bare = bareBinary(await startScriptedModel({ record: false }), worker);
  const { telegram } = await startCitadel({ record: false, telegram: { rateLimits: true } });
  const actions = [
    (round: number) => bare.live(`Question ${round}`),
    (round: number) => telegram.ask(`/w ${worker} Question ${round}`, DEFAULT_ANSWER),
    (round: number) => bare.spawned(`Question ${round}`),
  ] as const;
  await inTurns(1, [...actions], pause);
  return inTurns(ROUNDS, [...actions], pause).finally(cleanUp);
}

/** Each is the very first message of a bot that has just started. */
async function firstMessages(worker: Like) {
  const ahead: number[] = [];
  const first: number[] = [];
  for (let start = 0; start < STARTS; start++) {
    const { telegram, model } = await startCitadel({ record: false });
    const bare = bareBinary(model, worker);
    await sleep(2000);
    ahead.push(await timed(() => bare.live('Hello')));
    await pause();
    first.push(await timed(() => telegram.ask(`/w ${worker} Hello`, DEFAULT_ANSWER)));
    await cleanUp();
  }
  return { ahead, first };
}
