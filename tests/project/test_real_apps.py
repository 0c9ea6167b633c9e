"""A slice of scripts/real-apps. Its rules hold at every instant of a healthy program."""

import random

from analyzer import PROGRAM
from realapps.campaign import Run, examine_run
from realapps.tomcat import Tomcat


def test_tomcat_under_load_with_a_session_leak(need_jdk):
    run = Run(Tomcat, need_jdk("system"), "G1")
    results = [result for _, _, result in examine_run(run, 2, random.Random(1), PROGRAM)]
    assert results
    for result in results:
        assert result.faults == []
        # Only an answer that says it is partial may go without the leak or the file.
        assert result.remarks or (result.leak_named and result.exported and result.stacks > 10)
