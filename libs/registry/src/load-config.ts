import type { Config, ConfigLocation } from './config';
import { foldersOf, readLayers, type Layer } from './files/layers';
import { resolveSettings } from './resolve/settings';
import { resolveWorkers } from './resolve/workers';

/** Reads the configuration once, with no watching. Throws a `RegistryError` if it is broken. */
export function loadConfig(location: ConfigLocation): Config {
  return resolveConfig(readLayers(foldersOf(location)));
}

export function resolveConfig(layers: Layer[]): Config {
  const workers = resolveWorkers(layers);
  return deepFreeze({ workers, settings: resolveSettings(layers, workers) });
}

function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}
