import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type PageView,
  type Picture,
  type Preview,
  SCREENS,
  writePicture,
} from '@citadel/spec-store';
import { cached } from '../checks/cache';
import type { JobChecks } from '../checks/job-checks';
import { venvStamp } from '../checks/venv';
import { failureOf } from '../error';
import { inCleanCopy } from '../git/clean-copy';
import { type Repository, treeOf } from '../git/repository';
import { inTurn } from '../in-turn';
import { confinementOf } from '../order/confinement';
import { askForCommands, type CheckHost, type WithDefaults } from '../order/host';
import { planOf, type PreviewSetting } from '../order/order';
import type { JobSoFar } from '../record/stored-job';
import { type CameraRequest, photograph, type Roll, type Slice, withCause } from './camera';
import { compareShots, problemsIn } from './compare';
import { findBrowser, NO_BROWSER } from './find-browser';

/** Changes with the shape of what is cached, and with how pictures are taken. */
const CACHE_FORMAT = 'preview 1';
const MAX_PAGES = 5;

interface Parts {
  host: WithDefaults<CheckHost>;
  checks: Pick<JobChecks, 'shellIn'>;
  repository?: Repository;
}

type Findings = Pick<Preview, 'views' | 'problems'>;

const noPictures = (why: string): Findings => ({ views: [], problems: [`No pictures: ${why}`] });

/**
 * Pictures the base and the result, if the order has a `preview`, and stores the pictures beside
 * the evidence. Throws only when the job is stopped.
 */
export async function takePreview(state: JobSoFar, parts: Parts): Promise<Preview | undefined> {
  const { host } = parts;
  if (!state.order.preview) return undefined;
  const began = Date.now();
  const findings = await findOut(state, state.order.preview, parts).catch((error: unknown) => {
    host.signal.throwIfAborted();
    return noPictures(failureOf(error, host).reason);
  });
  return { commit: state.evidence.commit, ...findings, durationMs: Date.now() - began };
}

async function findOut(state: JobSoFar, setting: PreviewSetting, parts: Parts): Promise<Findings> {
  const { order, evidence } = state;
  const { repository } = parts;
  if (!repository || !evidence.base || !evidence.commit) return noPictures('they need git.');
  const browser = findBrowser();
  if (!browser) return noPictures(NO_BROWSER);

  const { command, port, paths = ['/'] } = setting;
  const pages = [...new Set(paths)].slice(0, MAX_PAGES);
  const framings = pages.flatMap((path) => SCREENS.map((one) => ({ path, ...one })));
  const request = { command, port, browser, views: framings, timeoutMs: order.checkTimeoutMs };
  const rollOf = (side: Side, commit: string) =>
    rollOnce(state, { ...parts, repository }, { side, commit, request });
  const result = await rollOf('result', evidence.commit);
  const base = 'shots' in result ? await rollOf('base', evidence.base.commit) : undefined;

  const views: PageView[] = [];
  for (const [at, { path, screen, width }] of framings.entries()) {
    const shotIn = (roll?: Roll) => (roll && 'shots' in roll ? roll.shots[at] : undefined);
    const found = compareShots(shotIn(base), shotIn(result));
    if (!found) continue;
    const store = async (when: string, slice?: Slice): Promise<Picture | undefined> => {
      if (!slice) return undefined;
      const name = `page-${Math.floor(at / SCREENS.length) + 1}-${screen}-${when}`;
      const bytes = Buffer.from(slice.base64, 'base64');
      return {
        file: await writePicture(order.stateDir, order.spec.id, name, bytes),
        top: slice.top,
      };
    };
    const [before, after] = [
      await store('before', found.before),
      await store('after', found.after),
    ];
    views.push({ path, screen, width, change: found.change, before, after });
  }
  const pathOfEach = framings.map(({ path }) => path);
  return { views, problems: problemsIn(pathOfEach, base, result) };
}

type Side = 'base' | 'result';

/** Each tree is pictured once, so a result that is merged serves as the next job's base. */
async function rollOnce(
  { order, progress }: JobSoFar,
  { host, checks, repository }: Required<Parts>,
  { side, commit, request }: { side: Side; commit: string; request: CameraRequest },
): Promise<Roll> {
  const { projectDir } = order;
  const { setup } = planOf(order, progress.inferred);
  const confinement = confinementOf(order, order.developer);
  // On the preview's own port, the owner's server would be pictured in its place.
  const localPorts = confinement.localPorts?.filter((port) => port !== request.port) ?? [];
  // Each side has its own folder, and so its own caches: the result has no say in the base's looks.
  const dir = join(order.dir, `preview-${side}`);

  async function setUpAndPhotograph({ cwd }: { cwd: string }): Promise<Roll> {
    const failed = await checks.shellIn({ cwd, repository }).setUp({ commit, setup });
    if (failed) return { failure: withCause(`${failed.command} failed`, failed.run.output) };
    const hasOwnPorts = process.platform === 'linux' && (await host.runner.sandbox()).works;
    const turn = hasOwnPorts ? dir : `port ${request.port}`;
    return inTurn(turn, () => serveAndPhotograph(cwd), host.signal);
  }

  async function serveAndPhotograph(cwd: string): Promise<Roll> {
    host.emit?.({ type: 'step', text: `Taking pictures of the ${side}` });
    const ask = askForCommands(host);
    const roll = await photograph(
      request,
      { projectDir, cwd, repository },
      {
        runner: host.runner,
        confinement: { ...confinement, localPorts },
        signal: host.signal,
        redact: host.redact,
        // A server's telemetry is not worth a question, nor the wait for an answer.
        onPermission: async (asked, signal) =>
          asked.kind === 'command' && ask ? ask(asked, signal) : { deny: 'It is not allowed.' },
      },
    );
    return redacted(roll, host.redact);
  }

  const take = () =>
    inCleanCopy(repository, { commit, dir, cacheDir: order.cacheDir }, setUpAndPhotograph).finally(
      () => rm(dir, { recursive: true, force: true }),
    );
  // Pages that draw on the owner's database look different from day to day.
  if (localPorts.length > 0) return take();
  const { allowedHosts } = confinement;
  const tree = await treeOf(repository, commit);
  const key = [CACHE_FORMAT, projectDir, tree, setup, request, allowedHosts, venvStamp(projectDir)];
  return cached(order.cacheDir, key, take, isWhole, host.signal);
}

const isWhole = (roll: Roll) => 'shots' in roll && roll.shots.every((shot) => 'slices' in shot);

function redacted(roll: Roll, redact: (text: string) => string): Roll {
  const clean = (key: string, value: unknown) =>
    typeof value === 'string' && key !== 'base64' ? redact(value) : value;
  return JSON.parse(JSON.stringify(roll, clean)) as Roll;
}
