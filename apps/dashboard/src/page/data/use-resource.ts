import { messageOf } from '@citadel/plain-text';
import { useEffect, useRef, useState } from 'react';
import { getJson } from './request';
import { useIsLive } from './stream';

export interface Resource<T> {
  data?: T;
  error?: string;
}

/** Fetches anew when `version` changes and after a reconnect. The last good data stays meanwhile. */
export function useResource<T>(url: string, version: string | number): Resource<T> {
  const [resource, setResource] = useState<Resource<T>>({});
  const requests = useRef({ sent: 0, shown: 0 });
  const live = useIsLive();

  useEffect(() => {
    if (!live) return;
    const number = ++requests.current.sent;
    const show = (next: Resource<T>) => {
      if (number < requests.current.shown) return;
      requests.current.shown = number;
      setResource(({ data }) => ({ data, ...next }));
    };
    getJson<T>(url).then(
      (data) => show({ data }),
      (error: unknown) => show({ error: messageOf(error) }),
    );
  }, [url, version, live]);

  return resource;
}
