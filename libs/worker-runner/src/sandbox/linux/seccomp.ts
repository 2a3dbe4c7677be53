const IS_ARM = process.arch === 'arm64';
const onThisChip = (x64: number, arm64: number) => (IS_ARM ? arm64 : x64);

/** The chips whose system calls are known here. */
export const CHIPS = ['x64', 'arm64'];

/** The numbers of Linux's system calls. */
export const CALLS = {
  close: onThisChip(3, 57),
  connect: onThisChip(42, 203),
  fcntl: onThisChip(72, 25),
  getsockopt: onThisChip(55, 209),
  io_uring_setup: 425,
  ioctl: onThisChip(16, 29),
  mount: onThisChip(165, 40),
  openat: onThisChip(257, 56),
  pidfd_getfd: 438,
  pidfd_open: 434,
  ppoll: onThisChip(271, 73),
  process_vm_readv: onThisChip(310, 270),
  process_vm_writev: onThisChip(311, 271),
  ptrace: onThisChip(101, 117),
  seccomp: onThisChip(317, 277),
  setsid: onThisChip(112, 157),
  socket: onThisChip(41, 198),
  socketpair: onThisChip(53, 199),
  wait4: onThisChip(61, 260),
};

/** One step of classic BPF: an operation, its value, and the steps to skip if it holds or not. */
type Step = [operation: number, value: number, ifTrue?: number, ifFalse?: number];

const [LOAD, AND, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x54, 0x15, 0x45, 0x06];
const [NUMBER, ARCH, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [UNIX, INET, INET6, NETLINK] = [1, 2, 10, 16];
const [STREAM, SEQPACKET, TYPE_BITS] = [1, 5, 0xf];
const [X32_BIT, NEW_LISTENER] = [0x40000000, 8];

const ALLOW: Step = [RETURN, 0x7fff0000];
const ASK_GUARD: Step = [RETURN, 0x7fc00000];
const NOT_PERMITTED: Step = [RETURN, 0x50000 | 1];
const NO_SUCH_CALL: Step = [RETURN, 0x50000 | 38];

const when = (value: number, ...then: Step[]): Step[] => [
  [IF_EQUAL, value, 0, then.length],
  ...then,
];

/** A datagram names its receiver each time that it is sent, which no filter can see. */
const allowIfConnected: Step[] = [
  [LOAD, SECOND_ARGUMENT],
  [AND, TYPE_BITS],
  ...when(STREAM, ALLOW),
  ...when(SEQPACKET, ALLOW),
];

/** The seccomp filter, in hex, for a command that gets its own Unix sockets, or none. */
export function filterFor(unixSockets: 'own' | 'none'): string {
  const isGuarded = unixSockets === 'own';
  const guarded = [
    ...when(CALLS.connect, ASK_GUARD),
    ...when(CALLS.socketpair, ...allowIfConnected, ASK_GUARD),
  ];
  const steps: Step[] = [
    // These three are other ways to make the same calls.
    [LOAD, ARCH],
    [IF_EQUAL, onThisChip(0xc000003e, 0xc00000b7), 1, 0],
    NO_SUCH_CALL,
    [LOAD, NUMBER],
    [IF_ANY_BIT, X32_BIT, 0, 1],
    NO_SUCH_CALL,
    ...when(CALLS.io_uring_setup, NO_SUCH_CALL),
    // A command must not take the guard's place.
    ...when(
      CALLS.seccomp,
      [LOAD, SECOND_ARGUMENT],
      [IF_ANY_BIT, NEW_LISTENER, 0, 1],
      NOT_PERMITTED,
      ALLOW,
    ),
    ...when(
      CALLS.socket,
      [LOAD, FIRST_ARGUMENT],
      ...[INET, INET6, NETLINK].flatMap((family) => when(family, ALLOW)),
      ...(isGuarded ? when(UNIX, ...allowIfConnected) : []),
      NOT_PERMITTED,
    ),
    ...(isGuarded ? guarded : []),
    ALLOW,
  ];
  return steps.map(encode).join('');
}

function encode([operation, value, ifTrue = 0, ifFalse = 0]: Step): string {
  const bytes = Buffer.from([operation, 0, ifTrue, ifFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes.toString('hex');
}
