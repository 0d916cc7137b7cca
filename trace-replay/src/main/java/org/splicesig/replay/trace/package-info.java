/** Message traces: reading them, generating them and summing them up. */
@NullMarked
package org.splicesig.replay.trace;

import org.jspecify.annotations.NullMarked;
