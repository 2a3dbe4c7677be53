import { visible } from '@citadel/plain-text';
import { Clock } from '../text/time';
import type { Item } from './items';
import { StatusRow, toolName, Words } from './rows';
import { Transcript, type ViewProps } from './transcript';

/** A conversation: messages in Markdown, and one quiet line for each tool. */
export function ChatPanelView(props: ViewProps) {
  const { project, worker } = props;

  function row(item: Item) {
    if (item.kind === 'tool') {
      return (
        <p className={item.failed ? 'glance bad' : 'glance'} title={item.output}>
          <b>{toolName(item)}</b> {visible(item.summary)}
        </p>
      );
    }
    if (item.kind !== 'message') return <StatusRow project={project} item={item} />;
    return (
      <div className={item.fromOwner ? 'said owner' : 'said'}>
        <p className="byline">
          <b>{item.fromOwner ? 'You' : worker.label}</b> <Clock at={item.ts} />
        </p>
        <Words project={project} item={item} />
      </div>
    );
  }

  return <Transcript {...props} row={row} />;
}
