import { posix } from 'node:path';
import type { FaultTally } from '@citadel/spec-store';
import type { ChangedFile } from './change';
import { findFaults, plant, type PossibleFault } from './faults/find';
import { isInOtherLanguage, languageOf } from './faults/languages';
import { spreadFaults } from './faults/spread';
import type { Outcome } from './outcome';
import type { Variant } from './sides';
import type { Reach, Suite } from './suite';

/** How many faults count: fewer where each of them costs a run of all tests. */
const faultsFor = (suite: Suite) => (suite.narrows ? 8 : 5);

/** However slow the machine, so many are tried. */
const FEWEST = 3;

/** Files that no test is expected to pin down: samples, tools' settings, and copies of other code. */
const NO_PRODUCT =
  /^(?!(src|lib|app)\/)(.*\/)?(examples?|samples?|bench(marks?|es)?|docs?|dist|vendor|third_party|node_modules)\/|\.(d\.[cm]?ts|min\.js|config\.\w+)$|(^|\/)(\.[^/]+|setup\.py|noxfile\.py|build\.rs)$/;
const GENERATED = /^.{0,8}(Code generated .* DO NOT EDIT|@generated\b)/m;

export interface Pace {
  /** Whether the proof has time for one more run that takes so long. */
  hasTimeFor(ms: number): boolean;
  onStep(text: string): void;
}

/** What became of the faults that were planted. Those that did not compile or load are `unusable`. */
export interface Trial extends FaultTally {
  unusable: number;
}

/** `crashed`: a test failed, but it might have done so without asserting anything. */
type Fate = 'noticed' | 'crashed' | 'missed' | 'unusable';

type Run = (faults: PossibleFault[], reach: Reach) => Promise<Fate>;

function fateOf(faults: PossibleFault[], outcome: Outcome): Fate {
  if (outcome.is === 'passed') return 'missed';
  if (outcome.is === 'not-reached') return 'unusable';
  return outcome.crashed || faults.some(({ inGuard }) => inGuard) ? 'crashed' : 'noticed';
}

/** Plants faults in the changed code, one at a time, and counts those that the tests notice. */
export async function tryFaults(suite: Suite, code: ChangedFile[], pace: Pace): Promise<Trial> {
  const sources = productOf(code);
  const wanted = faultsFor(suite);
  // The second half stands in for faults that do not compile.
  const planned = spreadFaults(await faultsIn(sources), 2 * wanted);
  const run: Run = async (faults, reach) =>
    fateOf(faults, await suite.run(variantWith(faults, sources), reach));

  const fates = await tryNearTests(planned, Math.min(wanted, planned.length), run, pace);
  const having = (fate: Fate) => planned.filter((fault) => fates.get(fault) === fate);
  if (having('missed').length > 0 && suite.hasDistantTests) {
    pace.onStep('Running all tests on the faults that were missed');
    for (const batch of batchesOf(having('missed'))) {
      // If all tests pass with several faults at once, they notice none of them.
      if (batch.length > 1 && (await run(batch, 'all')) === 'missed') continue;
      for (const fault of batch) fates.set(fault, await run([fault], 'all'));
    }
  }

  // Tests that assert nothing notice every crash, and no wrong result. They get no credit for it.
  const missesResults = having('missed').some(
    ({ kind, inGuard }) => kind !== 'boundary' && !inGuard,
  );
  const isHollow = missesResults && having('noticed').length === 0;
  const others = sources.filter(({ file }) => isInOtherLanguage(file));
  return {
    noticed: isHollow ? 0 : having('noticed').length + having('crashed').length,
    missed: having('missed')
      .sort((a, b) => a.file.localeCompare(b.file, 'en') || a.start - b.start)
      .map(({ file, line, from, to }) => ({ file, line, from, to })),
    unusable: having('unusable').length,
    otherLanguages: [...new Set(others.map(({ file }) => posix.extname(file)))],
  };
}

/** Goes on until `most` faults count. Lack of time ends it only once the rest cannot turn the verdict. */
async function tryNearTests(planned: PossibleFault[], most: number, run: Run, pace: Pace) {
  const fates = new Map<PossibleFault, Fate>();
  const count = (...some: Fate[]) =>
    [...fates.values()].filter((fate) => some.includes(fate)).length;
  let lastMs = 0;
  for (const fault of planned) {
    const counted = count('noticed', 'crashed', 'missed');
    const isSettled =
      counted >= FEWEST && count('noticed') > 0 && 2 * count('noticed', 'crashed') > most;
    if (counted === most || (isSettled && !pace.hasTimeFor(lastMs))) break;
    pace.onStep(`Planting fault ${counted + 1} of ${most}: ${fault.file}:${fault.line}`);
    const started = performance.now();
    fates.set(fault, await run([fault], 'near'));
    lastMs = performance.now() - started;
  }
  return fates;
}

function productOf(code: ChangedFile[]): ChangedFile[] {
  const programs = code.filter(
    ({ file, after }) => after && (languageOf(file) ?? isInOtherLanguage(file)),
  );
  const product = programs.filter(
    ({ file, after = '' }) => !NO_PRODUCT.test(file) && !GENERATED.test(after.slice(0, 2000)),
  );
  return product.length > 0 ? product : programs;
}

/** More files than this could not each get a fault anyway. */
const MOST_FILES = 100;

async function faultsIn(sources: ChangedFile[]): Promise<PossibleFault[]> {
  const found: PossibleFault[][] = [];
  for (const source of sources) {
    const { file, after = '' } = source;
    if (found.length === MOST_FILES) break;
    const faults =
      languageOf(file) && (await findFaults({ file, text: after, lines: await source.newLines() }));
    if (faults?.length) found.push(faults);
  }
  return found.flat();
}

function variantWith(faults: PossibleFault[], sources: ChangedFile[]): Variant {
  const texts = sources.flatMap(({ path, file, after = '' }) => {
    const own = faults.filter((fault) => fault.file === file);
    return own.length > 0 ? [[path, plant(after, own)] as const] : [];
  });
  return { fromBase: [], texts: new Map(texts) };
}

/** Groups in which no two faults share a line, where one could hide or undo the other. */
function batchesOf(faults: PossibleFault[]): PossibleFault[][] {
  const clash = (a: PossibleFault, b: PossibleFault) =>
    a.file === b.file && (a.line === b.line || (a.start < b.end && b.start < a.end));
  const batches: PossibleFault[][] = [];
  for (const fault of faults) {
    const batch = batches.find((others) => !others.some((other) => clash(fault, other)));
    if (batch) batch.push(fault);
    else batches.push([fault]);
  }
  return batches;
}
