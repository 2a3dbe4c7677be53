import { ArrowDown } from 'lucide-react';
import { use, useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { ProjectView, WorkerView } from '../../api';
import { NextStep } from '../shell/next-step';
import { Boundary } from '../shell/problems';
import type { Item } from './items';
import { colourOfJob, JobName, PodSpecs } from './job-name';
import type { WorkerStream } from './use-sse-stream';

/** The height of `.history`, which stands above the rows. */
const HISTORY_PX = 36;
/** The height of `.job-bar`, which covers them. */
const JOB_BAR_PX = 28;
const NEAR_TOP_PX = 300;
const NEAR_END_PX = 24;

export interface ViewProps {
  project: ProjectView;
  worker: WorkerView;
  stream: WorkerStream;
}

/** Draws only the rows in view, stays at the end while the reader is there, and loads on scroll. */
export function Transcript({
  project,
  worker,
  stream,
  row,
}: ViewProps & { row: (item: Item) => ReactNode }) {
  const { items, history, error, loadOlder, trim } = stream;
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const last = useRef({ top: 0, height: 0 });
  const [pinned, setPinned] = useState(true);
  /** The job of the topmost row, whose name has scrolled away. */
  const [topJob, setTopJob] = useState<string>();
  const specs = use(PodSpecs);

  // When rows come or go at the start, the place is kept from the end.
  const [drawn, setDrawn] = useState({ items, shift: false });
  if (drawn.items !== items) setDrawn({ items, shift: drawn.items[0]?.id !== items[0]?.id });

  useLayoutEffect(() => {
    const [box, rows] = [scroller.current, content.current];
    if (!pinned || !box || !rows) return;
    const observer = new ResizeObserver(() => {
      box.scrollTo({ top: box.scrollHeight });
      last.current = { top: box.scrollTop, height: box.scrollHeight };
    });
    for (const element of [box, rows]) observer.observe(element);
    return () => observer.disconnect();
  }, [pinned]);

  useEffect(() => {
    if (pinned) trim();
  }, [items, pinned, trim]);

  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    const upwards = scrollTop < last.current.top;
    const downwards = scrollTop > last.current.top;
    // When rows are measured or dropped, the list moves the view by itself.
    const byReader = scrollHeight === last.current.height;
    last.current = { top: scrollTop, height: scrollHeight };
    if (atEnd ? upwards || downwards : upwards && byReader) setPinned(atEnd);
    if (upwards && scrollTop < NEAR_TOP_PX && history === 'more') loadOlder();
    const top = scrollTop > HISTORY_PX ? list.current?.findItemIndex(scrollTop + JOB_BAR_PX) : -1;
    setTopJob(items[top ?? -1]?.specId);
  }

  /** A row that the reader unfolds is no news at the end, and grows downwards from where it is. */
  function onClick(box: HTMLElement, target: Element) {
    const unfolded = target.closest('button, summary')?.closest('.row');
    if (!unfolded) return;
    setPinned(false);
    const { scrollTop } = box;
    // A scroll that ended just now is yet to be reported, and must not pin the view again.
    last.current.top = scrollTop;
    // This hears of the new size after the list, which moves the view to keep later rows still.
    const observer = new ResizeObserver(() => {
      observer.disconnect();
      box.scrollTo({ top: scrollTop });
    });
    observer.observe(unfolded);
  }

  const empty = items.length === 0 && history === 'complete';
  return (
    <div className="transcript">
      <div
        ref={scroller}
        className="scroller"
        role="group"
        aria-label={`Log of ${worker.label}`}
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
        onClickCapture={(event) => onClick(event.currentTarget, event.target as Element)}
      >
        <div ref={content} className="rows">
          <div className="history">
            {history === 'loading' && 'Loading…'}
            {history === 'more' && <button onClick={loadOlder}>Load earlier</button>}
            {history === 'failed' && (
              <button className="clip" title={error} onClick={loadOlder}>
                Try again: {error}
              </button>
            )}
            {history === 'complete' && !empty && 'Start of the log'}
          </div>
          <Virtualizer
            ref={list}
            data={items}
            shift={drawn.shift}
            startMargin={HISTORY_PX}
            scrollRef={scroller}
          >
            {(item) => (
              <div
                key={item.id}
                className={`row ${item.kind} ${item.specId ? `job ${colourOfJob(specs, item.specId)}` : ''}`}
              >
                <Boundary>{row(item)}</Boundary>
              </div>
            )}
          </Virtualizer>
        </div>
      </div>
      {topJob && (
        <p className="job-bar">
          <JobName project={project.name} specId={topJob} />
        </p>
      )}
      {empty && (
        <div className="empty">
          <strong>Nothing from {worker.label} yet</strong>
          <p>Choose it in your chat, then send your message.</p>
          <NextStep
            project={project.name}
            card={{ kind: 'workers' }}
            commands={[`/w ${worker.id}`]}
          />
        </div>
      )}
      {!pinned && (
        <button className="to-end" onClick={() => setPinned(true)}>
          <ArrowDown /> Latest
        </button>
      )}
    </div>
  );
}
