import { HOLDER } from './holder';
import { CALLS } from './seccomp';

/**
 * The first process of a sandbox. It mounts the overlays, and passes each connection to one of its
 * ports on to the gateway. When it ends, the kernel ends every other process in there.
 *
 * It is Perl, which makes system calls that Node cannot, and text, so that it survives bundling.
 * Arguments: the sandbox's folder, `outlive` or `end` for when the host is gone, the ports, and
 * for each overlay the folder to show and the one that takes the changes.
 * On its input, `h` has it hold all else still and answer 1 or 0, and `g` has it let go.
 */
export const KEEPER = String.raw`
my ($dir, $without_host, $ports, @overlays) = @ARGV;
my $MOUNT = ${CALLS.mount};
my ($INET, $INET6, $STREAM) = (2, 10, 1);
${HOLDER}
sub mount {
  my ($type, $target, $options) = @_;
  syscall($MOUNT, $type, $target, $type, 0, $options) == 0;
}

# By descriptor, since a comma or a colon in a path would split the options.
sub overlay {
  my ($view, $lower, $upper, $work) = @_;
  mkdir $_ for $view, $upper, $work;
  my @handles = map { open(my $handle, '<', $_) or return 0; $handle } $lower, $upper, $work;
  chmod((stat $lower)[2] & 07777 | 0700, $upper);
  my @paths = map { '/proc/self/fd/' . fileno $_ } @handles;
  # Unless it is volatile, its end syncs the whole disk, whoever has written there.
  mount('overlay', $view, sprintf 'lowerdir=%s,upperdir=%s,workdir=%s,userxattr,volatile', @paths);
}

chdir $dir and mkdir 'views' and mount('tmpfs', 'views', '') or die "Cannot mount in $dir: $!\n";
my @mounted;
for (my $n = 0; my ($lower, $upper) = splice @overlays, 0, 2; $n++) {
  # Some file systems cannot take an overlay's changes, such as a container's. Memory can.
  push @mounted, $n if overlay("views/$n", $lower, $upper, "work-$n")
    || overlay("views/$n", $lower, "views/upper-$n", "views/work-$n");
}

my @listeners;
for my $port (split /,/, $ports) {
  my %loopback = ($INET => pack('SnC4x8', $INET, $port, 127, 0, 0, 1),
    $INET6 => pack('Snx19Cx4', $INET6, $port, 1));
  for my $family (keys %loopback) {
    socket(my $socket, $family, $STREAM, 0) or next;
    setsockopt($socket, 6, 1, 1); # TCP_NODELAY
    push @listeners, [$socket, $port] if bind($socket, $loopback{$family}) && listen($socket, 511);
  }
}

$SIG{CHLD} = 'IGNORE';
syswrite STDOUT, "[" . join(',', @mounted) . "]\n";
my $is_holding;
while (1) {
  $is_holding ? collect() : let_go();
  my $ready = '';
  vec($ready, $_, 1) = 1 for 0, map { fileno $_->[0] } @listeners;
  select($ready, undef, undef, %traced ? 0.02 : undef) > 0 or next;
  if (vec($ready, 0, 1)) {
    sysread(STDIN, my $order, 1) or last;
    $is_holding = $order eq 'h' && hold();
    syswrite STDOUT, $is_holding ? "1\n" : "0\n" if $order eq 'h';
  }
  for (grep { vec($ready, fileno $_->[0], 1) } @listeners) {
    accept(my $client, $_->[0]) or next;
    next if fork // 1;
    open STDIN, '+<&', $client;
    exec 'socat', '-b', 65536, '-t', 600, 'FD:0,shut-down', "UNIX-CONNECT:port-$_->[1]";
    exit 1;
  }
}
let_go(), sleep 1 while $without_host eq 'outlive' && kill 0, -1;
`;
