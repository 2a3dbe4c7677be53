import { setTimeout as sleep } from 'node:timers/promises';
import {
  cleanUp,
  DEFAULT_ANSWER,
  registryFile,
  startCitadel,
  startScriptedModel,
  type OtherAgent,
  type ScriptedModel,
} from '../test-kit';
import { bareCodex } from './bare-codex';
import { bareGemini } from './bare-gemini';
import { inTurns, median, spread, type Figure } from './figure';

type Bare = (model: ScriptedModel) => Promise<(text: string) => Promise<unknown>>;

const BARE: [OtherAgent, Bare][] = [
  ['codex', bareCodex],
  ['gemini', bareGemini],
];

const ROUNDS = 30;
const ALLOWANCE_MS = 15;
const pause = () => sleep(500);

/** A follow-up to the consultant as each other agent, beside that agent's live process alone. */
export async function benchAgents(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [agent, bare] of BARE) figures.push(...(await compare(agent, bare).finally(cleanUp)));
  return figures;
}

async function compare(agent: OtherAgent, startBare: Bare): Promise<Figure[]> {
  const bare = await startBare(await startScriptedModel({ record: false }));
  const { telegram } = await startCitadel({
    agents: [agent],
    files: registryFile({ id: 'consultant', agent }),
    record: false,
    telegram: { rateLimits: true },
  });
  const actions = [
    (round: number) => bare(`Question ${round}`),
    (round: number) => telegram.ask(`/w consultant Question ${round}`, DEFAULT_ANSWER),
  ] as const;
  await inTurns(1, [...actions], pause);
  const [live, citadel] = await inTurns(ROUNDS, [...actions], pause);
  const floor = median(live);
  const target = Math.max(2 * floor, floor + ALLOWANCE_MS);
  return [
    spread(`${agent}: the bare live process (the floor)`, live),
    spread(`${agent}: follow-up, against the floor`, citadel, { baseline: floor, target }),
  ];
}
