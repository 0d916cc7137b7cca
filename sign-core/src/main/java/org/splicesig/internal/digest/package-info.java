/** Hashes text as it is, and as it may have been before its line ends changed. Not API. */
@NullMarked
package org.splicesig.internal.digest;

import org.jspecify.annotations.NullMarked;
