package org.splicesig.replay.result;

/**
 * A distribution of waits, in milliseconds. With a count of zero, the rest are zero too.
 *
 * @param count how many waits were recorded
 * @param mean their mean
 * @param p50 their median
 * @param p99 their 99th percentile
 * @param max the longest
 */
public record Latency(long count, double mean, double p50, double p99, double max) {}
