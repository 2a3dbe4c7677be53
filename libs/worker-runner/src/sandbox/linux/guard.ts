import { CALLS, filterFor } from './seccomp';

/**
 * Runs a command so that it reaches its own Unix sockets, and none of the host's. No mount can do
 * that: a socket may appear in any folder, and a read-only one does not stop `connect`.
 *
 * The kernel hands each `connect` to a process outside the command's reach, which makes the call
 * in its place, so nothing can change between the check and the call. Where the kernel cannot do
 * that, the command gets no Unix socket at all.
 *
 * Arguments: the file in which to note what was refused, the file that exists while the sandbox is
 * held still, and the command.
 */
export const GUARD = String.raw`
my ($log, $held, @command) = @ARGV;
select undef, undef, undef, 0.005 while -e $held;
my %call = qw(${Object.entries(CALLS).flat().join(' ')});
my ($UNIX, $INET, $INET6, $SEQPACKET) = (1, 2, 10, 5);
my ($EBADF, $EAGAIN, $EFAULT, $EINVAL, $ECONNREFUSED) = (9, 11, 14, 22, 111);
my ($NONBLOCK, $CLOEXEC, $O_PATH) = (04000, 02000000, 010000000);
my ($RECEIVE, $SEND, $ADD_FD, $SOCKET_FILE) = (0xC0502100, 0xC0182101, 0x40182103, 0x89E0);
my ($NEW_LISTENER, $UNINTERRUPTED) = (8, 32);
my ($listener, %noted);

sub sys { my $name = shift; syscall($call{$name} + 0, @_) }
sub slurp { open(my $file, '<', $_[0]) or return ''; local $/; <$file> }
sub names_in { opendir(my $dir, $_[0]) or return; grep /^\d+$/, readdir $dir }
sub file_of { join ':', (stat "/proc/self/fd/$_[0]")[0, 1] }

sub install {
  my ($flags, $filter) = ($_[0], pack 'H*', $_[1]);
  sys('seccomp', 1, $flags, pack 'Sx6P', length($filter) / 8, $filter);
}

# A copy of another process's descriptor, or -1.
sub borrow {
  my $process = sys('pidfd_open', $_[0] + 0, 0);
  my $copy = sys('pidfd_getfd', $process, $_[1] + 0, 0);
  sys('close', $process);
  $copy;
}

# Reads into, or writes from, the last argument.
sub copy_memory {
  my ($how, $thread, $at, $size) = (@_[0 .. 2], length $_[3]);
  sys($how, $thread, pack('PQ', $_[3], $size), 1, pack('QQ', $at, $size), 1, 0) == $size;
}

sub note { syswrite LOG, "$_[0]\n" unless $noted{$_[0]}++ }

# Whether a process in the sandbox listens at this very file. A path could lead anywhere.
sub is_own {
  my $file = file_of($_[0]);
  my %listens = map { ("socket:[$_]", 1) } slurp('/proc/net/unix') =~ / 00010000 \w+ \w+ +(\d+)/g;
  for my $pid (%listens ? names_in('/proc') : ()) {
    my @all = names_in("/proc/$pid/fd");
    # A key agent hides its descriptors, but has few.
    for my $fd (@all ? grep { $listens{readlink "/proc/$pid/fd/$_"} } @all : 0 .. 15) {
      my $bound = sys('ioctl', borrow($pid, $fd), $SOCKET_FILE, 0);
      return 1 if $bound >= 0 && file_of($bound) eq $file;
    }
  }
  0;
}

# These three give an error's number, or 0.
sub connect_to { sys('connect', $_[0], $_[1], length $_[1]) ? $! + 0 : 0 }

sub connect_to_path {
  my ($socket, $path, $pid, $thread) = @_;
  chdir "/proc/$thread/cwd" and chroot "/proc/$thread/root" or return $! + 0;
  my $file = sys('openat', -100, $path =~ s{^/proc/self/}{/proc/$pid/}r, $O_PATH);
  return $! + 0 if $file < 0;
  return connect_to($socket, pack 'SZ*', $UNIX, "/proc/self/fd/$file") if is_own($file);
  note('socket ' . readlink("/proc/self/fd/$file") =~ tr/\n/ /r);
  $ECONNREFUSED;
}

sub connect_to_address {
  my ($socket, $address) = @_;
  my $error = connect_to($socket, $address);
  my ($family, $port) = unpack 'Sn', $address;
  my $host = $family == $INET ? substr $address, 4, 4 : $family == $INET6 && substr $address, 8, 16;
  my ($state, $size) = ("\0", pack 'L', 1);
  # Loopback answers at once, so TCP_INFO already says whether it is closed.
  if ($host =~ /^(\0{10}\xff\xff)?\x7f\0\0\x01\z|^\0+\x01?\z/
    && sys('getsockopt', $socket, 6, 11, $state, $size) == 0) {
    note((ord $state == 7 ? 'refused ' : 'reached ') . $port);
  }
  $error;
}

sub answer { sys('ioctl', $listener, $SEND, pack 'QqlL', $_[0], 0, -$_[1], 0) }

sub serve_connect {
  my ($id, $thread, $fd, $at, $size) = @_;
  return answer($id, $EINVAL) if ($size &= 0xffffffff) > 128;
  my $address = pack "x$size";
  copy_memory('process_vm_readv', $thread, $at, $address) or return answer($id, $EFAULT);
  my ($pid) = slurp("/proc/$thread/status") =~ /^Tgid:\s*(\d+)/m;
  my $socket = borrow($pid, $fd);
  return answer($id, $EBADF) if $socket < 0;
  my ($family, $path) = unpack 'SZ*', $address;
  my $has_path = $family == $UNIX && length $path;
  # What may wait, or changes its root, gets a process of its own.
  if (!$has_path && sys('fcntl', $socket, 3) & $NONBLOCK) {
    answer($id, connect_to_address($socket, $address));
  } elsif (!defined(my $child = fork)) {
    answer($id, $EAGAIN);
  } elsif (!$child) {
    my $error = $has_path ? connect_to_path($socket, $path, $pid, $thread)
      : connect_to_address($socket, $address);
    sys('close', $socket);
    answer($id, $error);
    exit;
  }
  sys('close', $socket);
}

# Either end of a datagram pair could send to any path. A packet pair works alike, and cannot.
sub serve_pair {
  my ($id, $thread, undef, $type, undef, $at) = @_;
  my $pair = pack 'x8';
  sys('socketpair', $UNIX, $SEQPACKET | $type & $NONBLOCK, 0, $pair) == 0 or return answer($id, $! + 0);
  my @given = map { sys('ioctl', $listener, $ADD_FD, pack 'QL4', $id, 0, $_, 0, $type & $CLOEXEC) }
    unpack 'l2', $pair;
  sys('close', $_) for unpack 'l2', $pair;
  answer($id, copy_memory('process_vm_writev', $thread, $at, pack 'l2', @given) ? 0 : $EFAULT);
}

# Until the command and all that it has left running have ended.
sub serve {
  $SIG{CHLD} = 'IGNORE';
  while (1) {
    my ($poll, $request) = (pack('lss', $listener, 1, 0), pack 'x80');
    sys('ppoll', $poll, 1, 0, 0, 0) > 0 or next;
    (unpack 'lss', $poll)[2] & 1 or return;
    sys('ioctl', $listener, $RECEIVE, $request) == 0 or next;
    my ($id, $thread, $number, @args) = unpack 'QLx4lx12Q4', $request;
    ($number == $call{connect} ? \&serve_connect : \&serve_pair)->($id, $thread, @args);
  }
}

my $starter = $$;
pipe(my $hear, my $tell) and pipe(my $wait, my $taken) or die "pipe: $!\n";
unless (fork // die "fork: $!\n") {
  exit if fork;
  $0 = 'sandbox guard';
  sys('setsid');
  close $_ for $tell, STDIN, STDOUT, STDERR;
  open LOG, '>>', $log;
  $listener = borrow($starter, <$hear> // exit);
  close $taken;
  serve() if $listener >= 0;
  exit;
}
wait;
close $taken;

my $probe = borrow(1, 0);
$listener = -1;
if ($probe >= 0) {
  sys('close', $probe);
  $listener = install($NEW_LISTENER | $UNINTERRUPTED, '${filterFor('own')}');
  $listener = install($NEW_LISTENER, '${filterFor('own')}') if $listener < 0;
}
if ($listener >= 0) { syswrite $tell, "$listener\n" }
else { install(0, '${filterFor('none')}') == 0 or die "seccomp: $!\n" }
close $tell;
<$wait>;
exec @command or die "$command[0]: $!\n";
`;
