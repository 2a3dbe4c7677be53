import { visible } from '@citadel/plain-text';
import { Fragment, useEffect, useRef, useState, type CSSProperties, type ReactNode } from 'react';
import { Code } from './code';
import { stretchesOf, type DiffLine, type Stretch } from './diffs';
import { count } from './units';

const SIGNS = { added: '+', removed: '−', same: '', note: '' };
const BLOCK_LINES = 80;
const LINES_AROUND_A_NOTE = 4;
const NEAR = '800px';

interface Props {
  lines: DiffLine[];
  path: string;
  shown: number;
  /** What to show beneath some of the lines. */
  notes?: ReadonlyMap<DiffLine, ReactNode>;
  /** It starts far down the page, so not even its first lines are drawn ahead. */
  isFar?: boolean;
}

/** A highlighted diff of one file. Until asked, only the first `shown` lines and those with notes. */
export function DiffLines({ lines, path, shown, notes, isFar }: Props) {
  const [opened, setOpened] = useState<Stretch[]>([]);
  const noted = lines.flatMap((line, index) => (notes?.has(line) ? index : []));
  const isShown = (index: number) =>
    index < shown ||
    opened.some(({ start, end }) => start <= index && index < end) ||
    noted.some((at) => Math.abs(at - index) <= LINES_AROUND_A_NOTE);
  const highest = lines.reduce(
    (most, line) => Math.max(most, line.before ?? 0, line.after ?? 0),
    0,
  );
  return (
    <div
      className={highest > 0 ? 'diff numbered' : 'diff'}
      style={{ '--digits': String(highest).length } as CSSProperties}
    >
      {stretchesOf(lines.length, isShown, BLOCK_LINES).map((stretch) => {
        const { start, end } = stretch;
        return stretch.isShown ? (
          <Block
            key={start}
            lines={lines.slice(start, end)}
            language={path.split(/[./]/).at(-1) ?? ''}
            notes={notes}
            isNeeded={(start === 0 && !isFar) || noted.some((at) => start <= at && at < end)}
          />
        ) : (
          <button key={start} className="more" onClick={() => setOpened([...opened, stretch])}>
            Show {count(end - start, 'more line')}
          </button>
        );
      })}
    </div>
  );
}

type BlockProps = Pick<Props, 'lines' | 'notes'> & { language: string; isNeeded: boolean };

/** Until the reader comes near, it is one plain text, which is cheap and can still be searched. */
function Block({ lines, language, notes, isNeeded }: BlockProps) {
  const box = useRef<HTMLDivElement>(null);
  const [wasNear, setWasNear] = useState(false);
  const isDrawn = isNeeded || wasNear;
  useEffect(() => {
    if (isDrawn || !box.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setWasNear(true),
      { root: box.current.closest('[data-scrolls]'), rootMargin: NEAR },
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [isDrawn]);

  if (!isDrawn) {
    return (
      <div ref={box} className="plain" style={{ '--lines': lines.length } as CSSProperties}>
        {visible(lines.map(({ text }) => text).join('\n'))}
      </div>
    );
  }
  return lines.map((line, index) => (
    <Fragment key={index}>
      <div className={`line ${line.kind}`}>
        <span className="number" data-number={line.before} />
        <span className="number" data-number={line.after} />
        <span className="sign">{SIGNS[line.kind]}</span>
        <code>
          <Code text={visible(line.text)} language={line.kind === 'note' ? '' : language} />
        </code>
      </div>
      {notes?.get(line)}
    </Fragment>
  ));
}
