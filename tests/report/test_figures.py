from dataclasses import replace

import matplotlib as mpl
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from scipy import stats

import antroute
from antroute import InputError, plots, report
from antroute.drawing.geometry import lanes, places
from antroute.drawing.style import PALETTE, colours, png
from antroute.engine.setup import Episode
from antroute.report.figures.series import series

pytestmark = pytest.mark.filterwarnings("error")


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_a_protocol_keeps_its_colour_and_shares_it_with_none():
    alone, crowd = colours(["ospf"]), colours(["mine", "antnet", "ospf", "other", "trail"])
    assert crowd["trail"] == PALETTE[0]
    assert crowd["ospf"] == alone["ospf"]
    assert len(set(crowd.values())) == 5


def test_gathered_series_weigh_each_packet_once(comparison):
    run = comparison.runs_of("ospf")[0]
    trace = run.trace
    delay, throughput, loss = series(trace, np.array([0.0, 1.0, 12.0]))
    assert throughput[1] == pytest.approx(run.throughput_bps)
    assert delay[1] == pytest.approx(run.delay_mean_s, rel=0.01)
    assert loss[1] == pytest.approx(run.loss, rel=0.01)
    assert delay[0] == pytest.approx(np.average(trace.delay_mean_s[:10], 0, trace.delivered[:10]))


def test_the_time_figure_names_everything_and_draws_the_optima(comparison):
    before = dict(mpl.rcParams)
    figure = plots.over_time(comparison)
    assert {*comparison.protocols, "warm-up", comparison.episodes[0].label} <= set(texts(figure))
    times, optimum = figure.axes[0].lines[len(comparison.protocols)].get_data()
    intact = comparison.runs[0].trace.optimal_delay_s[0]
    damaged = comparison.episodes[0].optimal_delay
    assert np.interp([2, 6, 10], times, optimum) == pytest.approx([intact, damaged, intact])
    assert dict(mpl.rcParams) == before


def test_events_that_begin_together_are_all_named(comparison):
    both = Episode("one", 4, 8), Episode("other", 4, 6)
    assert "one; other" in texts(plots.over_time(replace(comparison, episodes=both)))


def test_the_tail_passes_through_the_measured_percentiles(comparison):
    run = comparison.runs_of("ospf")[0]
    delay, slower = plots.delays(replace(comparison, runs=(run,))).axes[1].lines[0].get_data()
    assert np.interp(run.delay_p99_s, delay, slower) == pytest.approx(0.01, abs=0.001)
    assert np.interp(run.delay_p50_s, delay, slower) == pytest.approx(0.5, abs=0.01)


def test_the_load_map_shows_the_measured_load(scenario):
    result = antroute.run(scenario | {"events": []}, protocols=["ospf"], seeds=1)
    drawn = plots.link_load(result).axes[0].collections[0].get_array()
    assert np.sort(drawn).tolist() == pytest.approx(np.sort(result.runs[0].trace.utilisation), 0.01)


def test_the_load_map_names_routers_and_crosses_the_failed_link(comparison):
    during, network = plots.link_load(comparison).axes[1], comparison.network
    assert {text.get_text() for text in during.texts} == set(network.names)
    ends = places(network)[[network.router("<script>"), network.router("</script>")]]
    assert during.lines[0].get_xydata()[0] == pytest.approx(ends.mean(axis=0))
    assert to_hex(during.collections[1].get_color()[0]).upper() not in PALETTE


def test_a_crowded_load_map_names_only_the_busiest_and_failed_links(scenario):
    network = scenario["network"] | {"topology": nx.cycle_graph(map(str, range(70)))}
    changes = {"network": network, "events": [{"at": 4, "link": ["0", "1"]}], "duration": 6}
    figure = plots.link_load(antroute.run(scenario | changes, protocols=["ospf"], seeds=1))
    busiest = figure.texts[5].get_text().removeprefix("on ").split(" → ")
    assert {text.get_text() for text in figure.axes[1].texts} == {"0", "1", *busiest}


