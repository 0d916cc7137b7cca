/** Keys, what seals with them, and whose keys a verifier trusts. */
@NullMarked
package org.splicesig.keys;

import org.jspecify.annotations.NullMarked;
