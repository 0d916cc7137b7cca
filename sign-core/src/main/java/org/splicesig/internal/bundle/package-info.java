/** Reads, checks and writes bundles, which docs/format.md specifies. Not part of the API. */
@NullMarked
package org.splicesig.internal.bundle;

import org.jspecify.annotations.NullMarked;
