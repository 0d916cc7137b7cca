/**
 * Key files. {@link org.splicesig.internal.keyfile.KeyReader} tells the formats apart. Each
 * format's reader reports every key to one {@code KeyCollector}, which requires them all to be the
 * same key. The numbers are validated in {@code org.splicesig.internal.crypto}.
 *
 * <p>Readers do not catch a parser's unchecked exceptions: {@code DamagedFiles} turns those into
 * messages. No message quotes a file's content, except for names from fixed lists and short OIDs.
 */
@NullMarked
package org.splicesig.internal.keyfile;

import org.jspecify.annotations.NullMarked;
