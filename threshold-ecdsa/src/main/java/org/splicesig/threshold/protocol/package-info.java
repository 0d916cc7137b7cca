/**
 * The DKLs23 protocol (Doerner, Kondi, Lee and shelat, ePrint 2023/765), as state machines with no
 * I/O, clock or thread. Not API.
 *
 * <p>Symbols, rounds and check numbers are those of {@code docs/threshold-protocol.md}. The papers'
 * protocol and figure numbers come from other implementations and an audit, not from the papers.
 */
@NullMarked
package org.splicesig.threshold.protocol;

import org.jspecify.annotations.NullMarked;
