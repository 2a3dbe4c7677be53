import { visible } from '@citadel/plain-text';
import type { Remark } from '../../sheet-api';
import { WithCode } from '../text/literal';
import { Mark } from '../text/mark';
import { goTo } from './contents';

type Where = Pick<Remark, 'file' | 'line'>;

const placeName = ({ file = '', line }: Where): string => visible(line ? `${file}:${line}` : file);

/** A file and a line. With `isInDiff`, it leads to the remark that stands there. */
export function Place({ of, isInDiff }: { of: Where; isInDiff?: boolean }) {
  const name = <code>{placeName(of)}</code>;
  if (!isInDiff) return <span className="place">{name}</span>;
  const selector = `[data-place="${CSS.escape(placeName(of))}"]`;
  return (
    <button className="place" onClick={() => goTo(document.querySelector(selector), 'center')}>
      {name}
    </button>
  );
}

export function RemarkRow({ remark, isInDiff }: { remark: Remark; isInDiff?: boolean }) {
  const { tone, label, text, file } = remark;
  return (
    <div className="remark">
      <Mark tone={tone} />
      <p className="markdown verbatim">
        {label && <b className={tone === 'note' ? undefined : tone}>{label}: </b>}
        <WithCode text={text} /> {file && <Place of={remark} isInDiff={isInDiff} />}
      </p>
    </div>
  );
}

/** A remark where it stands in the diff. The place is only named where its line is not shown. */
export function DiffNote({ remark, isOnItsLine }: { remark: Remark; isOnItsLine: boolean }) {
  return (
    <div className="diff-note" data-tone={remark.tone} data-place={placeName(remark)} tabIndex={-1}>
      <RemarkRow remark={isOnItsLine ? { ...remark, file: undefined } : remark} />
    </div>
  );
}
