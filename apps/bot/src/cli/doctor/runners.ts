import { openRunners, redisUrlFrom } from '../../runners/address';
import { capacityFrom } from '../../runners/capacity';
import { count } from '../../text/units';
import { version } from '../manifest';
import { about, type Finding } from './finding';

/** Where checks run, and how many at once. */
export async function examineRunners(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const { job, check } = capacityFrom(env);
  const here = about('Machine').ok(
    `Takes ${count(job, 'job')} and ${count(check, 'check')} at once.`,
  );
  const url = redisUrlFrom(env);
  if (!url) return [here];

  const runners = await openRunners(url, version);
  await runners.looked;
  const { redisTrouble, usable, mismatches } = runners;
  runners.close();
  const { ok, warning, problem } = about('Runners');
  if (redisTrouble) return [here, problem(`${redisTrouble} Start it, or mend CITADEL_REDIS_URL.`)];
  const findings = [
    ...usable.map(({ name, busy, places }) => ok(`${name}: ${busy} of ${places} busy`)),
    ...mismatches.map((text) => warning(`${text} Install the same version on both.`)),
    usable.length === 0 && warning('None is connected. Run `citadel runner` on another machine.'),
    !url.password &&
      warning('Redis has no password, so whoever reaches it can fake results. Set one.'),
  ];
  return [here, ...findings.filter((finding) => finding !== false)];
}
