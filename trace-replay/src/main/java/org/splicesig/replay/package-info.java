/**
 * Replays a trace on the real queues, and searches for their capacity.
 *
 * <pre>{@code
 * Scenario scenario = new Scenario().servers(20).copies(10).virtualTime(true);
 * try (Trace trace = WaveTrace.of(1_000, Duration.ofMinutes(10), 1);
 *     Replayer replayer = Replayer.of(trace, scenario)) {
 *   for (Run run : replayer.replay(done -> {}).runs()) {
 *     System.out.println(run.mode() + ": " + run.publicKeyChecks() + " checks");
 *   }
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.replay;

import org.jspecify.annotations.NullMarked;
