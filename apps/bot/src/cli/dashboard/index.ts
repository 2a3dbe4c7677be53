import { dashboard as run } from './command';
import { enterHome } from '../enter-home';

export function dashboard(): Promise<void> {
  enterHome();
  return run();
}
