from dataclasses import replace

import networkx as nx

import antroute
from antroute.cli import main
from antroute.report.text.failures import failure_finding


def test_a_worst_case_owns_up_to_ties_and_to_never_settling(scenario):
    network = scenario["network"] | {"topology": nx.cycle_graph("abc")}
    ring = scenario | {"network": network, "events": []}
    result = antroute.failures(ring, protocols=["ospf"], optimum=False, jobs=1)
    assert "(tied with 2 others): a → c is offered 60%." in failure_finding(result)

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
        "Fail: under ospf, 1 link needs more capacity to stay within 100% through 1 failure. "
        "No failure is worse than the intact network: a → b is offered 200%, and 2 Mbit/s is lost. "
        "In 1 case, traffic between working routers is cut off: at most 4 Mbit/s, when a – b fails."
    )


def test_the_worst_case_is_one_that_could_be_mended():
    network = {"topology": nx.cycle_graph("abcd"), "capacity": 1e9, "delay": 0.001}
    matrix = {("a", "b"): 7e8, ("d", "c"): 6e8}
    result = antroute.failures({"network": network, "traffic": {"matrix": matrix}}, nodes=True)
    assert result.cases[0].name == "a – b"
    assert "a – b fails (tied with 1 other): d → c is offered 130%" in failure_finding(result)
    assert "cut off" not in failure_finding(result)


def test_a_protocol_does_not_pass_by_losing_the_traffic(tmp_path):
    network = {"topology": nx.cycle_graph("abc"), "capacity": 1e9, "delay": 0.001}
    plan = {"network": network, "traffic": {"matrix": {("a", "b"): 5e8}}}
    result = antroute.failures(plan, protocols=["static", "ospf"], out=tmp_path, jobs=1)
    assert result.passes == {"static": False, "ospf": True}
    assert failure_finding(result).startswith("Fail: static loses traffic that has a path")
    assert not (tmp_path / "upgraded.toml").exists()


def test_questions_about_routes_go_to_the_first_protocol_that_has_them():
    network = {"topology": nx.cycle_graph("abc"), "capacity": 1e6, "delay": 0.001}
    plan = {"network": network, "traffic": {"matrix": {("a", "b"): 5e5}}}
    result = antroute.failures(plan, protocols=["spf", "ospf"], optimum=False, jobs=1)
    assert result.crossing("a", "c").on_link_bps.tolist() == [5e5]
    assert result.hurting("a", "b").path.tolist() == ["a → c → b"]


def test_printing_an_analysis_gives_what_the_command_does():
    network = {"topology": nx.cycle_graph("abc"), "capacity": 1e9, "delay": 0.001}
    plan = {"network": network, "traffic": {"matrix": {("a", "b"): 9e8}}}
    finding, upgrades, cases, remarks = str(antroute.failures(plan, target=0.8)).split("\n\n")
    assert finding.startswith("Fail: under ospf, 3 links need")
    assert upgrades.startswith("Upgrades") and cases.startswith("Failures")
    assert "the average demand has a path" in remarks


def test_a_question_leaves_the_page_true_of_the_tables_beside_it(tmp_path):
    (tmp_path / "links.csv").write_text("source,target\na,b\nb,c\nc,a\n")
    (plan := tmp_path / "plan.toml").write_text(
        '[network]\ntopology = "links.csv"\ncapacity = 1e9\ndelay = 0\n[[traffic]]\nload = 0.4\n'
    )
    words = ["failures", str(plan), "--jobs", "1", "--out", str(tmp_path / "out")]
    assert main([*words, "--target", "50%"]) == main([*words, "--link", "a", "b"]) == 0
    assert "within 100%" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
