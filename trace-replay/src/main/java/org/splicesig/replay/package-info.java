/**
 * Replays a trace on the real queues, and searches for their capacity.
 *
 * <pre>{@code
 * Scenario scenario = new Scenario().servers(20).copies(10).virtualTime(true);
 * try (Trace trace = WaveTrace.of(1_000, Duration.ofMinutes(10), 1)) {
 *   for (Run run : Replayer.of(trace, scenario).replay(done -> {}).runs()) {
 *     System.out.println(run.mode() + ": " + run.publicKeyChecks() + " checks");
 *   }
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.replay;

import org.jspecify.annotations.NullMarked;
