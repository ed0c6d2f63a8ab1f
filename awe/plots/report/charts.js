"use strict";

// Charts that share one range of time, with a cursor at the replay's time.
(() => {
  const holder = document.querySelector(".charts");
  const { charts, bands, span } = JSON.parse(holder.querySelector("script").textContent);
  const margin = { l: 64, r: 8, t: 26, b: 24 };
  const axis = () => ({ gridcolor: "#edf0f3", zerolinecolor: "#cfd6dc" });
  const shade = ([x0, x1]) => ({
    type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1,
    fillcolor: "#eef5fb", line: { width: 0 }, layer: "below",
  });
  let range = span;
  let now = span[0];

  const panels = charts.map(({ label, traces }) => {
    const [panel, plot, cursor] = [0, 1, 2].map(() => document.createElement("div"));
    cursor.className = "cursor";
    panel.append(plot, cursor);
    holder.append(panel);
    const mode = span[1] > span[0] ? "lines" : "markers";
    const style = { mode, line: { width: 1.4 }, hoverinfo: "x+y+name" };
    const layout = {
      height: 190,
      margin: { ...margin, autoexpand: false },
      font: { family: "system-ui, sans-serif", size: 12, color: "#22303c" },
      colorway: ["#1f6fb2", "#e07b1a", "#2a9160", "#c0392b", "#8055b0", "#6b7a88"],
      xaxis: { ...axis(), range: [...span], ticksuffix: " s", hoverformat: ".2f" },
      yaxis: { ...axis(), title: { text: label }, fixedrange: true, hoverformat: ".4~g" },
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", bgcolor: "rgba(0,0,0,0)" },
      hovermode: "x unified",
      hoverlabel: { namelength: -1 },
      shapes: bands.map(shade),
    };
    const config = { responsive: true, displayModeBar: false, doubleClick: "reset" };
    Plotly.newPlot(plot, traces.map((trace) => ({ ...trace, ...style })), layout, config);
    plot.on("plotly_relayout", () => share(plot.layout.xaxis.range));
    plot.on("plotly_click", ({ points }) => {
      document.dispatchEvent(new CustomEvent("awe-seek", { detail: points[0].x }));
    });
    return { plot, cursor };
  });

  function share(wanted) {
    if (String(wanted) === String(range)) return;
    range = [...wanted];
    for (const { plot } of panels) Plotly.relayout(plot, { "xaxis.range": [...range] });
    placeCursors();
  }

  function placeCursors() {
    const along = (now - range[0]) / (range[1] - range[0]);
    for (const { cursor } of panels) {
      cursor.hidden = !(along > 0 && along <= 1);
      cursor.style.left = `calc(${margin.l}px + ${along} * (100% - ${margin.l + margin.r}px))`;
    }
  }

  document.addEventListener("awe-time", ({ detail }) => {
    now = detail;
    placeCursors();
  });
  placeCursors();
})();
