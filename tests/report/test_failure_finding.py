from dataclasses import replace

import networkx as nx

import antroute
from antroute.report.text.failures import failure_finding


def test_a_worst_case_owns_up_to_ties_and_to_never_settling(scenario):
    network = scenario["network"] | {"topology": nx.cycle_graph("abc")}
    ring = scenario | {"network": network, "events": []}
    result = antroute.failures(ring, protocols=["ospf"], optimum=False, jobs=1)
    assert "(tied with 2 others), with a peak load of 60% and no loss." in failure_finding(result)

    def restless(index):
        cases = list(result.cases)
        own = replace(cases[index].outcomes["ospf"], settled=False)
        cases[index] = replace(cases[index], outcomes={"ospf": own})
        return failure_finding(replace(result, cases=tuple(cases)))

    assert "ospf never settled in that case, so" in restless(0)
    assert restless(1).endswith("ospf never settled in 1 other case.")


def test_a_failure_is_not_blamed_for_what_the_intact_network_loses(scenario):
    network = scenario["network"] | {"topology": nx.path_graph("ab")}
    overloaded = scenario | {"network": network, "traffic": [{"rate": 4e6}], "events": []}
    result = antroute.failures(overloaded, protocols=["ospf"], optimum=False, jobs=1)
    assert failure_finding(result) == (
        "Of 1 failure, the worst for ospf is a – b, with 100% of the demand lost "
        "(100% has no path left), against 50% lost with nothing failed."
    )
