"""The command: arguments in; text, files and an exit code out."""

import signal
from collections.abc import Sequence

ENDINGS = [x for name in ("SIGTERM", "SIGHUP") if (x := getattr(signal, name, None))]


def main(argv: Sequence[str] | None = None) -> int:
    # Each ends the run as Ctrl-C does, so that scratch files go. One that nohup ignores stays so.
    ending = [x for x in ENDINGS if signal.getsignal(x) == signal.SIG_DFL]
    for number in ending:
        signal.signal(number, signal.default_int_handler)
    try:
        from clusterscore.cli.run import run  # in here, as Ctrl-C may come during the imports

        return run(argv)
    except KeyboardInterrupt:
        return 130
    finally:
        for number in ending:
            signal.signal(number, signal.SIG_DFL)
