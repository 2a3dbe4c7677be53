import { visible } from '@citadel/plain-text';
import type { Changes } from '@citadel/spec-store';
import { ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import { DiffLines } from '../text/diff-lines';
import { fileDiffs, type FileDiff } from '../text/diffs';
import { count } from '../text/units';

const FILES_OPEN = 10;

/** The paths that deserve a second look, and what to call them. */
const FLAGS = [
  ['secrets', 'holds a secret'],
  ['outsideSpec', 'not in the spec'],
  ['checkScripts', 'changes a check'],
  ['citadelConfig', 'Citadel’s config'],
] as const;

export function ChangedFiles({ diff, changes }: { diff: string; changes?: Changes }) {
  const files = useMemo(() => fileDiffs(diff), [diff]);
  return (
    <div className="spec-changes">
      <h3>
        Changes{' '}
        <span className="faint">{count(changes?.files.length ?? files.length, 'file')}</span>
      </h3>
      {changes?.diffCut && <p className="reason">This is only the start of a larger diff.</p>}
      {!!changes?.unchanged.length && (
        <p className="reason">Listed but unchanged: {visible(changes.unchanged.join(', '))}</p>
      )}
      {!!changes?.leftOut?.length && (
        <p className="reason">
          Written but ignored, so left out: {visible(changes.leftOut.join(', '))}
        </p>
      )}
      {files.map((file, index) => (
        <ChangedFile key={index} file={file} changes={changes} startsOpen={index < FILES_OPEN} />
      ))}
    </div>
  );
}

function ChangedFile(props: { file: FileDiff; changes?: Changes; startsOpen: boolean }) {
  const { file, changes } = props;
  const [open, setOpen] = useState(props.startsOpen);
  const counts = changes?.files.find(({ path }) => path === file.path);
  return (
    <details className="boxed" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight className="chevron" />
        <code>{visible(file.path)}</code>
        {FLAGS.filter(([list]) => changes?.[list]?.includes(file.path)).map(([list, name]) => (
          <span key={list} className="tag warn">
            {name}
          </span>
        ))}
        {counts && (
          <span className="aside">
            <span className="good">+{counts.added}</span>{' '}
            <span className="bad">−{counts.removed}</span>
          </span>
        )}
      </summary>
      {open && <DiffLines {...file} shown={200} />}
    </details>
  );
}
