import { isDeepStrictEqual } from 'node:util';
import type { Forge, OtherRemote } from '@citadel/forge';
import { hasResult } from '@citadel/spec-store';
import type { Pull } from '../job-queue/pull';
import { asSent, describe, resultsBeneath, type Description } from './description';
import type { Visit } from './visit';

/** Brings a pull request's words, base and draft mark in line with the work that it holds. */
export async function redescribe(visit: Visit, forge: Forge | OtherRemote): Promise<void> {
  const { facts, job } = visit;
  const { evidence } = facts;
  const { pull } = job;
  if (forge.kind === 'other' || pull?.state !== 'open' || !pull.number || !job.order || !evidence)
    return;
  // Retargeted past a pull request that was closed, it would bring that one's change along.
  if (resultsBeneath(facts).some((one) => !one.pull)) return;
  const description = describe(facts, evidence, await visit.wording(forge));
  const { sent: before } = pull;
  const isCurrent = hasResult(job) && evidence.commit === pull.result;
  const sent = isCurrent ? asSent(description) : { ...before, base: description.base };
  if (isDeepStrictEqual(sent, before)) return;
  const ifNew = <Key extends keyof Description>(key: Key, as: keyof Pull['sent']) =>
    sent[as] === before[as] ? undefined : description[key];
  const { draft } = await forge.updatePullRequest(pull.number, {
    title: ifNew('title', 'title'),
    body: ifNew('body', 'bodyDigest'),
    base: ifNew('base', 'base'),
    draft: ifNew('draft', 'draft'),
  });
  await visit.commit({ pull: { ...visit.pull, sent, draft } });
}
