/** What witness groups cost. */
@NullMarked
package org.splicesig.benchmarks.witness;

import org.jspecify.annotations.NullMarked;
