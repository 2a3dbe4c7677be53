/** A remote's URL, taken apart. */
export interface Address {
  /** The origin of an HTTP remote. Others say nothing of the site's scheme and port. */
  origin?: URL;
  hostname: string;
  /** With no slash at either end, and no `.git`. */
  path: string;
}

const SCP_FORM = /^(?:[^@/]+@)?(\[[^\]]+\]|[^:/]+):(?!\/\/)(.+)$/;

/** Undefined for a folder on this machine. */
export function parseAddress(remoteUrl: string): Address | undefined {
  const url = URL.parse(remoteUrl.replace(SCP_FORM, 'ssh://$1/$2'));
  if (!url?.hostname) return undefined;
  return {
    origin: /^https?:$/.test(url.protocol) ? new URL(url.origin) : undefined,
    hostname: url.hostname.toLowerCase(),
    path: url.pathname.replace(/^\/+|(\.git)?\/*$/g, ''),
  };
}

/** The repository that `address` names on the site at `web`, if it is on that site. */
export function repositoryOn(web: URL, { origin, hostname, path }: Address) {
  const isThere = origin ? origin.host === web.host : hostname === web.hostname;
  const folder = `${web.pathname.replace(/^\/|\/$/g, '')}/`;
  const isInFolder = path.startsWith(folder);
  // Over SSH, the site's folder is no part of the path.
  if (!isThere || (origin && folder !== '/' && !isInFolder)) return undefined;
  const names = path.split('/');
  const depth = isInFolder && names.length > 2 ? folder.split('/').length - 1 : 0;
  const [owner, repo, more] = names.slice(depth);
  return owner && repo && !more ? { owner, repo } : undefined;
}
