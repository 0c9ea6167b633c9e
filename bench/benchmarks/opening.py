"""Opening a core: listing its classes reads the tables but not the heap."""

from .figures import Figure
from .measure import command_seconds
from .workload import Workload


def run(workload: Workload) -> list[Figure]:
    ours = command_seconds(workload.analyzer("classes", workload.large), workload.runs)
    jhsdb = command_seconds(workload.jhsdb(workload.large, "jstack"), workload.runs)
    return [Figure("opening a core (classes)", ours, "jhsdb jstack", jhsdb, "s", 20)]
