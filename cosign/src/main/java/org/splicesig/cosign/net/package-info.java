/** Runs rounds between real members, with gRPC, threads and the system clock. Not API. */
@NullMarked
package org.splicesig.cosign.net;

import org.jspecify.annotations.NullMarked;
