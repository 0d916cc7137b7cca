/** The protocols of a round, as state machines with no transport, clock or thread. Not API. */
@NullMarked
package org.splicesig.cosign.round;

import org.jspecify.annotations.NullMarked;
