/** Benchmarks of witness groups. */
@NullMarked
package org.splicesig.benchmarks.witness;

import org.jspecify.annotations.NullMarked;
