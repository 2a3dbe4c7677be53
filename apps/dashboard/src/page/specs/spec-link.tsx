import { sheetPath } from '@citadel/bot-status';
import type { ComponentProps } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';

export interface SpecAddress {
  project: string;
  id: string;
}

/** Marks a sheet's entry in the browser's history as one that has the board before it. */
const OVER_BOARD = 'over-board';

/** The spec whose own address this is. */
export function specAt(path: string): SpecAddress | undefined {
  const [, project, id] = /^\/projects\/([^/]+)\/specs\/([^/]+)\/?$/.exec(path) ?? [];
  if (!project || !id) return undefined;
  return { project: decodeURIComponent(project), id: decodeURIComponent(id) };
}

export const linksTo = ({ project, id }: SpecAddress): HTMLElement[] => [
  ...document.querySelectorAll<HTMLElement>(`a[href="${sheetPath(project, id)}"]`),
];

type Props = SpecAddress & Omit<ComponentProps<'a'>, 'href' | 'ref' | 'onClick'>;

/** Opens a spec's sheet. However many specs it goes on to show, it is one entry of the history. */
export function SpecLink({ project, id, ...rest }: Props) {
  const href = sheetPath(project, id);
  return (
    <Link
      {...rest}
      href={href}
      onClick={(event) => {
        event.preventDefault();
        const replace = !!specAt(location.pathname);
        navigate(href, { replace, state: replace ? (history.state as unknown) : OVER_BOARD });
      }}
    />
  );
}

/** Goes to the board so that Back does not lead to the sheet again. */
export function leaveSheet(): void {
  if (history.state === OVER_BOARD) history.back();
  else navigate('/', { replace: true });
}
