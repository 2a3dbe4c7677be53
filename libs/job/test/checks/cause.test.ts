import { causeIn } from '../../src/checks/cause';

test.each([
  ['Error: connect ECONNREFUSED 127.0.0.1:5432', 5432],
  ['Error: connect ECONNREFUSED ::1:6379', 6379],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', 5432],
  ['connection to server at "127.0.0.1", port 5433 failed: Connection refused', 5433],
  ['dial tcp 127.0.0.1:3306: connect: connection refused', 3306],
  ['dial tcp [::1]:3306: connect: connection refused', 3306],
  ['Error 111 connecting to localhost:6379. Connection refused.', 6379],
  ['PSQLException: Connection to localhost:5432 refused. Check that', 5432],
  [
    "curl: (7) Failed to connect to 127.0.0.1 port 8080 after 0 ms: Couldn't connect to server",
    8080,
  ],
  ['ConnectException: Connection refused: localhost/127.0.0.1:9092', 9092],
])('%j is a closed port', (line, port) => {
  expect(causeIn(`running\n${line}\ndone`)).toEqual({
    kind: 'port',
    port,
    line,
    text: expect.stringContaining(`add ${port} to "localPorts"`),
  });
});

test.each([
  ['sh: 1: jest: not found', 'tool', 'jest is not installed'],
  ['bash: line 1: mvn: command not found', 'tool', 'mvn is not installed'],
  ['make: gcc: No such file or directory', 'tool', 'gcc is not installed'],
  ['/usr/bin/python3: No module named pytest', 'tool', 'pytest is not installed'],
  ["Error: Cannot find module '@scope/pad/left'", 'package', 'package @scope/pad is'],
  ["E ModuleNotFoundError: No module named 'numpy'", 'package', 'package numpy is'],
  ["touch: cannot touch '/opt/x': Read-only file system", 'sandbox', 'The sandbox'],
  ['Error: getaddrinfo EAI_AGAIN example.com', 'sandbox', 'allowedHosts'],
])('%j names its cause and the mend', (line, kind, text) => {
  expect(causeIn(line)).toEqual({ kind, line, text: expect.stringContaining(text) });
});

test.each([
  "Error: Cannot find module './feature.js'",
  'bash: line 1: ./prove.sh: No such file or directory',
  'AssertionError: expected 404 to be 200: not found',
  'ok 3 - retries on ECONNREFUSED 127.0.0.1:1',
  '  ✔ reports EROFS (2ms)',
])('%j is about the code', (line) => {
  expect(causeIn(line)).toBeUndefined();
});
