import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_DIR } from '../home/home';

interface Manifest {
  description: string;
  engines: { node: string };
  version: string;
}

export const { description, engines, version } = JSON.parse(
  readFileSync(join(PACKAGE_DIR, 'package.json'), 'utf8'),
) as Manifest;
