import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';

const VERSION = '1.25';
/** Gitea refuses to run as root, and the user that it then runs as cannot enter root's home. */
const CACHE = process.getuid?.() === 0 ? '/var/cache' : join(userInfo().homedir, '.cache');
const FOLDER = join(CACHE, 'citadel', `gitea-${VERSION}`);

export const GITEA = join(FOLDER, 'bin/gitea');
export const INSTALL_GITEA = `micromamba create -y -q -p ${FOLDER} --override-channels -c conda-forge gitea=${VERSION}`;
export const hasGitea = () => existsSync(GITEA);
