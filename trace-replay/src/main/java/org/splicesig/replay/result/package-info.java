/**
 * What a replay or a capacity search found. All of it is immutable.
 *
 * <pre>{@code
 * try (Trace trace = new TraceFiles().add(Path.of("messages.csv")).read()) {
 *   Replayer replayer = Replayer.of(trace, new Scenario());
 *   Capacity capacity = replayer.capacity(Goal.of(Duration.ofMillis(100)), done -> {});
 *   for (Capacity.Mode mode : capacity.modes()) {
 *     System.out.println(mode.mode() + ": " + mode.peakRate() + " messages a second");
 *   }
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.replay.result;

import org.jspecify.annotations.NullMarked;
