package org.splicesig.replay.result;

import java.util.List;

/**
 * The inputs and assumptions behind a result. Its strings may quote the trace, unescaped.
 *
 * @param trace the trace's name
 * @param understanding how the trace was read, one fact to a line
 * @param virtualTime whether the clock was simulated, which makes every latency and rate modelled
 * @param stream what signers named as the stream
 * @param servers how many servers the users were spread over
 * @param seed the seed of every random choice
 * @param measured short phrases for the figures that were measured on this machine
 * @param modelled short phrases for those that were modelled, given or assumed
 * @param notes sentences on what was done to the trace, and on anything that limits the result
 */
public record Basis(
    String trace,
    List<String> understanding,
    boolean virtualTime,
    StreamChoice stream,
    int servers,
    long seed,
    List<String> measured,
    List<String> modelled,
    List<String> notes) {}
