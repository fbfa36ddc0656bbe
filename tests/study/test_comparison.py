import json

import numpy as np
import pytest
from scipy import stats
from study.samples import triangle

import antroute
from antroute.results.statistics import Estimate, estimate


@pytest.fixture(scope="module")
def result():
    events = {"at": 5, "link": ["a", "b"], "duration": 3}
    return antroute.run(triangle(events=events), protocols=["ospf", "static"], seeds=4)


def test_intervals_are_students(result):
    delays = [run.delay_mean_s for run in result.runs_of("ospf")]
    found = result.summary()["ospf"]["delay_mean_s"]
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(delays, 0).confidence_interval()
    )


def test_differences_are_paired_by_seed(result):
    ospf, static = ([run.loss for run in result.runs_of(label)] for label in result.protocols)
    found = result.differences()["static"]["loss"]
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(static, ospf).confidence_interval()
    )
    assert found.significant
    lost = result.table("incidents").pivot(index="seed", columns="protocol", values="lost")
    assert result.incident_differences()["static"]["lost"].low == pytest.approx(
        stats.ttest_rel(lost.static, lost.ospf).confidence_interval().low
    )
    assert result.differences("static")["ospf"]["loss"].mean == pytest.approx(-found.mean)


def test_missing_and_equal_values():
    assert estimate([None, None]) == Estimate(None, None, 0)
    assert estimate([None, 2.0]) == Estimate(2.0, None, 1)
    assert estimate([0.1] * 3) == Estimate(0.1, 0.0, 3)


def test_protocols_meet_the_same_packets_and_seeds_differ(result):
    sent = result.table().pivot(index="seed", columns="protocol", values="sent")
    assert sent["ospf"].equals(sent["static"])
    assert sent["ospf"].is_unique


def test_tables_are_tidy_and_json_is_plain(result):
    runs = result.table()
    assert (runs.sent == runs.delivered + runs.dropped + runs.in_flight).all()
    assert (runs.filter(like="dropped_").sum(axis=1) == runs.dropped).all()
    assert result.table("incidents").groupby("protocol").recovery_s.count().to_dict() == {
        "ospf": 4,
        "static": 0,
    }
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()


def test_a_run_is_the_same_alone_and_in_a_sweep(result):
    vary = {"network.buffer": np.array([2, 1000]), "protocols.ospf.metric": ["delay", "hops"]}
    swept = antroute.sweep(result.scenario, vary, seeds=[3])
    assert swept.vary == {"network.buffer": [2, 1000], "protocols.ospf.metric": ["delay", "hops"]}
    assert swept[3].runs == (result.runs[2], result.runs[6])
    assert swept[3].bounds == result.bounds
    assert swept[0].runs[0].dropped["queue"] > 0
    assert swept[0].runs[1] is swept[1].runs[1]  # static ignores OSPF's metric, so it ran once
    assert list(swept.table().columns[:3]) == [*vary, "protocol"]


def test_progress_moves_within_a_single_run():
    shares = []
    antroute.run(triangle(), progress=shares.append)
    assert shares == sorted(shares)
    assert len(set(shares)) > 50
    assert shares[-1] == 1


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"network.buffer": range(1, 10**12)}, {}, "limit of 10,000 points"),
        ({"network.buffer": range(1, 99)}, {"seeds": 9999}, "limit of 100,000"),
        ({"network.buffer": range(1, 99)}, {"seeds": 99}, "need a folder"),
        ({"network.buffer": [1, -1]}, {}, "network.buffer: give from 1"),
        ({"network.bufer": [1]}, {}, "did you mean 'buffer'"),
        ({"network.buffer": "1,2"}, {}, "give a list"),
        ({"network.buffer": []}, {}, "at least one value"),
        ({"seeds": [1, 2]}, {}, "use --seeds"),
        ({"warmup": [1]}, {"settings": {"warmup": 2}}, "both set and varied"),
        ({"warmup": [1]}, {"jobs": 0}, "jobs: give a whole number"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_run(vary, options, message):
    with pytest.raises(antroute.InputError, match=message):
        antroute.sweep(triangle(), vary, progress=pytest.fail, **options)
