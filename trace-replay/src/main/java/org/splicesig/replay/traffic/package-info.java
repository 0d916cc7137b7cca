/** Turns a trace into traffic between servers. Nothing here is thread-safe. */
@NullMarked
package org.splicesig.replay.traffic;

import org.jspecify.annotations.NullMarked;
