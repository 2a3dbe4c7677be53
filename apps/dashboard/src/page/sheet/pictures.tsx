import { visible } from '@citadel/plain-text';
import type { PageView } from '@citadel/spec-store';
import type { SpecDetail } from '../../api';
import { apiUrl } from '../data/request';

const SIDES = { before: 'Before', after: 'After' };

/** Each page that looks different, before and after the change. */
export function Pictures({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, work, evidence } = detail;
  if (!work?.views.length) return null;
  // The next result's pictures have the same names.
  const urlOf = (file: string) =>
    `${apiUrl(project, 'specs', spec.id, 'pictures', file)}?of=${evidence?.commit}`;
  return (
    <div data-part="Pictures" tabIndex={-1}>
      <h3>Pictures</h3>
      <div className="pictures">
        {work.views.map((view) => (
          <Pair key={`${view.screen} ${view.path}`} view={view} urlOf={urlOf} />
        ))}
      </div>
    </div>
  );
}

function Pair({ view, urlOf }: { view: PageView; urlOf: (file: string) => string }) {
  const { screen, width, change, after } = view;
  const path = visible(view.path);
  return (
    <figure className={screen}>
      <figcaption>
        <code>{path}</code>{' '}
        <span className="faint">
          {screen}, {width} px{!!after?.top && `, from ${after.top} px down`}
        </span>
      </figcaption>
      {(['before', 'after'] as const).map((side) => {
        const url = view[side] && urlOf(view[side].file);
        return (
          <div key={side}>
            <span className="faint">{SIDES[side]}</span>
            {url ? (
              <a href={url} target="_blank" rel="noreferrer">
                <img src={url} alt={`${path} on a ${screen}, ${side}`} />
              </a>
            ) : (
              <p className="hint">{change === 'new' ? 'A new page' : 'Could not be shown'}</p>
            )}
          </div>
        );
      })}
    </figure>
  );
}
