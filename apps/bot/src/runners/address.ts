import { given } from '../home/home';
import { Refusal } from '../refusal';
import type { Runners } from './redis/runners';

/** The Redis through which checks go to runners, if one is set. No message repeats the value. */
export function redisUrlFrom(env: NodeJS.ProcessEnv): URL | undefined {
  const text = given(env.CITADEL_REDIS_URL);
  if (text === undefined) return undefined;
  const url = URL.parse(text);
  const isUsable =
    url &&
    /^rediss?:$/.test(url.protocol) &&
    url.hostname &&
    /^(\/\d*)?$/.test(url.pathname + url.hash) &&
    isDecodable(`${url.username}:${url.password}`);
  if (isUsable) return url;
  throw new Refusal(
    'CITADEL_REDIS_URL must look like redis://:password@host:6379, or rediss:// for TLS. Percent-encode special characters in the password.',
  );
}

function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

/** BullMQ and the Redis client are loaded only now. */
export async function openRunners(url: URL, version: string): Promise<Runners> {
  const { Runners } = await import('./redis/runners');
  return new Runners(url, version);
}
