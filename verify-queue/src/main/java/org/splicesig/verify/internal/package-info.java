/** Verifies an input of any length in order, in bounded memory. Not API. */
@NullMarked
package org.splicesig.verify.internal;

import org.jspecify.annotations.NullMarked;
