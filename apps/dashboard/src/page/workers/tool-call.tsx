import { visible } from '@citadel/plain-text';
import { useMemo } from 'react';
import { DiffLines } from '../text/diff-lines';
import { editLines } from '../text/diffs';
import { Output } from '../text/output';
import { textOf, type ToolItem } from './items';
import { toolName } from './rows';

type Input = Record<string, unknown>;

/** What these give back is the project's own text, which would bury the work. */
const QUIET_TOOLS = /^(Read|Glob|Grep|WebFetch|WebSearch|ToolSearch|TodoWrite)$/;

/** One use of a tool: a command and its output, an edit as a diff, or a line. */
export function ToolCall({ item }: { item: ToolItem }) {
  const input = useMemo(() => Object(item.input) as Input, [item.input]);
  const edit = useMemo(() => editsOf(item.tool, input).flatMap(editLines), [item.tool, input]);
  const command = item.tool === 'Bash' ? textOf(input.command) || item.summary : undefined;
  const quiet = !item.failed && QUIET_TOOLS.test(item.tool);
  const edited = item.failed === false && edit.length > 0;
  return (
    <>
      <p className={item.failed ? 'call failed' : 'call'}>
        <b>{command === undefined ? toolName(item) : '$'}</b>
        <span className={command === undefined ? 'faint' : 'verbatim'}>
          {visible(command ?? item.summary)}
        </span>
        {item.failed && <span className="bad">failed</span>}
        {item.failed === undefined && edit.length > 0 && <span className="warn">not done</span>}
      </p>
      {edited && <DiffLines lines={edit} path={textOf(input.file_path)} shown={14} />}
      {item.output && !quiet && !edited && <Output text={item.output} shown={10} />}
    </>
  );
}

function editsOf(tool: string, input: Input): { before: string; after: string }[] {
  if (tool === 'Write') return [{ before: '', after: textOf(input.content) }];
  if (tool === 'NotebookEdit') return [{ before: '', after: textOf(input.new_source) }];
  if (tool !== 'Edit') return [];
  return [{ before: textOf(input.old_string), after: textOf(input.new_string) }];
}
