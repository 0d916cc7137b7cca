/**
 * Key files. {@link org.splicesig.internal.keyfile.KeyReader} tells the forms apart; each form's
 * reader reports every key it meets to one {@code Findings}, which insists that they are all the
 * same key. The numbers are validated in {@code org.splicesig.internal.crypto}.
 *
 * <p>Readers let a parser's unchecked exceptions fly, and {@code Damage} words them. No message
 * quotes a file's content, except for names from fixed lists and short OIDs.
 */
@NullMarked
package org.splicesig.internal.keyfile;

import org.jspecify.annotations.NullMarked;
