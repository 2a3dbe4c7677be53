import { drive } from './drive';
import { KEY, type Part, plan, type Step, STEPS } from './plan';
import { areInOrder, cutShort, missed, ranTwice, type Sighting } from './score';

type Options = Record<'kills' | 'seed' | 'deadline', number>;

/** Prints each claim about a night with what was seen, and says whether all of them hold. */
export async function soakNight({ kills, seed, deadline }: Options): Promise<boolean> {
  const startedAt = Date.now();
  const seconds = () => Math.round((Date.now() - startedAt) / 1000);
  const night = plan({ kills, seed });
  const { parts } = night;
  console.error(`A night with seed ${seed}`);
  const onProgress = (text: string) => console.error(`${seconds()} s: ${text}`);
  const run = await drive(night, { deadline, onProgress });

  const keysOf = (fate: Part['fate']) =>
    parts.flatMap((part) => (part.fate === fate ? part.key : [])).sort();
  const seenOf = ({ key }: Part) => run.sightings.filter((one) => one.key === key);
  const steps = (find: (part: Part, seen: Sighting[]) => Step[]) =>
    parts.flatMap((part) => find(part, seenOf(part)).map((step) => `${step} of ${part.key}`));
  const listed = (items: string[]) =>
    `${items.length}${items.length ? ` (${items.join(', ')})` : ''}`;

  const readyRows = /^Ready\n(.*?)\n\n/ms.exec(run.summary.text)?.[1] ?? '';
  const ready = readyRows.split('\n').flatMap((row) => KEY.exec(row)?.[0] ?? []);
  const [twice, unseen] = [steps(ranTwice), steps(missed)];
  const refused = run.limits.flatMap(({ refused }) => refused);
  const intoKnown = run.limits.flatMap(({ refused, until }) => {
    const knownAt = run.noticesAt.find((at) => at > (refused[0]?.receivedAt ?? 0) && at < until);
    return refused.filter(({ receivedAt }) => receivedAt > (knownAt ?? 0));
  });
  const rang = run.messages.filter(({ silent }) => !silent);
  const claims: [holds: boolean, text: string][] = [
    [
      ready.sort().join() === keysOf('passes').join(),
      `${ready.length} of the ${keysOf('passes').length} specs that do not need the bad one are Ready`,
    ],
    [unseen.length === 0, `steps that were left out, or ran for a held spec: ${listed(unseen)}`],
    [twice.length === 0, `finished steps that ran twice: ${listed(twice)}`],
    [
      intoKnown.length === 0 && run.limits.every(({ refused }) => refused.length > 0),
      `requests into a known limit: ${intoKnown.length}, of ${refused.length} that were refused`,
    ],
    [run.noticesAt.length === run.limits.length, `notices of a pause: ${run.noticesAt.length}`],
    [!run.hasMainMoved, `main has ${run.hasMainMoved ? '' : 'not '}moved by the morning`],
    [rang.length === 1 && rang[0] === run.summary, `messages that rang: ${rang.length}`],
    [
      areInOrder(parts, run.commits),
      `the second tap lands one commit for each, in order: ${run.commits.length} commits`,
    ],
  ];

  const holds = claims.every(([one]) => one);
  if (!holds) {
    console.error(run.chat);
    for (const part of parts) console.error(JSON.stringify(seenOf(part)));
  }
  const cut = steps((_, seen) => cutShort(seen));
  const times = (step: Step) =>
    run.sightings.filter((one) => one.step === step && one.act !== 'over');
  console.log(`${parts.length} specs, ${keysOf('waits').length} of them above the bad one, ${run.limits.length} usage limits, ${run.kills} kills, seed ${seed}, ${seconds()} s
${claims.map(([one, text]) => `${one ? 'ok    ' : 'FAILED'}  ${text}`).join('\n')}
seen    ${STEPS.map((step) => `${step} ${times(step).length}`).join(', ')}
cut     ${listed(cut)}`);
  return holds;
}
