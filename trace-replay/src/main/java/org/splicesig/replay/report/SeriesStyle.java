package org.splicesig.replay.report;

/**
 * How one series is drawn. Styles differ in width, dashes and marker as well as in colour (based on
 * Okabe and Ito's palette for colour-blind readers). Each is thinner than the one before, so
 * coinciding lines all show when drawn in this order.
 */
public enum SeriesStyle {
  BROAD("#c98500", 6, 0.45, "none", "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0z"),
  DASHED("#008a65", 2.8, 1, "6 4", "m-4.2-4.2h8.4v8.4h-8.4z"),
  FINE("#0060a8", 1.4, 1, "none", "m0-2.8l2.6 4.8h-5.2z");

  final String colour;
  final double width;
  final double opacity;
  final String dashes;

  /** The marker's shape, as an SVG path relative to the data point. */
  final String marker;

  SeriesStyle(String colour, double width, double opacity, String dashes, String marker) {
    this.colour = colour;
    this.width = width;
    this.opacity = opacity;
    this.dashes = dashes;
    this.marker = marker;
  }
}
