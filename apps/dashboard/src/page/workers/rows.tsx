import { readable, spent, visible } from '@citadel/plain-text';
import { CircleCheck, CircleAlert, FileText, Hand } from 'lucide-react';
import type { ProjectView } from '../../api';
import { SpecLink } from '../specs/spec-link';
import { Markdown } from '../text/markdown';
import { Clock } from '../text/time';
import { duration } from '../text/units';
import type { EndItem, Item, MessageItem, ToolItem, WaitItem } from './items';
import { JobName } from './job-name';

const OUTCOMES: Record<string, string> = {
  answered: 'Finished',
  budget: 'Reached its budget',
  cancelled: 'Stopped',
  failed: 'Failed',
  interrupted: 'Interrupted',
  'max-turns': 'Reached its limit of turns',
  stopped: 'Stopped',
};

/** The rows that look alike in both kinds of panel. */
export function StatusRow(props: {
  project: ProjectView;
  item: Exclude<Item, MessageItem | ToolItem>;
}) {
  const { project, item } = props;
  if (item.kind === 'step') return <p className="faint">{visible(item.text)}</p>;
  if (item.kind === 'switch') return <Switch project={project} specId={item.specId} />;
  return item.kind === 'wait' ? <Wait project={project} item={item} /> : <End item={item} />;
}

/** What was said, with the specs that it proposed. */
export function Words({ project, item }: { project: ProjectView; item: MessageItem }) {
  return (
    <div className="words">
      {item.fromOwner ? (
        <p className="verbatim">{readable(item.text)}</p>
      ) : (
        <Markdown text={item.text} />
      )}
      {item.specs.map((id) => (
        <SpecLink key={id} className="chip" project={project.name} id={id}>
          <FileText /> Spec <code>{id}</code>
        </SpecLink>
      ))}
    </div>
  );
}

/** An MCP tool's name is in words, after its server's unless that is Citadel. */
export function toolName({ tool }: ToolItem): string {
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  if (!server || !name) return tool;
  const words = name.replaceAll('_', ' ');
  return server === 'citadel'
    ? words.replace(/^./, (first) => first.toUpperCase())
    : `${server}: ${words}`;
}

function Switch({ project, specId }: { project: ProjectView; specId?: string }) {
  return (
    <p className="divider">
      {specId ? <JobName project={project.name} specId={specId} /> : 'Conversation'}
    </p>
  );
}

function Wait({ project, item }: { project: ProjectView; item: WaitItem }) {
  const open =
    item.answer === undefined && project.waits.some(({ waitId }) => waitId === item.waitId);
  return (
    <div className={open ? 'question open' : 'question'}>
      <strong>
        <Hand /> {open ? 'Answer in your chat' : 'Asked you'}
      </strong>
      <p className="verbatim">{visible(item.text)}</p>
      {item.answer && <p className="faint verbatim">{readable(item.answer)}</p>}
    </div>
  );
}

function End({ item }: { item: EndItem }) {
  const { outcome, durationMs, costUsd, tokens, usedFallback, error } = item;
  const figures = [
    durationMs > 0 && duration(durationMs),
    costUsd + tokens > 0 && spent(costUsd, tokens),
    usedFallback && 'with its fallback',
  ];
  return (
    <>
      <p className={outcome === 'failed' ? 'run-end bad' : 'run-end'}>
        {outcome === 'answered' ? <CircleCheck /> : <CircleAlert />}
        {[OUTCOMES[outcome] ?? 'Ended', ...figures].filter(Boolean).join(' · ')}
        <Clock at={item.ts} />
      </p>
      {error && <p className="bad verbatim">{readable(error)}</p>}
    </>
  );
}
