/** Generates traffic with the statistics of the paper's Google Wave trace (its section 6.3). */
@NullMarked
package org.splicesig.replay.wave;

import org.jspecify.annotations.NullMarked;
