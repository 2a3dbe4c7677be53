import { some } from '@citadel/plain-text';
import {
  factsBeneath,
  foundationOf,
  readyToLand,
  standingOf,
  type SpecFacts,
  type Stage,
  type Step,
} from '@citadel/spec-store';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { code, lines, paragraphs, rich, type Rich } from '../text/rich';
import { duration, spent } from '../text/units';
import { heading } from './heading';
import { section, standingRow } from './rows';
import { specName, specTitle } from './spec-card';
import { asSeen, mergeAllButton, pushAllButton } from './step-buttons';

const MOST_ROWS = 25;
const MOST_BUTTONS = 8;

type Group = 'ready' | 'held' | 'done' | 'open';
const GROUPS: Partial<Record<Stage, Group>> = {
  ready: 'ready',
  held: 'held',
  'base-undone': 'held',
  done: 'done',
  merged: 'done',
  'merged-anyway': 'done',
};

/** What a plan has come to, once none of it can go on without the owner. */
export function planSummary(
  project: Project,
  members: readonly SpecFacts[],
  { durationMs, costUsd, tokens }: { durationMs: number; costUsd: number; tokens: number },
): Message {
  const inGroup = (group: Group) =>
    members.filter((facts) => (GROUPS[standingOf(facts).stage] ?? 'open') === group);
  const [ready, done] = [inGroup('ready'), inGroup('done')];
  const causes = causesOf(inGroup('held'));
  const open = inGroup('open').filter(({ spec }) => !causes.has(spec.id));
  const names = (group: SpecFacts[]) => group.map(({ spec }) => specName(spec));
  const offering = (step: Step) =>
    readyToLand(ready)
      .filter((facts) => standingOf(facts).next.includes(step))
      .map(asSeen);
  const [landing, pushing] = [offering('merge'), offering('push')];
  const tally =
    done.length === members.length ? 'all done' : `${ready.length} of ${members.length} ready`;
  return {
    text: paragraphs(
      heading(project, '🌙 Plan finished', tally),
      section('Needs you', [...[...causes].map(causeRows), ...open.map(standingRow)], MOST_ROWS),
      section('Ready', names(ready), MOST_ROWS),
      section('Done', names(done), MOST_ROWS),
      `${duration(durationMs)} · ${spent(costUsd, tokens)}`,
    ),
    buttons: [
      landing.length > 0 ? [mergeAllButton(project, `Merge all (${landing.length})`, landing)] : [],
      pushing.length > 0 ? [pushAllButton(project, pushing)] : [],
      ...showButtons(project, [...[...causes.values()].map(({ facts }) => facts), ...open]),
    ],
    about: { project: project.dir },
  };
}

/** Silent, since what holds them up has rung by itself, or was the owner's own doing. */
export function heldNotice(project: Project, held: readonly SpecFacts[]): Message {
  const causes = causesOf(held);
  return {
    text: section('⛓ Held up', [...causes].map(causeRows), MOST_ROWS) ?? '',
    buttons: showButtons(
      project,
      [...causes.values()].map(({ facts }) => facts),
    ),
    about: { project: project.dir },
    silent: true,
  };
}

interface Cause {
  /** Absent if no spec has the id. */
  facts?: SpecFacts;
  waiting: string[];
}

/** By id, the specs that hold others up. */
function causesOf(held: readonly SpecFacts[]): Map<string, Cause> {
  const causes = new Map<string, Cause>();
  for (const facts of held) {
    const foundation = foundationOf(facts);
    for (const id of foundation.state === 'held' ? foundation.by : []) {
      const waiting = [...(causes.get(id)?.waiting ?? []), facts.spec.id];
      causes.set(id, { facts: factsBeneath(facts, id), waiting });
    }
  }
  return causes;
}

const causeRows = ([id, { facts, waiting }]: [string, Cause]): Rich =>
  lines(
    facts ? standingRow(facts) : rich`❔ ${code(id)}: there is no such spec`,
    `↳ Waiting for it: ${some(waiting, 8)}`,
  );

const showButtons = (project: Project, all: (SpecFacts | undefined)[]): Button[][] =>
  all
    .flatMap((facts) => facts?.spec ?? [])
    .slice(0, MOST_BUTTONS)
    .map((spec) => [button(project, specTitle(spec, 40), { kind: 'spec', id: spec.id })]);
