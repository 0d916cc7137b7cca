/** Witness groups: rosters, the sealer that leads one, the witness, and timestamps. */
@NullMarked
package org.splicesig.cosign;

import org.jspecify.annotations.NullMarked;