@pytest.mark.parametrize(("index", "why"), [(0, "no trail"), (-1, "no route")])
def test_a_gap_in_the_trails_is_hatched_and_explained(comparison, index, why):
    run = comparison.runs[index]
    shares = np.ones_like(run.trace.frame_trails)
    shares[50:60] = 0
    runs = (replace(run, trace=replace(run.trace, frame_trails=shares)),)
    figure = plots.trails(replace(comparison, runs=runs))
    (gap,) = (layer.get_paths()[0] for layer in figure.axes[0].collections if layer.get_hatch())
    assert [gap.contains_point((t, 0.5)) for t in (4.95, 5.05, 5.95, 6.05)] == [0, 1, 1, 0]
    assert figure.legends[0].get_texts()[-1].get_text().startswith(why)


def test_trails_are_of_a_router_that_the_failure_moves(comparison):
    only = replace(comparison, runs=tuple(comparison.runs_of("ospf")))
    layer = plots.trails(only).axes[0].collections[0].get_paths()[0]
    assert layer.contains_point((2, 0.5)) != layer.contains_point((7, 0.5))
    chosen = texts(plots.trails(comparison, "$x$", "東京", seed=2))
    assert {"Trails or routes at $x$ toward 東京, seed 2", "via _x", "via =1+1"} <= set(chosen)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"router": "$y$"}, r"did you mean '\$x\$'"),
        ({"router": "_x", "destination": "_x"}, "another router"),
        ({"seed": 9}, "choose from 1, 2"),
    ],
)
def test_a_wrong_choice_of_trails_is_explained(comparison, choice, message):
    with pytest.raises(InputError, match=message):
        plots.trails(comparison, **choice)


def test_curves_are_in_order_with_students_intervals_and_the_bound(grid):
    axes = plots.curves(grid, at={"network.delay": "1 ms"}, metrics=["delay_mean_s"]).axes[0]
    points = [grid[2], grid[4], grid[0]]
    delays = np.array([[run.delay_mean_s for run in point.runs_of("ospf")] for point in points])
    assert axes.lines[0].get_xdata().tolist() == [0.1, 0.2, 0.4]
    assert axes.lines[0].get_ydata() == pytest.approx(delays.mean(axis=1))
    _, high = stats.t.interval(0.95, 1, delays.mean(axis=1), stats.sem(delays, axis=1))
    assert [bar[1, 1] for bar in axes.collections[0].get_segments()] == pytest.approx(high)
    assert axes.lines[-1].get_ydata().tolist() == [point.bounds.delay_mean_s for point in points]


def test_quantities_are_placed_by_value_and_never_is_said(grid):
    figure = plots.curves(grid, "network.delay", metrics=["recovery_s"])
    assert figure.axes[0].get_xticks().tolist() == [0.001, 0.005]
    assert {"never", "With traffic.load = 0.2"} <= set(texts(figure))  # static never recovers


def test_heat_maps_put_each_point_in_its_cell_and_leave_a_missing_one_empty(grid):
    partial = replace(grid, comparisons=grid.comparisons[:-1])
    cells = plots.heat_maps(partial, metrics=["loss"]).axes[1].images[0].get_array()
    losses = [point.summary()["static"]["loss"].mean for point in grid]  # loads 0.4, 0.1, 0.2
    assert cells.tolist() == [[losses[2], losses[4], losses[0]], [losses[3], None, losses[1]]]


def test_a_heat_map_of_equal_values_is_pale(grid):
    points = tuple(replace(point, runs=grid[0].runs[:1]) for point in grid)
    cells = plots.heat_maps(replace(grid, comparisons=points), metrics=["hops_mean"]).axes[0]
    assert cells.images[0].norm(cells.images[0].get_array()).max() < 0.3


