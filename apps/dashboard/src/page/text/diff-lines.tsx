import { visible } from '@citadel/plain-text';
import { useState } from 'react';
import { Code } from './code';
import type { DiffLine } from './diffs';
import { count } from './units';

const SIGNS = { added: '+', removed: '−', same: '', note: '' };
const LINES_A_CLICK = 1000;

/** A highlighted diff of one file. Of a long one, the first `shown` lines until asked. */
export function DiffLines(props: { lines: DiffLine[]; path: string; shown: number }) {
  const { lines, path } = props;
  const [shown, setShown] = useState(props.shown);
  const language = path.split(/[./]/).at(-1) ?? '';
  const numbered = lines.some((line) => line.number);
  return (
    <div className="diff">
      {lines.slice(0, shown).map(({ kind, text, number }, index) => (
        <div key={index} className={kind}>
          {numbered && <span className="number">{number}</span>}
          <span className="sign">{SIGNS[kind]}</span>
          <code>{kind === 'note' ? text : <Code text={visible(text)} language={language} />}</code>
        </div>
      ))}
      {lines.length > shown && (
        <button className="more" onClick={() => setShown(shown + LINES_A_CLICK)}>
          Show {count(Math.min(lines.length - shown, LINES_A_CLICK), 'more line')}
        </button>
      )}
    </div>
  );
}
