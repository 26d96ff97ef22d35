// The pages work without this. It keeps them up to date, draws the charts and carries a search on.
"use strict";
{
  const root = document.documentElement;
  const main = () => document.querySelector("main");
  const liveButton = document.getElementById("live");
  const isLive = () => liveButton.getAttribute("aria-pressed") === "true";
  let charts = [];

  async function fetchPage(address, signal) {
    const response = await fetch(address, { signal, redirect: "error" });
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  /** Resolves a variable of the style sheet, since a canvas cannot. */
  function colour(name) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(--${name})`;
    const resolved = getComputedStyle(probe).color;
    probe.remove();
    return resolved;
  }

  function drawChart(element, points) {
    const columns = element.dataset.columns.split(",").map(Number);
    const labels = element.dataset.labels.split(",");
    const known = points.filter((point) => point[columns[0]] !== null);
    element.replaceChildren();
    if (known.length < 2) {
      const wait = element.appendChild(document.createElement("p"));
      wait.className = "empty";
      wait.textContent = "Collecting. The chart grows while this page is open.";
      return;
    }
    const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
    const axis = { stroke: colour("muted"), ticks: { show: false }, font: "12px Inter, system-ui, sans-serif" };
    const clock = (second) => new Date(second * 1000).toLocaleTimeString("en-GB");
    const series = labels.map((label, i) => {
      const stroke = colour(i === 0 ? "accent" : "second");
      return {
        label,
        stroke,
        width: 2,
        dash: i === 0 ? [] : [6, 3],
        fill: i === 0 ? stroke.replace("rgb(", "rgba(").replace(")", ", 0.1)") : undefined,
        points: { show: false },
        value: (chart, value) => compact.format(value ?? known.at(-1)[columns[i]]),
      };
    });
    const options = {
      width: element.clientWidth,
      height: element.clientHeight - 28,
      cursor: { drag: { x: false }, y: false },
      scales: { y: { range: (chart, least, most) => [0, Math.max(1, most * 1.15)] } },
      series: [{}, ...series],
      axes: [
        { ...axis, size: 24, space: 90, incrs: [5, 10, 30, 60, 120, 300], grid: { show: false }, values: (chart, ticks) => ticks.map(clock) },
        { ...axis, size: 44, grid: { stroke: colour("line"), width: 1 }, values: (chart, ticks) => ticks.map(compact.format) },
      ],
    };
    const data = [0, ...columns].map((column) => known.map((point) => point[column]));
    charts.push(new uPlot(options, data, element));
  }

  function drawCharts() {
    charts.forEach((chart) => chart.destroy());
    charts = [];
    for (const element of document.querySelectorAll(".chart")) {
      drawChart(element, JSON.parse(element.closest("[data-points]").dataset.points));
    }
  }

  function isInUse() {
    return document.activeElement.matches("input, textarea, pre") || main().matches(":active") || !getSelection().isCollapsed;
  }

  /** Keeps the keyboard on the same control, if the new page still has it. */
  function replaceMain(next) {
    const focused = main().contains(document.activeElement) ? document.activeElement.outerHTML : null;
    main().replaceWith(next);
    [...next.querySelectorAll("a, button")].find((one) => one.outerHTML === focused)?.focus({ preventScroll: true });
    drawCharts();
  }

  async function keepUpToDate() {
    while (main().dataset.refresh) {
      liveButton.hidden = false;
      await new Promise((wake) => setTimeout(wake, Number(main().dataset.refresh)));
      if (document.hidden || !isLive() || isInUse()) {
        continue;
      }
      const page = await fetchPage(location.href, AbortSignal.timeout(20000)).catch(() => null);
      const next = page?.querySelector("main#main");
      document.getElementById("offline").hidden = Boolean(next);
      if (next && !isInUse()) {
        document.title = page.title;
        replaceMain(next);
      }
    }
    liveButton.hidden = true;
  }

  /** Each request searches one stretch of the queue, so stopping here stops the search. */
  async function searchOn() {
    const box = document.querySelector("[data-search]");
    if (!box) {
      return;
    }
    const [status, stop] = box.children;
    const more = document.querySelector(".pager a:last-child");
    const search = new AbortController();
    stop.onclick = () => search.abort();
    stop.hidden = false;
    more.hidden = true;
    try {
      for (let stretches = 1; ; stretches++) {
        status.textContent = `Searching. Stretches of the queue with no match so far: ${stretches}`;
        const page = await fetchPage(more.href, search.signal);
        history.replaceState(null, "", more.href);
        const next = page.querySelector("[data-search]");
        if (!next) {
          replaceMain(page.querySelector("main#main"));
          return keepUpToDate();
        }
        more.href = next.dataset.search;
      }
    } catch {
      status.textContent = "The search has stopped, with no match so far.";
      stop.hidden = true;
      more.hidden = false;
      more.focus();
    }
  }

  const themeButton = document.getElementById("theme");
  root.dataset.theme = localStorage.getItem("okuri-theme") ?? "";
  themeButton.hidden = false;
  themeButton.onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    localStorage.setItem("okuri-theme", root.dataset.theme);
    drawCharts();
  };
  liveButton.onclick = () => liveButton.setAttribute("aria-pressed", String(!isLive()));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
  addEventListener("resize", drawCharts);
  addEventListener("beforeunload", () => {
    document.body.classList.add("loading");
    setTimeout(() => document.body.classList.remove("loading"), 10000); // A download unloads nothing.
  });
  addEventListener("pageshow", () => document.body.classList.remove("loading"));

  drawCharts();
  keepUpToDate();
  searchOn();
}
