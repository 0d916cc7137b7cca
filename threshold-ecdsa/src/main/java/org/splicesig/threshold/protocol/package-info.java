/**
 * The DKLs23 protocol, as state machines with no I/O, clock or thread. {@code
 * docs/threshold-protocol.md} gives the steps, whose names and numbers the code follows. Not API.
 */
@NullMarked
package org.splicesig.threshold.protocol;

import org.jspecify.annotations.NullMarked;
