import { visible } from '@citadel/plain-text';
import type { SpecStatus } from '@citadel/spec-store';
import { useRef, useState, type KeyboardEvent } from 'react';
import { flushSync } from 'react-dom';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { SpecView } from '../../api';
import { Clock } from '../text/time';
import { indexAfter } from './arrow-keys';
import { PullMark } from './pull';
import { SpecLink } from './spec-link';
import { Standing, StatusIcon, STATUSES } from './status';

/** The height of a card whose title takes one line. */
const CARD_PX = 69;

interface Props {
  project: string;
  status: SpecStatus;
  specs: SpecView[];
}

/** The specs of one status. It is one Tab stop, and the arrow keys move within it. */
export function Column({ project, status, specs }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [stopId, setStopId] = useState<string>();
  const stop = Math.max(
    specs.findIndex(({ id }) => id === stopId),
    0,
  );

  function onKeyDown(event: KeyboardEvent) {
    const next = indexAfter(event, stop, specs.length);
    if (next === undefined) return;
    event.preventDefault();
    flushSync(() => setStopId(specs[next]?.id));
    list.current?.scrollToIndex(next, { align: 'nearest' });
    box.current?.querySelector<HTMLElement>('[tabindex="0"]')?.focus({ preventScroll: true });
  }

  return (
    <div className="column" role="group" aria-label={STATUSES[status].name}>
      <h4>
        <StatusIcon status={status} /> {STATUSES[status].name}
        <span className="faint">{specs.length}</span>
      </h4>
      <div ref={box} className="cards" onKeyDown={onKeyDown}>
        <Virtualizer
          ref={list}
          data={specs}
          itemSize={CARD_PX}
          keepMounted={specs.length > 0 ? [stop] : []}
        >
          {(spec, index) => (
            <div key={spec.id} className="slot">
              <SpecLink
                className="card"
                project={project}
                id={spec.id}
                tabIndex={index === stop ? 0 : -1}
                onFocus={() => setStopId(spec.id)}
              >
                <span className="title">{visible(spec.title)}</span>
                <span className="meta">
                  <code className="clip">{visible(spec.id)}</code>
                  <Standing project={project} spec={spec} />
                  <Clock at={spec.updatedAt} short />
                </span>
                <PullMark spec={spec} />
              </SpecLink>
            </div>
          )}
        </Virtualizer>
      </div>
      {specs.length === 0 && <p className="none">None</p>}
    </div>
  );
}
