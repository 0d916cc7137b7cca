package org.splicesig.benchmarks;

/**
 * What measuring one part of the scorecard gives.
 *
 * @param figures a {@link Ratio} or a {@link ResultTable}
 * @param vectors whether its process had vector hashing on during the timed rounds, and how wide
 */
record PartResult<T>(T figures, String vectors) {}
