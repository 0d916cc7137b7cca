/** The implementation of the signing queue. Not API. */
@NullMarked
package org.splicesig.internal.sign;

import org.jspecify.annotations.NullMarked;
