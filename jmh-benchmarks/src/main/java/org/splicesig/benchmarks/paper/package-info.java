/** Crosby and Wallach's experiments, on the replayer's model. */
@NullMarked
package org.splicesig.benchmarks.paper;

import org.jspecify.annotations.NullMarked;
