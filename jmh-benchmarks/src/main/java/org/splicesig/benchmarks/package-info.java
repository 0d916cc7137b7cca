/** Benchmarks of the public API. */
@NullMarked
package org.splicesig.benchmarks;

import org.jspecify.annotations.NullMarked;
