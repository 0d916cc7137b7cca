/**
 * Runs traffic through the queues, as a line of stages that each pull from the one before: posts
 * are signed into letters, links turn those into arrivals, and arrivals are verified. Nothing flows
 * back, so each stage can keep its own clock, real or virtual. Nothing here is thread-safe.
 */
@NullMarked
package org.splicesig.replay.run;

import org.jspecify.annotations.NullMarked;
