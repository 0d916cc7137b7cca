/** Signing in batches with {@link org.splicesig.SignQueue}, and verifying one message alone. */
@NullMarked
package org.splicesig;

import org.jspecify.annotations.NullMarked;
