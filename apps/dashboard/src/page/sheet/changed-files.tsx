import { mark, visible } from '@citadel/plain-text';
import { ChevronRight, MessageSquare } from 'lucide-react';
import { memo, useMemo, useRef, useState, type ReactNode } from 'react';
import type { SpecDetail } from '../../api';
import type { ChangedFile, ChangesView } from '../../sheet-api';
import { apiUrl } from '../data/request';
import { useResource } from '../data/use-resource';
import { Problems } from '../shell/problems';
import { DiffLines } from '../text/diff-lines';
import { hunkLines, type DiffLine } from '../text/diffs';
import { count } from '../text/units';
import { DiffNote } from './remark';

const LINES_SHOWN = 400;
const FILES_SHOWN = 200;
const FILES_NEAR = 3;

/** A line break in a name would pass for a space. */
const fileName = (path: string) => visible(path).replace(/[\n\t]/g, mark);

/** The result's diff. It is fetched apart from the sheet, and anew only when the evidence changes. */
export function ChangedFiles({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, evidence } = detail;
  if (!evidence?.changes?.files.length) return null;
  return <Files url={apiUrl(project, 'specs', spec.id, 'changes')} version={evidence.updatedAt} />;
}

const Files = memo(function Files({ url, version }: { url: string; version: string }) {
  const { data, error } = useResource<ChangesView>(url, version);
  const box = useRef<HTMLDivElement>(null);
  const [isFolded, setFolded] = useState(false);
  const [most, setMost] = useState(FILES_SHOWN);
  const { files = [] } = data ?? {};
  const shown = files.filter(({ remarks }, index) => index < most || remarks.length > 0);

  function foldAll() {
    for (const file of box.current?.querySelectorAll('details') ?? []) file.open = isFolded;
    setFolded(!isFolded);
  }

  return (
    <div ref={box} className="spec-changes" data-part="Changes" tabIndex={-1}>
      <header>
        <h3>Changes</h3> <span className="faint">{data?.total}</span>
        {files.length > 1 && (
          <button className="more" onClick={foldAll}>
            {isFolded ? 'Unfold all' : 'Fold all'}
          </button>
        )}
      </header>
      <Problems of={[error]} />
      {!data && !error && <div className="skeleton" />}
      {data?.isCut && <p className="reason">This is only the start of a larger diff.</p>}
      {shown.map((file, index) => (
        <FileBox key={file.path} file={file} isFar={index >= FILES_NEAR} />
      ))}
      {shown.length < files.length && (
        <button className="more" onClick={() => setMost(most + FILES_SHOWN)}>
          Show more: {count(files.length - shown.length, 'file')} left
        </button>
      )}
    </div>
  );
});

const FileBox = memo(function FileBox({ file, isFar }: { file: ChangedFile; isFar: boolean }) {
  const { path, renamedFrom, added, removed, labels, warnings, remarks, hunks } = file;
  const { lines, notes, elsewhere } = useMemo(() => withNotes(file), [file]);
  return (
    <details className="file" open>
      <summary>
        <ChevronRight className="chevron" />
        <code className="name">
          {renamedFrom && <span className="faint">{fileName(renamedFrom)} → </span>}
          {fileName(path)}
        </code>
        <span className="tags">
          {labels.map((label) => (
            <span key={label} className="tag faint">
              {label}
            </span>
          ))}
          {warnings.map((warning) => (
            <span key={warning} className="tag warn">
              {warning}
            </span>
          ))}
          {remarks.length > 0 && (
            <span className="tag busy">
              <MessageSquare /> {count(remarks.length, 'remark')}
            </span>
          )}
        </span>
        {added + removed > 0 && (
          <span className="counts">
            <span className="good">+{added}</span> <span className="bad">−{removed}</span>
          </span>
        )}
      </summary>
      {elsewhere}
      {hunks === undefined && <p className="missing faint">The stored diff lacks this file.</p>}
      {lines.length > 0 && (
        <DiffLines lines={lines} path={path} shown={LINES_SHOWN} notes={notes} isFar={isFar} />
      )}
    </details>
  );
});

/** A file's lines with the remarks on each, and those on lines that the diff does not show. */
function withNotes({ path, hunks = '', remarks }: ChangedFile) {
  const lines = hunkLines(hunks);
  const notes = new Map<DiffLine, ReactNode[]>();
  const elsewhere: ReactNode[] = [];
  for (const [index, remark] of remarks.entries()) {
    const hasLine = remark.line !== undefined && remark.file === path;
    const line = hasLine ? lines.find(({ after }) => after === remark.line) : undefined;
    const note = <DiffNote key={index} remark={remark} isOnItsLine={!!line} />;
    if (line) notes.set(line, [...(notes.get(line) ?? []), note]);
    else elsewhere.push(note);
  }
  return { lines, notes, elsewhere };
}
