package org.splicesig.replay.result;

import java.util.List;

/**
 * The same traffic, replayed in one or more modes.
 *
 * @param basis the runs' inputs and assumptions
 * @param runs one for each mode
 */
public record Replay(Basis basis, List<Run> runs) {}
