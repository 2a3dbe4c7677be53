import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Files, onCleanUp, scratchDir, writeFiles } from './scratch';

function tarball(folder: string, files: Files): Buffer {
  const dir = scratchDir();
  writeFiles(join(dir, folder), files);
  return execFileSync('tar', ['-czf', '-', folder], { cwd: dir, maxBuffer: Infinity });
}

/** A registry for npm and Cargo on loopback. Every package has the version 1.0.0. */
export async function packageRegistry() {
  const served = new Map<string, string | Buffer>();
  /** The paths of the packages that were fetched, in order. */
  const downloads: string[] = [];
  const server = createServer(({ url: path = '' }, response) => {
    const body = served.get(decodeURIComponent(path));
    if (Buffer.isBuffer(body)) downloads.push(path);
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  served.set('/crates/config.json', JSON.stringify({ dl: `${url}/crate/{crate}` }));

  return {
    url,
    downloads,
    /** The files in a home folder that send both tools here. */
    settings: {
      '.npmrc': `registry=${url}/\naudit=false\nfund=false\nupdate-notifier=false\n`,
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${url}/crates/"\n`,
    },

    /** Gives the package's entry for a `package-lock.json`. */
    publishToNpm: (name: string, files: Files, more: { scripts?: object; bin?: object } = {}) => {
      const manifest = { name, version: '1.0.0', ...more };
      const packed = tarball('package', { 'package.json': manifest, ...files });
      const integrity = `sha512-${createHash('sha512').update(packed).digest('base64')}`;
      const resolved = `${url}/${name}/-/${name}-1.0.0.tgz`;
      const versions = { '1.0.0': { ...manifest, dist: { tarball: resolved, integrity } } };
      served.set(new URL(resolved).pathname, packed);
      served.set(`/${name}`, JSON.stringify({ name, versions, 'dist-tags': { latest: '1.0.0' } }));
      const hasInstallScript = more.scripts && true;
      return { version: '1.0.0', resolved, integrity, hasInstallScript, bin: more.bin };
    },

    /** `name` has four letters or more. */
    publishCrate: (name: string, source: string) => {
      const packed = tarball(`${name}-1.0.0`, {
        'Cargo.toml': `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`,
        'src/lib.rs': source,
      });
      const cksum = createHash('sha256').update(packed).digest('hex');
      served.set(`/crate/${name}`, packed);
      served.set(
        `/crates/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`,
        JSON.stringify({ name, vers: '1.0.0', deps: [], features: {}, cksum }),
      );
    },
  };
}
