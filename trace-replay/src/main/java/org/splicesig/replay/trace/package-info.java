/**
 * Reads, generates and summarises message traces.
 *
 * <pre>{@code
 * try (Trace trace = new TraceFiles().add(Path.of("messages.csv.gz")).read()) {
 *   Summary summary = Summary.of(trace);
 *   System.out.println(summary.messages() + " messages from " + summary.senders() + " senders");
 * }
 * }</pre>
 */
@NullMarked
package org.splicesig.replay.trace;

import org.jspecify.annotations.NullMarked;
