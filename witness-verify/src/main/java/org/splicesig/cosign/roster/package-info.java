/** Reads a witness roster, and checks its seals. Users reach it through {@code KeyFiles}. */
@NullMarked
package org.splicesig.cosign.roster;

import org.jspecify.annotations.NullMarked;
