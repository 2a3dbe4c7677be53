import type { Link } from './link';
import { BEAT_MS } from './link';
import { NAMES, type Presence, presenceSchema, read } from './protocol';

/** Keeps a runner on the roster for three more beats. */
export async function enrol({ redis }: Link, runner: Presence): Promise<void> {
  await Promise.all([
    redis.set(NAMES.runner(runner.id), JSON.stringify(runner), 'PX', 3 * BEAT_MS),
    redis.sadd(NAMES.roster, runner.id),
    redis.pexpire(NAMES.roster, 3 * BEAT_MS),
    redis.publish(NAMES.roster, ''),
  ]);
}

export async function leave({ redis }: Link, id: string): Promise<void> {
  await Promise.all([redis.del(NAMES.runner(id)), redis.publish(NAMES.roster, '')]);
}

/** The runners that are there, by name. */
export async function readRoster({ redis }: Link): Promise<Presence[]> {
  const ids = await redis.smembers(NAMES.roster);
  if (ids.length === 0) return [];
  const texts = await redis.mget(ids.map(NAMES.runner));
  const gone = ids.filter((_, at) => texts[at] === null);
  if (gone.length > 0) await redis.srem(NAMES.roster, gone);
  return texts
    .flatMap((text) => read(presenceSchema, text) ?? [])
    .sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
}
