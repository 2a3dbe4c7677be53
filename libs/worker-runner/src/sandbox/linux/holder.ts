import { CALLS } from './seccomp';

/**
 * The part of the keeper that holds every other thread of its sandbox still, as a debugger does.
 * SIGSTOP would not do, since a timer of the command's own can send it SIGCONT. And the keeper is
 * the one process that a command cannot end without ending itself.
 */
export const HOLDER = String.raw`
my ($DETACH, $SEIZE, $INTERRUPT, $ANY_THREAD_NOW) = (17, 0x4206, 0x4207, 0x40000001);
# %stopped has the signal that each thread was about to get, or 0.
my (%traced, %stopped);

sub ptrace { syscall(${CALLS.ptrace}, $_[0], $_[1] + 0, 0, $_[2] + 0) == 0 }
sub slurp { open(my $file, '<', $_[0]) or return ''; local $/; <$file> }
sub names_in { opendir(my $dir, $_[0]) or return; grep /^\d+$/, readdir $dir }
sub newest_pid { (split ' ', slurp('/proc/loadavg'))[4] }
sub pause { select undef, undef, undef, $_[0] }

sub collect {
  my $packed = pack 'x4';
  while ((my $thread = syscall(${CALLS.wait4}, -1, $packed, $ANY_THREAD_NOW, 0)) > 0) {
    my $status = unpack 'L', $packed;
    if (($status & 0xff) == 0x7f) { $stopped{$thread} = $status >> 16 ? 0 : $status >> 8 }
    else { delete $_->{$thread} for \%traced, \%stopped }
  }
}

# A thread that has yet to stop stays in %traced, for the next call.
sub let_go {
  collect();
  ptrace($DETACH, $_, delete $stopped{$_}) and delete $traced{$_} for keys %stopped;
}

# Tells each thread that can still act to stop, and gives their states.
sub interrupt_all {
  my @states;
  for my $pid (reverse grep { $_ != 1 } names_in('/proc')) {
    my @threads = names_in("/proc/$pid/task") or push @states, 'gone';
    for my $thread (@threads) {
      my ($state, $tracer) = slurp("/proc/$thread/status") =~ /^State:\s*(\S).*^TracerPid:\s*(\d+)/ms;
      next if $state eq 'Z' || $state eq 't' && $tracer == 1;
      ptrace($SEIZE, $thread);
      $traced{$thread} = 1 if ptrace($INTERRUPT, $thread);
      push @states, $state;
    }
  }
  @states;
}

# Whether all has come to a stop, with nothing new started meanwhile.
sub hold {
  my $deadline = time + 5;
  for (my $round = 1; time <= $deadline; $round++) {
    my $newest = newest_pid();
    my @states = interrupt_all();
    return 1 if !@states && $newest == newest_pid();
    # One may be waiting for another that is held, as after vfork.
    let_go() if $round % 20 == 0 && grep { $_ eq 'D' } @states;
    pause($round < 20 ? 0.001 : 0.005);
  }
  0;
}
`;
