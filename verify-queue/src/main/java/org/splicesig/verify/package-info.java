/**
 * Verifying many messages by one public-key check, with {@link org.splicesig.verify.VerifyQueue}.
 */
@NullMarked
package org.splicesig.verify;

import org.jspecify.annotations.NullMarked;
