// The ready scenarios, each with a title and something to try.

const CLASSICS = {
  "classic/double-bridge": [
    "The double bridge",
    "Neither branch can carry all the traffic. Watch the ants find both while OSPF overflows one, then change a branch’s capacity.",
  ],
  "classic/blocked-path": [
    "A blocked path",
    "Cut the short branch, and then repair it. Do it again with evaporation at 0, and see how long the old trail holds the traffic.",
  ],
  "classic/late-shortcut": [
    "A late shortcut",
    "The short branch is closed. Let the ants settle on the long one, then repair it and raise evaporation until they forget.",
  ],
  "classic/silent-failure": [
    "A silent failure",
    "Cut the short branch silently, so that no port reports it. Then swap ospf-bfd for plain ospf, and see who notices.",
  ],
  "classic/flapping-link": [
    "A flapping link",
    "Skip to the flapping, when the short branch is down for two seconds in every four. Which evaporation rate loses least?",
  ],
  "classic/moving-hot-spot": [
    "A moving hot spot",
    "Everybody sends to router 0, and later to 13. Choose another router and add a hot spot of your own.",
  ],
  "classic/tcp": [
    "TCP flows",
    "Real TCP connections come and go on NSFNET. Cut a busy link, or add a hot spot, and watch delay and loss as they back off.",
  ],
  geant: [
    "GEANT",
    "Europe’s research backbone with its measured demands. Cut the darkest link, or a whole router, and then raise the load.",
  ],
};

/** A button for each, after one for the user's own scenario if there is one. */
function fillMenu(own, open) {
  const cards = Object.entries({ ...own, ...CLASSICS }).map(([key, [title, tip]]) => {
    return element("button", { className: "card", onclick: () => open(key) }, element("b", {}, title), tip);
  });
  byId("menu").replaceChildren(...cards);
}

function showMenu(shown) {
  byId("menu").hidden = !shown;
  byId("choose").ariaExpanded = shown;
}