def test_a_failure_map_says_when_its_cases_are_not_single_links(scenario):
    def title(**cases):
        result = antroute.failures(scenario, protocols=["ospf"], optimum=False, jobs=1, **cases)
        return plots.failure_map(result).axes[0].get_title("left")

    assert title(nodes=True).endswith("when each link fails")
    assert title(nodes=True, links=False).endswith("in the simplest case that fails each link")


def test_words_and_three_keys_can_be_drawn(scenario):
    vary = {
        "protocols.ospf.metric": ["hops", "delay"],
        "traffic.sizes": ["fixed", "exponential"],
        "network.buffer": [5, 50],
    }
    result = antroute.sweep(scenario, vary, protocols=["ospf"], seeds=1, jobs=1)
    assert {"hops", "delay"} <= set(texts(plots.curves(result, metrics=["loss"])))
    maps = plots.heat_maps(result, metrics=["loss"])
    assert {"fixed, 5", "exponential, 50"} <= set(texts(maps))
    assert png(maps).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"key": "load"}, "did not vary"),
        ({"metrics": ["losss"]}, "did you mean 'loss'"),
        ({"at": {"network.delay": "2 ms"}}, "choose from 1 ms, 5 ms"),
    ],
)
def test_a_wrong_choice_of_curves_is_explained(grid, choice, message):
    with pytest.raises(InputError, match=message):
        plots.curves(grid, **choice)


def test_a_run_that_delivers_nothing_has_a_report(scenario):
    cut = {"events": [{"at": 0, "link": ["a", "b"]}], "traffic": [{"rate": 1e4}]}
    network = scenario["network"] | {"topology": nx.path_graph("ab")}
    result = antroute.run(scenario | cut | {"network": network}, protocols=["ospf"], seeds=1)
    assert "No packet was delivered under ospf." in report.page(result).html
    with pytest.raises(InputError, match="no packet's delay was measured"):
        plots.delays(result)


def test_few_packets_of_one_delay_are_still_seen(scenario):
    network = scenario["network"] | {"topology": nx.path_graph("ab")}
    traffic = [{"rate": 1e4, "arrivals": "cbr", "sizes": "fixed"}]
    changes = {"network": network, "traffic": traffic, "events": []}
    result = antroute.run(scenario | changes, protocols=["static"], seeds=1)
    delay = 0.002 + 512 * 8 / 1e6
    assert np.ma.filled(plots.over_time(result).axes[0].lines[0].get_ydata(), 0) == (
        pytest.approx(delay)
    )
    drawn = plots.delays(result).axes[0].lines[0].get_xydata().ravel()
    assert drawn == pytest.approx([delay, 0, delay, 1], rel=0.01)


def test_routers_in_one_place_and_parallel_links_are_drawn_apart(scenario):
    graph = nx.MultiGraph([("a", "b"), ("a", "b"), ("b", "c")])
    network = {"network": scenario["network"] | {"topology": graph}, "events": []}
    network = antroute.run(scenario | network, protocols=["ospf"], seeds=1).network
    assert sorted(lanes(network)[network.links]) == [-0.5, 0, 0.5]
    for positions in ([[0, 0], [0, 0], [5, 5]], [[0, 0], [0, 0], [5, 0]], [[1, 1]] * 3):
        points = places(replace(network, positions=np.array(positions, float)))
        assert np.linalg.norm(points[0] - points[1]) > 0.05


def test_curves_show_a_negative_excess_and_no_scale_for_a_negligible_share(grid):
    def altered(point):
        runs = (replace(run, excess_delay=-0.2, overhead=1e-9) for run in point.runs)
        return replace(point, runs=tuple(runs))

    result = replace(grid, comparisons=tuple(map(altered, grid)))
    excess, overhead = plots.curves(result, metrics=["excess_delay", "overhead"]).axes
    assert excess.get_ylim()[0] < -0.2
    assert overhead.get_yticks().tolist() == [0]
