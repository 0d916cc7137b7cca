/** The receipt's format, and the gathering of digests into trees. Not API. */
@NullMarked
package org.splicesig.cosign.stamp;

import org.jspecify.annotations.NullMarked;
