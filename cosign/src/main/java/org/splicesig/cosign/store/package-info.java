/** Secret key files, and roster parsing shared with other modules. Not API. */
@NullMarked
package org.splicesig.cosign.store;

import org.jspecify.annotations.NullMarked;
