import { userInfo } from 'node:os';
import { join } from 'node:path';

/** Gitea refuses to run as root, and the user that it then runs as cannot enter root's home. */
const ALL_CACHES = process.getuid?.() === 0 ? '/var/cache' : join(userInfo().homedir, '.cache');

/** For what the tests need, and no other use of the project should have to download. */
export const CACHE = join(ALL_CACHES, 'citadel');
