import { fileURLToPath } from 'node:url';
import { messageOf } from '@citadel/plain-text';
import { startServer, type ServerOptions } from './server';

// This process is forked. Its settings come as a message, which keeps the token out of the process
// list and the environment. The channel closes however the parent dies.
type Settings = Omit<ServerOptions, 'pageDir' | 'builtinDir'>;

const fromDist = (path: string) => fileURLToPath(new URL(path, import.meta.url));

async function serve(settings: Settings): Promise<void> {
  const folders = { pageDir: fromDist('page'), builtinDir: fromDist('../../../config') };
  try {
    const { port } = await startServer({ ...settings, ...folders });
    process.send?.({ port });
  } catch (error) {
    process.send?.({ code: (error as NodeJS.ErrnoException).code, message: messageOf(error) });
  }
}

process.once('message', (settings: Settings) => void serve(settings));
process.once('disconnect', () => process.exit());
