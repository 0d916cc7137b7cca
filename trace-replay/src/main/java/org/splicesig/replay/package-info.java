/** Replays a trace on the real queues, and searches for their capacity. */
@NullMarked
package org.splicesig.replay;

import org.jspecify.annotations.NullMarked;
