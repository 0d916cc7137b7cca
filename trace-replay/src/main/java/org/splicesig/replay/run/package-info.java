/**
 * Runs traffic through the queues, as a pipeline in which each stage pulls from the one before:
 * posts are signed, links turn signed posts into arrivals, and arrivals are verified. Nothing flows
 * back, so each stage can keep its own clock, real or virtual. Nothing here is thread-safe.
 */
@NullMarked
package org.splicesig.replay.run;

import org.jspecify.annotations.NullMarked;
