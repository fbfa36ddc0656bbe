"""One made-up network in every format, with the untidiness of real files."""

LINKS = [
    ("Basel", "Köln", 1e7, 0.0015),
    ("Basel", "Ulm", 2.5e6, 0.002),
    ("Köln", "Ulm", 1e7, 0.001),
    ("Köln", "Ulm", 1e7, 0.001),
]

CSV = """source,target,capacity_bps,delay_s
Basel,Köln,10000000,0.0015
Köln,Ulm,10000000,0.001
Köln,Ulm,10000000,0.001
Ulm,Basel,2500000,0.002
"""

GML = """# a comment
graph [
  node [ id 0 label "Basel" Longitude 7.6 Latitude 47.6 ]
  node [ id 1 label "K&#246;ln" ]
  node [ id 2 label "Ulm" Internal 0 ]
  edge [ source 0 target 1 capacity 1e7 delay_ms 1.5 ]
  edge [ source 1 target 2 LinkSpeed "10" LinkSpeedRaw 10000000.0 delay_ms 1 ]
  edge [ source 1 target 2 LinkLabel "5 Mbps x2" LinkSpeedRaw 5000000.0 delay "1 ms" ]
  edge [ source 2 target 0 bandwidth "2.5 Mbit/s" delay_ms 2 ]
  edge [ source 2 target 2 ]
]
"""

GRAPHML = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="edge" attr.name="capacity_mbps"><default>10</default></key>
<key id="d" for="edge" attr.name="latency (ms)"/>
<graph edgedefault="undirected">
<node id="Basel"/><node id="Köln"/><node id="Ulm"/>
<edge id="0" source="Basel" target="Köln"><data key="d">1.5</data></edge>
<edge id="0" source="Köln" target="Ulm"><data key="d">1</data></edge>
<edge id="0" source="Köln" target="Ulm"><data key="d">1</data></edge>
<edge id="0" source="Ulm" target="Basel"><data key="d">2</data><data key="c">2.5</data></edge>
</graph></graphml>
"""

JSON = """{"graph": {"demands": {"0": {"2": 5}}},
"nodes": [{"id": 0, "name": "Basel"}, {"id": 1, "name": "Köln"}, {"id": 2, "name": "Ulm"}],
"links": [{"source": 0, "target": 1, "capacity": 1e7, "delay": 0.0015},
{"source": 1, "target": 2, "capacity": 1e7, "delay": 0.001},
{"source": 1, "target": 2, "capacity": "10 Mbit/s", "length_km": 200},
{"source": 2, "target": 0, "capacity": 2.5e6, "delay": "2 ms"}]}
"""

REPETITA = """NODES 3
label x y
Basel 0 0
Köln 0 0
Ulm 0 0

EDGES 8
label src dest weight bw delay
e0 0 1 1 10000 1500
e1 1 0 9 10000 1500
e2 1 2 1 10000 1000
e3 1 2 1 10000 1000
e4 2 1 1 10000 1000
e5 2 1 1 10000 1000
e6 2 0 1 2500 2000
e7 0 2 1 2500 2000
"""

SNDLIB = """?SNDlib native format; type: network; version: 1.0
NODES (
  Basel ( 0 0 )
  Köln ( 0 90 )
  Ulm ( 90 0 )
)
LINKS (
  A ( Basel Köln ) 10.00 0.00 0.00 0.00 ( 40.00 1.00 )
  B ( Köln Basel ) 20.00 0.00 0.00 0.00 ( )
  C ( Köln Ulm ) 0.00 0.00 0.00 0.00 ( 40.00 1.00 )
  D ( Ulm Köln ) 0.00 0.00 0.00 0.00 ( 40.00 1.00 )
)
DEMANDS (
  X ( Basel Ulm ) 1 3.00 UNLIMITED
)
"""

PAIRS = "source,target,rate_bps\nBasel,Ulm,3000000\nUlm,Köln,1500000\n"
SQUARE = "Mbit/s;Köln;Ulm;Total\nBasel;0;3;3\nUlm;1,5;-;1,5\nTotal;1,5;3;4,5\n"
REPETITA_DEMANDS = "DEMANDS 3\nlabel src dest bw\nd0 0 2 3000\nd1 2 1 1500\nd2 1 0 0\n"


def measured(time="20040301-0000", rates=(("Basel", "Ulm", 3), ("Ulm", "Köln", 1.5))):
    demands = "".join(
        f'<demand id="{a}_{b}"><source>{a}</source><target>{b}</target>'
        f"<demandValue> {rate} </demandValue></demand>\n"
        for a, b, rate in rates
    )
    return f"""<network xmlns="http://sndlib.zib.de/network">
<meta><granularity>5min</granularity><time>{time}</time><unit>MBITPERSEC</unit></meta>
<networkStructure><nodes><node id="Basel"/></nodes><links/></networkStructure>
<demands>{demands}</demands></network>"""


TOPOLOGIES = [CSV, GML, GRAPHML, JSON, REPETITA]
MATRICES = [PAIRS, SQUARE, REPETITA_DEMANDS, measured()]
