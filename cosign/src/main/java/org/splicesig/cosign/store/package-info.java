/** Files of secrets, and the link by which {@code KeyFiles} reads rosters. */
@NullMarked
package org.splicesig.cosign.store;

import org.jspecify.annotations.NullMarked;
