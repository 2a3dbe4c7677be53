import type { FileChange } from '@citadel/spec-store';
import { bold, code, rich, type Part } from '../text/rich';
import { count } from '../text/units';
import { fileName } from './file-names';

const FILES_SHOWN = 8;

/** The totals, and then a line for each of the first files. */
export function diffstat(files: FileChange[]): Part[] {
  const sum = (key: 'added' | 'removed') => files.reduce((total, file) => total + file[key], 0);
  return [
    bold(`${count(files.length, 'file')}, +${sum('added')} −${sum('removed')}`),
    ...files.slice(0, FILES_SHOWN).map((file) => rich`${code(fileName(file.path))} ${size(file)}`),
    files.length > FILES_SHOWN && `…and ${files.length - FILES_SHOWN} more`,
  ];
}

function size({ binary, added, removed, status, link }: FileChange): string {
  const amount = link ? 'symbolic link' : binary ? 'binary' : `+${added} −${removed}`;
  if (status !== 'modified') return `${amount}, ${status}`;
  return link || binary || added + removed > 0 ? amount : 'mode changed';
}
