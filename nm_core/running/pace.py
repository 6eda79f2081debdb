"""Refuses a run that would take too long, from the pace of its first seconds.

No formula could: the cost follows the axes and the histories that a program turns out to need.
"""

from time import monotonic

from nm_core.diagnostics import error
from nm_core.plugins.backend import Job

_WINDOW = 1.0
_FEWEST_REPORTS = 4
_LATE_WINDOWS = 3
"""One wait, as for a kernel to compile, must not pass for the pace."""
_TRIAL = 0.1
"""After this share of the time allowed, a run has too much to lose and is left to finish."""
_NEARLY_DONE = 1e-6


class Pace:
    """Follows one piece of work."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._started = self._since = monotonic()
        self._done = 0.0
        self._reports = self._late = 0

    def advance(self, done: float) -> None:
        """Like `check`, and tells the job's monitor."""
        self._job.monitor.advance(done)
        self.check(done)

    def check(self, done: float) -> None:
        """Takes the share that is finished, and raises if the rest would outlast `job.hours`."""
        self._reports += 1
        if (now := monotonic()) - self._since < _WINDOW or self._reports < _FEWEST_REPORTS:
            return
        job, gained = self._job, done - self._done
        judged = gained > 0 and done < 1 - _NEARLY_DONE
        hours = (1 - done) / gained * (now - self._since) / 3600 if judged else 0
        self._late = self._late + 1 if hours > job.hours else 0
        self._since, self._done, self._reports = now, done, 0
        if self._late >= _LATE_WINDOWS and now - self._started < _TRIAL * 3600 * job.hours:
            about = f"{float(f'{hours:.2g}'):,g}"
            raise error("exec.too-long", job.entry.routine.span, hours=about, limit=job.hours)
