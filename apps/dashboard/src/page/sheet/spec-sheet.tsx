import { X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { SpecDetail } from '../../api';
import { apiUrl } from '../data/request';
import { useStream } from '../data/stream';
import { useResource } from '../data/use-resource';
import { Boundary, Problems } from '../shell/problems';
import { leaveSheet, linksTo, type SpecAddress } from '../specs/spec-link';
import { Contents } from './contents';
import { SpecText } from './spec-text';

/** One spec, over the page. The browser keeps the focus inside. */
export function SpecSheet({ project, id }: SpecAddress) {
  const dialog = useRef<HTMLDialogElement>(null);
  const first = useRef({ project, id });
  useEffect(() => {
    const [opener, address] = [document.activeElement, first.current];
    dialog.current?.showModal();
    return () => {
      // Back removes the dialog without closing it, and the spec's card may have moved meanwhile.
      const isThere = opener?.isConnected && opener !== document.body;
      ((isThere ? opener : linksTo(address).at(-1)) as HTMLElement | undefined)?.focus();
    };
  }, []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      className="sheet"
      aria-label={`Spec ${id}`}
      onClose={leaveSheet}
      onMouseDown={(event) => event.target === dialog.current && close()}
    >
      <Details key={`${project}/${id}`} project={project} id={id} onClose={close} />
    </dialog>
  );
}

function Details({ project, id, onClose }: SpecAddress & { onClose: () => void }) {
  const { specsVersion, cost } =
    useStream().overview?.projects.find(({ name }) => name === project) ?? {};
  const { data, error } = useResource<SpecDetail>(
    `${apiUrl(project, 'specs', id)}?diff=no`,
    JSON.stringify([specsVersion, cost]),
  );
  // The focus starts on what scrolls, so the arrow keys work at once.
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => scroller.current?.focus(), []);
  return (
    <div ref={scroller} className="sheet-scroller" tabIndex={-1} data-scrolls>
      <div className="crumbs">
        <span className="faint clip project">{project} /</span>
        <code className="clip">{id}</code>
        {data && <Contents detail={data} />}
        <button className="icon-button" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </div>
      <div className="sheet-body">
        <Problems of={[error, ...(data?.problems ?? [])]} />
        <Boundary>{data && <SpecText project={project} detail={data} />}</Boundary>
        {!data && !error && <div className="skeleton" />}
      </div>
    </div>
  );
}
