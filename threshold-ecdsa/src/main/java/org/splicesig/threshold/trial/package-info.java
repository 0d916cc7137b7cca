/** Makes a whole group on one machine, for the command and the benchmarks. Not API. */
@NullMarked
package org.splicesig.threshold.trial;

import org.jspecify.annotations.NullMarked;
