import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './cache.js';

const VERSION = '1.25';
const FOLDER = join(CACHE, `gitea-${VERSION}`);

export const GITEA = join(FOLDER, 'bin/gitea');
export const INSTALL_GITEA = `micromamba create -y -q -p ${FOLDER} --override-channels -c conda-forge gitea=${VERSION}`;
export const hasGitea = () => existsSync(GITEA);
