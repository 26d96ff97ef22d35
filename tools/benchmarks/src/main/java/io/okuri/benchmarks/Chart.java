package io.okuri.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Line charts side by side, over the same evenly spaced labels, as SVG. */
final class Chart {
  record Line(String name, List<Double> values) {}

  private record Panel(String title, List<Line> lines) {}

  private static final int PANEL_WIDTH = 420;
  private static final int HEIGHT = 300;
  private static final int LEFT = 60;
  private static final int RIGHT = 360;
  private static final int TOP = 45;
  private static final int BOTTOM = 250;
  private static final int MOST_STEPS = 5;
  private static final List<String> COLOURS = List.of("#0072b2", "#d55e00", "#009e73");

  private final String axis;
  private final List<String> labels;
  private final List<Panel> panels = new ArrayList<>();

  Chart(String axis, List<String> labels) {
    this.axis = axis;
    this.labels = labels;
  }

  Chart panel(String title, Line... lines) {
    panels.add(new Panel(title, List.of(lines)));
    return this;
  }

  String svg() {
    StringBuilder svg = new StringBuilder();
    add(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
            + " font-size='13'>",
        PANEL_WIDTH * panels.size(),
        HEIGHT);
    add(svg, "<rect width='100%%' height='100%%' fill='white'/>");
    for (int i = 0; i < panels.size(); i++) {
      add(svg, "<g transform='translate(%d)'>", i * PANEL_WIDTH);
      draw(svg, panels.get(i));
      add(svg, "</g>");
    }
    return svg.append("</svg>\n").toString();
  }

  private void draw(StringBuilder svg, Panel panel) {
    double most =
        panel.lines().stream().flatMap(line -> line.values().stream()).reduce(1.0, Math::max);
    double step = step(most);
    double ceiling = Math.ceil(most / step) * step;
    text(svg, LEFT, TOP - 20, "start", panel.title());
    text(svg, (LEFT + RIGHT) / 2.0, BOTTOM + 40, "middle", axis);
    for (int i = 0; i <= Math.round(ceiling / step); i++) {
      double y = y(i * step / ceiling);
      add(svg, "<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
      text(svg, LEFT - 8, y + 4, "end", Unit.PLAIN.format(i * step));
    }
    for (int i = 0; i < labels.size(); i++) {
      text(svg, x(i), BOTTOM + 20, "middle", labels.get(i));
    }
    for (int i = 0; i < panel.lines().size(); i++) {
      draw(svg, panel.lines().get(i), ceiling, COLOURS.get(i % COLOURS.size()));
    }
  }

  private void draw(StringBuilder svg, Line line, double ceiling, String colour) {
    add(svg, "<g fill='%s'>", colour);
    List<String> points = new ArrayList<>();
    double y = BOTTOM;
    for (int i = 0; i < labels.size(); i++) {
      y = y(line.values().get(i) / ceiling);
      points.add(String.format(Locale.ROOT, "%.1f,%.1f", x(i), y));
      add(svg, "<circle cx='%.1f' cy='%.1f' r='3'/>", x(i), y);
    }
    add(
        svg,
        "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>",
        String.join(" ", points),
        colour);
    text(svg, RIGHT + 8, y + 4, "start", line.name());
    add(svg, "</g>");
  }

  /** The least round number that covers the values in a few steps. */
  private static double step(double most) {
    double magnitude = Math.pow(10, Math.floor(Math.log10(most / MOST_STEPS)));
    return DoubleStream.of(1, 2, 5, 10, 20)
        .map(factor -> factor * magnitude)
        .filter(step -> step * MOST_STEPS >= most)
        .findFirst()
        .orElse(most);
  }

  private double x(int index) {
    return LEFT + (double) (RIGHT - LEFT) * index / (labels.size() - 1);
  }

  private static double y(double part) {
    return BOTTOM - (BOTTOM - TOP) * part;
  }

  private static void text(StringBuilder svg, double x, double y, String anchor, String text) {
    String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
    add(svg, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, escaped);
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
  private static void add(StringBuilder svg, String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
